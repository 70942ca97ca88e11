//go:build unix

package upstream

import (
	"errors"
	"syscall"
)

// isOpen looks whether the upstream has closed an idle connection. A write must
// know beforehand, since it cannot be sent again once it may have arrived.
func (c *conn) isOpen() bool {
	// A tunnel may hide its socket.
	exposed, ok := c.socket.Conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := exposed.SyscallConn()
	var readErr error
	return err == nil && raw.Control(func(fd uintptr) {
		var one [1]byte
		_, readErr = syscall.Read(int(fd), one[:]) // Go's sockets do not block
	}) == nil && errors.Is(readErr, syscall.EAGAIN)
}
