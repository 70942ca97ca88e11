//go:build unix

package upstream

import (
	"errors"
	"syscall"
)

// isOpen looks whether the upstream has closed an idle connection. A write must
// know beforehand, since it cannot be sent again once it may have arrived.
func (c *conn) isOpen() bool {
	open := false
	if c.socket != nil {
		_ = c.socket.Control(func(fd uintptr) {
			var one [1]byte
			_, err := syscall.Read(int(fd), one[:]) // Go's sockets do not block
			open = errors.Is(err, syscall.EAGAIN)
		})
	}
	return open
}
