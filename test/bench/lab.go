package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// lab runs scenarios. All its traffic stays on loopback.
type lab struct {
	options
	ctx   context.Context
	dir   string
	tools map[string]string
	// running are the processes to stop: the origin first, then the scenario's.
	running []*process
	origin  *origin
	redis   *process
	files   int
}

// subject is a server that is ready to be measured.
type subject struct {
	measure func() (sample, error)
}

func newLab(ctx context.Context, o options) (*lab, error) {
	l := &lab{options: o, ctx: ctx, tools: map[string]string{}}
	for _, name := range []string{"nginx", "wrk", "redis-server"} {
		find := exec.CommandContext(ctx, filepath.Join(o.root, "hack", "tools"), name)
		find.Stderr = os.Stderr
		path, err := find.Output()
		if err != nil {
			return nil, fmt.Errorf("finding %s: %w", name, err)
		}
		l.tools[name] = strings.TrimSpace(string(path))
	}
	if err := raiseFileLimit(); err != nil {
		return nil, err
	}
	var err error
	if l.dir, err = os.MkdirTemp("", "postern-bench"); err != nil {
		return nil, err
	}
	if l.origin, err = l.startOrigin(); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// raiseFileLimit lets wrk and nginx, which inherit it, hold thousands of connections.
func raiseFileLimit() error {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return err
	}
	files.Cur = min(files.Max, 1<<14)
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)
}

func (l *lab) close() {
	l.stopFrom(0)
	os.RemoveAll(l.dir)
}

func (l *lab) stopFrom(first int) {
	for _, p := range l.running[first:] {
		p.stop()
	}
	l.running = l.running[:first]
}

// run starts all subjects, then times them in turn, round after round, so that
// what else the machine does touches them alike.
func (l *lab) run(s scenario) (result, error) {
	defer l.stopFrom(len(l.running))
	if err := l.startRedis(); err != nil {
		return result{}, err
	}
	subjects := make([]*subject, len(s.entrants))
	for i, e := range s.entrants {
		var err error
		if subjects[i], err = e.start(l); err != nil {
			return result{}, fmt.Errorf("%s: %w", e.label, err)
		}
	}
	samples := make([][]sample, len(subjects))
	for range l.rounds {
		for i, subject := range subjects {
			sample, err := subject.measure()
			if err = errors.Join(err, l.ctx.Err()); err != nil {
				return result{}, fmt.Errorf("%s: %w", s.entrants[i].label, err)
			}
			samples[i] = append(samples[i], sample)
		}
	}
	r := result{scenario: s}
	for _, own := range samples {
		r.samples = append(r.samples, medianOf(own))
	}
	return r, nil
}

func (l *lab) startRedis() error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	host, port, _ := strings.Cut(address, ":")
	l.redis, err = l.serve(address, nil, l.tools["redis-server"], "--bind", host, "--port", port, "--save", "", "--dir", l.dir)
	return err
}

func (l *lab) program(name string) string { return filepath.Join(l.root, "bin", name) }

// write puts content into a new file of the lab, and returns its path.
func (l *lab) write(name string, content []byte) (string, error) {
	l.files++
	path := filepath.Join(l.dir, fmt.Sprintf("%d-%s", l.files, name))
	return path, os.WriteFile(path, content, 0o600)
}
