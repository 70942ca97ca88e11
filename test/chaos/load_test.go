//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
)

const (
	loadWorkers = 4
	loadPause   = 40 * time.Millisecond
	// writeEvery keeps the dossier's list of tasks, which is read at the end, small.
	writeEvery = 5
)

var callNumber atomic.Int64

// outcome is what became of the calls sent during one fault.
type outcome struct {
	calls    int
	slowest  time.Duration
	failures []string
	// written holds the title of each task that was confirmed.
	written []string
}

// underLoad calls tools through the ingress, without retries, while fault runs.
func underLoad(t *testing.T, caller contract.Caller, fault func()) *outcome {
	var result outcome
	var mutex sync.Mutex
	var workers sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for range loadWorkers {
		workers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(loadPause) {
				start := time.Now()
				title, err := callOnce(caller)
				mutex.Lock()
				result.calls++
				result.slowest = max(result.slowest, time.Since(start))
				if err != nil {
					result.failures = append(result.failures, fmt.Sprint(start.Format(time.TimeOnly), " ", err))
				} else if title != "" {
					result.written = append(result.written, title)
				}
				mutex.Unlock()
			}
		})
	}
	fault()
	stop()
	workers.Wait()

	t.Logf("%d calls, %d of them writes; %d failed; the slowest took %s", result.calls, len(result.written), len(result.failures), result.slowest.Round(time.Millisecond))
	if len(result.failures) > 0 {
		t.Errorf("the first failures:\n%s", strings.Join(result.failures[:min(5, len(result.failures))], "\n"))
	}
	if len(result.written) == 0 {
		t.Error("the fault was over before any write")
	}
	return &result
}

// callOnce returns the title of the task that it added, if it was a write.
func callOnce(caller contract.Caller) (title string, err error) {
	params := `{"name":"list_dossiers","arguments":{}}`
	if number := callNumber.Add(1); number%writeEvery == 0 {
		title = fmt.Sprint("chaos-", number)
		params = `{"name":"add_task","arguments":{"dossierId":"dos_1","title":"` + title + `"}}`
	}
	client := http.Client{Transport: caller, Timeout: 30 * time.Second}
	response, err := client.Post(caller.URL(), "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+params+`}`))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if text := string(body); err == nil && (!strings.Contains(text, `"content"`) || strings.Contains(text, `"isError":true`)) {
		err = fmt.Errorf("%d %.200s", response.StatusCode, text)
	}
	return title, err
}
