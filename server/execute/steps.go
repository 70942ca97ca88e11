package execute

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

const (
	// maxComposedBytes is the most that all steps of one call may read.
	maxComposedBytes = 128 << 20
	// forEachAtOnce is how many of one step's requests are open together.
	forEachAtOnce = 8
)

// composition is a composed operation under way.
type composition struct {
	*run
	tool      *catalog.Tool
	bytesRead atomic.Int64
	// wrote is set once a write has succeeded, after which a failure leaves the work half done.
	wrote atomic.Bool

	progress sync.Mutex
	replies  int
}

func (r *run) compose(ctx context.Context, tool *catalog.Tool) (Result, *Error) {
	overtime := fmt.Errorf("the tool's timeout of %s passed", tool.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, tool.Timeout, overtime)
	defer cancel()
	c := &composition{run: r, tool: tool}
	var result Result
	steps, err := c.runSteps(ctx)
	if err == nil {
		err = r.compute(ctx, &result, &tool.Shape, steps, r.varsIn(scope{steps: steps}))
	}
	if err == nil {
		return result, nil
	}
	if errors.Is(context.Cause(ctx), overtime) {
		err = &Error{Kind: Failed, Message: overtime.Error() + " before it finished", MayHaveRun: err.MayHaveRun}
	}
	err.MayHaveRun = err.MayHaveRun || c.wrote.Load()
	return result, err
}

func (c *composition) runSteps(ctx context.Context) (map[string]any, *Error) {
	steps := c.tool.Steps
	results, done := make([]any, len(steps)), make([]chan struct{}, len(steps))
	for i := range done {
		done[i] = make(chan struct{})
	}
	err := c.together(ctx, len(steps), len(steps), func(ctx context.Context, i int) (err *Error) {
		earlier := map[string]any{}
		for _, needed := range steps[i].Needs {
			select {
			case <-done[needed]:
				earlier[steps[needed].Name] = results[needed]
			case <-ctx.Done():
				return failedf("step %q was not started: %v", steps[i].Name, context.Cause(ctx))
			}
		}
		if results[i], err = c.step(ctx, steps[i], scope{steps: earlier}); err == nil {
			close(done[i])
		}
		return err
	})
	byName := make(map[string]any, len(steps))
	for i, step := range steps {
		byName[step.Name] = results[i]
	}
	return byName, err
}

// together runs count tasks, and stops at the first failure.
func (c *composition) together(ctx context.Context, count, atOnce int, task func(context.Context, int) *Error) *Error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range count {
		group.Go(func() error {
			err := task(ctx, i)
			if err == nil {
				return nil
			}
			if err.MayHaveRun {
				c.wrote.Store(true)
			}
			return err
		})
	}
	err, _ := errors.AsType[*Error](group.Wait())
	return err
}

func (c *composition) step(ctx context.Context, step *catalog.Step, s scope) (any, *Error) {
	if step.ForEach == nil {
		return c.single(ctx, step, s)
	}
	vars := c.varsIn(s)
	output, err := c.evaluate(ctx, step.ForEach, vars.Args, vars)
	items, isArray := output.([]any)
	switch {
	case err != nil:
		return nil, err
	case !isArray:
		return nil, failedf("step %q: %s must give an array", step.Name, step.ForEach.Where)
	case len(items) > step.MaxEach:
		return nil, failedf("step %q has %d items, more than its forEach.maxItems of %d", step.Name, len(items), step.MaxEach)
	}
	results := make([]any, len(items))
	return results, c.together(ctx, len(items), forEachAtOnce, func(ctx context.Context, i int) (err *Error) {
		results[i], err = c.single(ctx, step, scope{steps: s.steps, item: items[i]})
		return err
	})
}

func (c *composition) single(ctx context.Context, step *catalog.Step, s scope) (any, *Error) {
	request, err := c.build(ctx, step.Request, s)
	if err != nil {
		return nil, err
	}
	if step.Paginate != nil {
		return c.allPages(ctx, step, request, s)
	}
	page, err := c.fetch(ctx, step, request)
	return page.value, err
}

// page is one decoded reply of a step.
type page struct {
	value any
	// counted is what makeRoom took for it.
	counted int
	// next is the Link header's next page, if the step follows that.
	next string
}

func (c *composition) fetch(ctx context.Context, step *catalog.Step, request *upstream.Request) (p page, err *Error) {
	result, err := c.send(ctx, step.Request.Upstream, request, &c.tool.Shape)
	if err != nil {
		return p, err
	}
	defer result.Release()
	if !catalog.IsSafe(request.Method) {
		c.wrote.Store(true)
	}
	if c.bytesRead.Add(int64(len(result.Body))) > maxComposedBytes {
		return p, failedf("the steps read more than %d MiB; ask for less", maxComposedBytes>>20)
	}
	c.reportProgress()
	if step.Paginate != nil && step.Paginate.By == catalog.ByLinkHeader {
		p.next = nextLink(result.Response.Headers("Link"))
	}
	p.value, p.counted, err = c.decode(ctx, step.Request.Upstream, &result)
	return p, err
}

// reportProgress counts replies for a client that asked, at doubling intervals.
func (c *composition) reportProgress() {
	client := c.call.Client
	token := client.Meta.Get("progressToken")
	if token.IsNothing() || client.Notifier == nil {
		return
	}
	c.progress.Lock()
	defer c.progress.Unlock()
	if c.replies++; c.replies&(c.replies-1) == 0 {
		params := rawjson.AppendName(rawjson.AppendMember([]byte{'{'}, "progressToken", token), "progress")
		client.Notifier.Notify("notifications/progress", append(strconv.AppendInt(params, int64(c.replies), 10), '}'))
	}
}
