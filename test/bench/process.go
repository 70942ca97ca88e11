package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

// process is a server that the lab started.
type process struct {
	address string
	cmd     *exec.Cmd
	ended   chan struct{}
	stderr  bytes.Buffer
}

// oneCore is the environment of each Go subject.
var oneCore = []string{"GOMAXPROCS=1"}

// serve starts a program, and waits until it listens on address. Its standard
// output, where Postern's audit lines go, is discarded.
func (l *lab) serve(address string, env []string, program string, args ...string) (*process, error) {
	p := &process{address: address, cmd: exec.CommandContext(l.ctx, program, args...), ended: make(chan struct{})}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), env...), &p.stderr
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	l.running = append(l.running, p)
	go func() {
		_ = p.cmd.Wait() // an early end shows in await
		close(p.ended)
	}()
	return p, p.await(func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// await repeats check until it succeeds.
func (p *process) await(check func() error) error {
	deadline := time.After(time.Minute)
	for pause := time.Millisecond; ; pause += pause / 50 {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-p.ended:
			return fmt.Errorf("%s ended: %s", p.cmd.Path, &p.stderr)
		case <-deadline:
			return err
		case <-time.After(pause):
		}
	}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

// clockTick is the unit of /proc/PID/stat on every Linux.
const clockTick = 10 * time.Millisecond

// cpuTime is the user and system time that the processes have used.
func cpuTime(processes ...*process) (time.Duration, error) {
	var total time.Duration
	for _, p := range processes {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
		if err != nil {
			return 0, err
		}
		// utime and stime are the 12th and 13th fields after the command's name.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		var user, system time.Duration
		if _, err := fmt.Sscan(fields[11]+" "+fields[12], &user, &system); err != nil {
			return 0, err
		}
		total += (user + system) * clockTick
	}
	return total, nil
}

// forgetPeak starts a new high-water mark at the present resident size.
func (p *process) forgetPeak() error {
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.cmd.Process.Pid), []byte("5"), 0)
}

// peakBytes is the highest resident size since forgetPeak.
func (p *process) peakBytes() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, unreadable := fmt.Sscan(rest, &kibibytes)
	return kibibytes * kb, errors.Join(err, unreadable)
}

// freeAddress never gives the same port twice, as the kernel might before it is taken.
func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	address := listener.Addr().String()
	if given[address] {
		return freeAddress()
	}
	given[address] = true
	return address, nil
}

var given = map[string]bool{}
