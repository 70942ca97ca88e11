package main

import (
	"net/http"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

// scenario is a few subjects measured side by side, and what is asked of the
// first of them, which is Postern.
type scenario struct {
	name, about string
	entrants    []entrant
	goals       []goal
}

// entrant starts one subject.
type entrant struct {
	label string
	// rival is set for those whose best figure Postern's is compared with.
	rival bool
	start func(*lab) (*subject, error)
}

const (
	kb = 1 << 10
	// slack is allowed where cost is to grow no faster than the work: on a
	// shared machine CPU time moves by a fifth.
	slack = 1.2
)

func scenarios() []scenario {
	plain := job.Work{Bytes: kb}
	large := job.Work{Bytes: 100 * kb}
	federated := job.Work{Bytes: kb, Federated: true}
	largeFederated := job.Work{Bytes: 100 * kb, Federated: true}
	manyKeys := job.Work{Bytes: kb, Keys: 1000}
	// With few connections, little work is left unfinished when a run ends.
	megabytes := func(n int) job.Work { return job.Work{Bytes: n * 1000 * kb, Connections: 2} }
	list := func(tools int, roles bool) job.Work {
		return job.Work{Face: job.List, Tools: tools, Roles: roles, Connections: 4}
	}
	rest, serial := job.Work{Bytes: kb, Face: job.REST}, job.Work{Bytes: kb, Connections: 1}
	crowd := job.Work{Bytes: kb, Keys: 1000, Connections: 1000}
	serialKeys := job.Work{Bytes: kb, Keys: 1000, Connections: 1}
	half, third, tenth := cpu.ratio(1./2), cpu.ratio(1./3), cpu.ratio(1./10)
	underLoad := peakMemory.atMost(64)

	return []scenario{
		{"call-1kb", "tools/call, 1 KB", withFloor(plain), []goal{third, p99.ratio(1), underLoad}},
		{"call-1kb-modern", "tools/call, 1 KB, 2026-07-28", withPeers(job.Work{Bytes: kb, Modern: true}), []goal{third, p99.ratio(1)}},
		{"call-100kb", "tools/call, 100 KB", withFloor(large), []goal{tenth, underLoad}},
		{"keys", "1 KB, over 1,000 keys", withPeers(manyKeys), []goal{half, underLoad}},
		{"fields", "1 KB, with fields", withPeers(job.Work{Bytes: kb, Fields: true}), []goal{half}},
		{"post", "1 KB, with a POST body", withPeers(job.Work{Bytes: kb, Post: true}), []goal{half}},
		{"tls", "1 KB, from a TLS upstream", withPeers(job.Work{Bytes: kb, TLS: true}), []goal{half}},
		{"rest", "1 KB, as a REST route", []entrant{postern(rest), peer("net/http", rest), nginxFloor(rest)}, []goal{half}},
		{"resource", "1 KB, as a resource read", withPeers(job.Work{Bytes: kb, Face: job.Resource}), []goal{half}},
		{"jwt", "1 KB, with a JWT", withPeers(job.Work{Bytes: kb, JWT: true}), []goal{half}},
		{"federated", "1 KB, federated", []entrant{postern(federated), peer("go-sdk", federated)}, []goal{half}},
		{"fields-100kb", "100 KB, with fields", withPeers(job.Work{Bytes: 100 * kb, Fields: true}), []goal{tenth}},
		{"federated-100kb", "100 KB, federated", []entrant{postern(largeFederated), peer("go-sdk", largeFederated)}, []goal{tenth}},
		{"federated-own", "a federated call against a REST one", againstREST(32), []goal{cpu.ratio(1.5)}},
		{"federated-own-serial", "the same, one call at a time", againstREST(1), []goal{cpu.ratio(1.5)}},

		{"list-200", "tools/list, 200 tools", withPeers(list(200, false)), []goal{tenth}},
		{"list-200-roles", "tools/list, 200 tools, roles", withPeers(list(200, true)), []goal{tenth}},
		{"list-2000", "tools/list, 2,000 tools", withPeers(list(2000, false)), []goal{tenth}},
		{"list-2000-roles", "tools/list, 2,000 tools, roles", withPeers(list(2000, true)), []goal{tenth}},

		{"401", "a wrong key", againstItself(job.Work{Bytes: kb, Refusal: http.StatusUnauthorized}, "a served call", plain), []goal{cpu.ratio(1)}},
		{"429", "a key over its limit", againstItself(job.Work{Bytes: kb, Refusal: http.StatusTooManyRequests}, "a served call", plain), []goal{cpu.ratio(1)}},
		{"latency", "one call at a time", append(withFloor(serial), direct(serial)), []goal{addedLatency.ratio(1. / 2)}},
		// None of these keys is busy enough for an advance, so each call waits for Redis.
		{"latency-keys", "the same over 1,000 keys", append(withFloor(serialKeys), direct(serial)), []goal{addedLatency.ratio(1. / 2)}},

		{"grow-1mb", "1 MB replies", againstItself(megabytes(1), "100 KB", job.Work{Bytes: 100 * kb, Connections: 2}), []goal{cpu.ratio(10 * slack)}},
		{"grow-10mb", "10 MB replies", againstItself(megabytes(10), "1 MB", megabytes(1)), []goal{cpu.ratio(10 * slack), peakMemory.atMost(256)}},
		{"grow-idle", "1,000 open connections, 32 of them busy", againstItself(job.Work{Bytes: kb, Idle: 968}, "32 connections", plain), []goal{cpu.ratio(slack), peakMemory.atMost(256)}},
		{"grow-connections", "1,000 busy connections", append(againstItself(crowd, "32 connections", manyKeys), aside(nginxFloor(crowd), ""), aside(nginxFloor(manyKeys), ", 32 connections"),
			aside(peer("mcp-go", crowd), ""), aside(peer("mcp-go", manyKeys), ", 32 connections")), []goal{cpu.ratio(slack), peakMemory.atMost(256)}},
		{"grow-keys", "10,000 keys", againstItself(job.Work{Bytes: kb, Keys: 10_000}, "1,000 keys", manyKeys), []goal{cpu.ratio(slack)}},
		{"grow-tools", "a call among 2,000 tools", againstItself(job.Work{Bytes: kb, Tools: 2000}, "200 tools", job.Work{Bytes: kb, Tools: 200}), []goal{cpu.ratio(slack)}},
		{"grow-list", "tools/list, 2,000 tools", againstItself(list(2000, false), "200 tools", list(200, false)), []goal{cpu.ratio(10 * slack)}},

		{"summary-cached", "a cached summary", cachedSummary(), []goal{cpu.ratio(1)}},
		{"summary-rows", "an uncached summary of 100,000 rows", summaryRows(), []goal{cpu.ratio(10 * slack), latency.ratio(10 * slack), peakMemory.atMost(256)}},

		{"start-serve", "postern serve, until ready", []entrant{startingServer()}, []goal{startTime.atMost(200), idleMemory.atMost(45)}},
		{"start-validate", "postern validate", []entrant{command("validate", "-f", ervazoManifests)}, []goal{startTime.atMost(200)}},
		{"start-help", "postern --help", []entrant{command("--help")}, []goal{startTime.atMost(200)}},
	}
}

func withPeers(work job.Work) []entrant {
	return []entrant{postern(work), peer("go-sdk", work), peer("mcp-go", work)}
}

func withFloor(work job.Work) []entrant { return append(withPeers(work), nginxFloor(work)) }

func againstItself(work job.Work, label string, baseline job.Work) []entrant {
	return []entrant{postern(work), postern(baseline).asBaseline(label)}
}

// againstREST gives both the same upstream, since behind a slower one calls arrive singly and share no wake-ups.
func againstREST(connections int) []entrant {
	work := job.Work{Bytes: kb, EitherFace: true, Connections: connections}
	federated := work
	federated.Federated = true
	return againstItself(federated, "a REST upstream", work)
}

func (e entrant) asBaseline(label string) entrant {
	return entrant{label: posternLabel + ", " + label, rival: true, start: e.start}
}

// aside is measured and printed, but not compared with.
func aside(e entrant, suffix string) entrant { return entrant{label: e.label + suffix, start: e.start} }
