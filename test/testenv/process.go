package testenv

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program that runs until its test ends.
type Process struct {
	Stdout, Stderr Output
	PID            int

	cmd    *exec.Cmd
	exited chan struct{}
}

// Output collects what a process writes, and may be read meanwhile.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Start starts cmd. It is killed when the test ends, and the end of its
// standard error is logged if the test failed.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.Stdout, &p.Stderr
	cmd.WaitDelay = time.Second // a grandchild may keep the pipes open
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if text := p.Stderr.String(); t.Failed() && text != "" {
			t.Logf("%s (pid %d) said:\n%s", filepath.Base(cmd.Path), p.PID, text[max(0, len(text)-4096):])
		}
	})
	return p
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Freeze suspends the process: its connections stay open and go silent.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Kill ends the process without warning, and waits until it is gone.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit code once the process has ended.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	Eventually(t, func() error {
		if !p.Exited() {
			return errors.New(p.cmd.String() + " is running")
		}
		return nil
	})
	return p.cmd.ProcessState.ExitCode()
}
