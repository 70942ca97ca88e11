package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

const summaryKey = `apiVersion: postern.dev/v1alpha1
kind: ApiKey
metadata: {name: bench}
spec: {accountRef: {name: acme}, gatewayRef: {name: flowtly}, keyHash: "sha256:%s", requestsPerMinute: %d}
`

// startFlowtly runs the example over so many work times, and returns the call that sums them all.
func (l *lab) startFlowtly(rows int, env ...string) (*process, *traffic, error) {
	backend, err := freeAddress()
	if err != nil {
		return nil, nil, err
	}
	if _, err := l.serve(backend, []string{"GATEWAY_TOKEN=sample-gateway-token"},
		l.program("flowtly-backend"), "--listen", backend, "--rows", fmt.Sprint(rows)); err != nil {
		return nil, nil, err
	}
	key, hash := newKey()
	keyFile, err := l.write("key.yaml", fmt.Appendf(nil, summaryKey, hash, noLimit))
	if err != nil {
		return nil, nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, nil, err
	}
	server, err := l.startPostern(address, env,
		"-f", filepath.Join(l.root, "examples", "flowtly", "manifests"), "-f", keyFile, "--upstream", "backend=http://"+backend)
	if err != nil {
		return nil, nil, err
	}

	calls := rpcTraffic("2024-11-05", "tools/call", `"name":"work_times_summary","arguments":{"date":{"after":"2000-01-01"}}`, []string{key})
	calls.check = func(body []byte) error {
		result, err := resultOf(body)
		var summary struct{ Entries int }
		if err != nil || json.Unmarshal([]byte(result.text()), &summary) != nil || summary.Entries != rows {
			return fmt.Errorf("not a summary of %d rows: %.300s", rows, body)
		}
		return nil
	}
	return server, calls, server.await(func() error { return answers("http://" + address + "/health") })
}

func cachedSummary() []entrant {
	var size int
	return []entrant{
		{label: posternLabel, start: func(l *lab) (*subject, error) {
			server, calls, err := l.startFlowtly(600)
			if err != nil {
				return nil, err
			}
			body, err := calls.send(server.address, 0)
			if err != nil {
				return nil, err
			}
			result, _ := resultOf(body) // send has checked it
			size = len(result.text())
			return l.underLoad(server, calls)
		}},
		entrant{start: func(l *lab) (*subject, error) {
			return postern(job.Work{Bytes: size}).start(l)
		}}.asBaseline("a proxied call of its size"),
	}
}

func summaryRows() []entrant {
	return []entrant{uncachedSummary(100_000), uncachedSummary(10_000).asBaseline("10,000 rows")}
}

// uncachedSummary sums 100,000 rows in each round, in as many calls as that takes, since CPU time is counted in coarse ticks.
func uncachedSummary(rows int) entrant {
	return entrant{label: posternLabel, start: func(l *lab) (*subject, error) {
		server, calls, err := l.startFlowtly(rows, "MCP_LOGICAL_CACHE_ENABLED=false")
		return &subject{func() (sample, error) {
			return l.charged(server, func() (sample, int64, error) {
				start, count := time.Now(), 100_000/rows
				for range count {
					if _, err := calls.send(server.address, 0); err != nil {
						return sample{}, 0, err
					}
				}
				return sample{p50: time.Since(start) / time.Duration(count)}, int64(count), nil
			})
		}}, err
	}}
}
