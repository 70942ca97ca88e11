package main

import (
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
)

// printReport writes Markdown: the goals, then every subject's figures.
func printReport(w io.Writer, o options, results []result) {
	row := func(cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	fmt.Fprintf(w, "\nMedians of %d runs of %s; %d cores, %s.\n\n", o.rounds, o.duration, runtime.NumCPU(), runtime.Version())

	row("Scenario", "Figure", "Postern", "Compared with", "Ratio", "Goal", "Met")
	row("---", "---", "--:", "---", "--:", "--:", "---")
	for _, r := range results {
		for _, g := range r.goals {
			row(append([]string{r.about, g.name}, r.verdict(g)...)...)
		}
	}

	fmt.Fprintln(w)
	row("Scenario", "Subject", "CPU per call, µs", "Median, µs", "p99, µs", "Peak resident, MB")
	row("---", "---", "--:", "--:", "--:", "--:")
	for _, r := range results {
		for i, s := range r.samples {
			row(r.name, r.entrants[i].label,
				figure(cpu.of(r, s)), figure(microseconds(s.p50)), figure(p99.of(r, s)), figure(peakMemory.of(r, s)))
		}
	}
}

// verdict gives the cells from Postern's figure on.
func (r result) verdict(g goal) []string {
	withUnit := func(value float64) string { return figure(value) + " " + g.unit }
	met := func(value float64) string {
		if value <= g.limit {
			return "yes"
		}
		return "**no**"
	}
	own := g.of(r, r.samples[0])
	if !g.relative {
		return []string{withUnit(own), "", "", withUnit(g.limit), met(own)}
	}
	best := r.bestRival(g.metric)
	other := g.of(r, r.samples[best])
	return []string{
		withUnit(own), r.entrants[best].label + ": " + withUnit(other),
		fmt.Sprintf("%.3g", own/other), fmt.Sprintf("%.3g", g.limit), met(own / other),
	}
}

// figure is empty for what was not measured.
func figure(value float64) string {
	switch {
	case value == 0:
		return ""
	case value < 100:
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}
