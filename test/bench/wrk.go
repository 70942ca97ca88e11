package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"time"
)

//go:embed wrk.lua
var wrkScript string

// script calls wrk.lua with the traffic as its arguments.
func (t *traffic) script() []byte {
	script := fmt.Appendf(nil, "(function(...)\n%s\nend)(%q, %q, %q, {\n", wrkScript, t.method, t.path, t.body)
	for name, value := range t.header {
		script = fmt.Appendf(script, "[%q] = %q,\n", name, value)
	}
	script = append(script, "}, {\n"...)
	for _, token := range t.tokens {
		script = fmt.Appendf(script, "%q,\n", token)
	}
	return append(script, "})\n"...)
}

const (
	warmUp = 150 * time.Millisecond
	// settling lets a server finish the calls that were open when wrk hung up.
	settling = 50 * time.Millisecond
)

// underLoad checks a server's replies while it warms up, then has wrk time it.
func (l *lab) underLoad(server *process, calls *traffic) (*subject, error) {
	var reply []byte
	if err := server.await(func() (err error) { reply, err = calls.send(server.address, 0); return err }); err != nil {
		return nil, err
	}
	// Every token is used once, so that no first use is timed.
	for nth, end := 0, time.Now().Add(warmUp); nth < len(calls.tokens) || time.Now().Before(end); nth++ {
		if _, err := calls.send(server.address, nth); err != nil {
			return nil, err
		}
	}
	script, err := l.write("wrk.lua", calls.script())
	return &subject{func() (sample, error) {
		return l.charged(server, func() (sample, int64, error) {
			defer time.Sleep(settling)
			return l.wrk(server.address, script, calls, len(reply))
		})
	}}, err
}

// charged adds to a run's sample what the server and Redis spent on each of its calls.
func (l *lab) charged(server *process, run func() (s sample, calls int64, err error)) (sample, error) {
	before, err := cpuTime(server, l.redis)
	if err := errors.Join(err, server.forgetPeak()); err != nil {
		return sample{}, err
	}
	s, calls, err := run()
	if err != nil {
		return sample{}, err
	}
	after, unread := cpuTime(server, l.redis)
	s.cpu = (after - before) / time.Duration(calls)
	s.peakBytes, err = server.peakBytes()
	return s, errors.Join(err, unread)
}

func (l *lab) wrk(address, script string, calls *traffic, replyBytes int) (sample, int64, error) {
	output, err := exec.CommandContext(l.ctx, l.tools["wrk"], "--threads=1", "--timeout=10s", "--script="+script,
		fmt.Sprint("--connections=", calls.connections), fmt.Sprint("--duration=", l.duration.Seconds()), "http://"+address).CombinedOutput()
	_, tally, _ := bytes.Cut(output, []byte("tally"))
	var requests, received, refused, broken int64
	var median, tail time.Duration
	if _, unreadable := fmt.Sscan(string(tally), &requests, &received, &refused, &broken, &median, &tail); err != nil || unreadable != nil {
		return sample{}, 0, fmt.Errorf("wrk failed: %s", output)
	}
	unexpected := refused
	if calls.status != http.StatusOK {
		// A limit that is reached lets a few through again after a minute.
		unexpected = (requests - refused) * 1000 / max(requests, 1)
	}
	// An error inside JSON-RPC has status 200, and shows as a short reply.
	if requests == 0 || unexpected+broken > 0 || received < requests*int64(replyBytes) {
		return sample{}, 0, fmt.Errorf("not every reply was the one checked:\n%s", output)
	}
	return sample{p50: median * time.Microsecond, p99: tail * time.Microsecond}, requests, nil
}
