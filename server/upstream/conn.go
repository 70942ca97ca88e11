package upstream

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"time"
)

// conn is a pooled connection.
type conn struct {
	net.Conn
	reader *bufio.Reader
	// socket is the connection below TLS.
	socket *socket
	reused bool
}

// grace is how long an exchange runs before its caller's departure can stop it.
const grace = 50 * time.Millisecond

// socket ends an exchange's reads and writes at its deadline, or with its context.
//
// A timer and a context watch for each exchange would cost a twentieth of a
// quick call. So the socket keeps one short standing deadline, and sets both up
// only for an exchange that outlasts it.
type socket struct {
	net.Conn
	ctx             context.Context
	start, deadline time.Time
	// stopWatching is nil until the exchange has proved slow.
	stopWatching func() bool
}

func (s *socket) begin(ctx context.Context, start, deadline time.Time) {
	s.ctx, s.start, s.deadline = ctx, start, deadline
}

// end reports whether the socket can be used again.
func (s *socket) end() bool {
	stop := s.stopWatching
	s.ctx, s.stopWatching = nil, nil
	return stop == nil || stop() && s.SetDeadline(time.Now()) == nil
}

// moveDeadline gives the exchange another deadline.
func (s *socket) moveDeadline(deadline time.Time) {
	if s.deadline = deadline; s.stopWatching != nil {
		_ = s.SetDeadline(deadline) // a failure shows in the next read
	}
}

// carryOn reports whether err is only the standing deadline, and renews that.
func (s *socket) carryOn(err error) bool {
	if err == nil || s.ctx == nil || s.stopWatching != nil || !errors.Is(err, os.ErrDeadlineExceeded) {
		return false
	}
	now := time.Now()
	next := now.Add(grace)
	if now.Sub(s.start) >= grace || next.After(s.deadline) {
		next, s.stopWatching = s.deadline, context.AfterFunc(s.ctx, func() { _ = s.Close() })
	}
	return s.SetDeadline(next) == nil
}

func (s *socket) Read(p []byte) (int, error) {
	for {
		if n, err := s.Conn.Read(p); n > 0 || !s.carryOn(err) {
			return n, err
		}
	}
}

func (s *socket) Write(p []byte) (written int, err error) {
	for {
		var n int
		n, err = s.Conn.Write(p[written:])
		if written += n; !s.carryOn(err) {
			return written, err
		}
	}
}
