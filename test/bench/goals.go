package main

import (
	"cmp"
	"slices"
	"time"
)

// sample is one timed run of one subject, or the medians of several.
type sample struct {
	// cpu is per call, with Redis's share.
	cpu, p50, p99 time.Duration
	// peakBytes is the highest resident size during the run, or any of the runs. Start-up is not included.
	peakBytes int64
}

func medianOf(samples []sample) sample {
	median := func(of func(sample) time.Duration) time.Duration {
		sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(of(a), of(b)) })
		return of(sorted[len(sorted)/2])
	}
	return sample{
		cpu:       median(func(s sample) time.Duration { return s.cpu }),
		p50:       median(func(s sample) time.Duration { return s.p50 }),
		p99:       median(func(s sample) time.Duration { return s.p99 }),
		peakBytes: slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.peakBytes, b.peakBytes) }).peakBytes,
	}
}

// result holds one sample for each of the scenario's entrants.
type result struct {
	scenario
	samples []sample
}

// metric reads one figure of a subject.
type metric struct {
	name, unit string
	of         func(result, sample) float64
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

var (
	cpu        = metric{"CPU per call", "µs", func(_ result, s sample) float64 { return microseconds(s.cpu) }}
	p99        = metric{"p99", "µs", func(_ result, s sample) float64 { return microseconds(s.p99) }}
	latency    = metric{"time", "ms", func(_ result, s sample) float64 { return microseconds(s.p50) / 1000 }}
	startTime  = metric{"start", latency.unit, latency.of}
	peakMemory = metric{"peak resident", "MB", func(_ result, s sample) float64 { return float64(s.peakBytes) / 1e6 }}
	idleMemory = metric{"idle resident", peakMemory.unit, peakMemory.of}
	// The last entrant is the upstream, called directly.
	addedLatency = metric{"added latency", "µs", func(r result, s sample) float64 {
		return microseconds(s.p50 - r.samples[len(r.samples)-1].p50)
	}}
)

// goal bounds Postern's figure, or its ratio to the best rival's.
type goal struct {
	metric
	limit    float64
	relative bool
}

func (m metric) ratio(limit float64) goal  { return goal{m, limit, true} }
func (m metric) atMost(limit float64) goal { return goal{m, limit, false} }

// bestRival returns the index of the rival with the lowest figure.
func (r result) bestRival(m metric) int {
	best := -1
	for i, e := range r.entrants {
		if e.rival && (best < 0 || m.of(r, r.samples[i]) < m.of(r, r.samples[best])) {
			best = i
		}
	}
	return best
}
