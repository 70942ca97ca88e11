package redisconn

import (
	"context"
	"errors"
	"net"
	"syscall"

	"github.com/postern-mcp/postern/internal/quickconn"
)

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func quickly(dial dialer) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		plain, err := dial(ctx, network, address)
		if quick := quickconn.Wrap(plain); quick != plain {
			return checked{quick}, err
		}
		return plain, err
	}
}

// checked takes over go-redis' look at the socket before each command, whose
// ordinary system call would undo what quickconn saves.
type checked struct{ net.Conn }

var errNotQuiet = errors.New("the connection is closed or has unread data")

func (c checked) SyscallConn() (syscall.RawConn, error) {
	if !quickconn.IsQuiet(c.Conn) {
		return nil, errNotQuiet
	}
	return nothingToRead{}, nil
}

type nothingToRead struct{}

func (nothingToRead) Control(func(uintptr)) error    { return nil }
func (nothingToRead) Read(func(uintptr) bool) error  { return nil }
func (nothingToRead) Write(func(uintptr) bool) error { return nil }
