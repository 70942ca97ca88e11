// Package quickconn reads and writes TCP connections, and the audit trail, without telling Go's
// scheduler of each system call. Go's sockets never block, yet every call wakes
// the runtime's monitor thread, which costs a sixth of a server that is not saturated.
package quickconn

import "net"

// Listener wraps each connection that it accepts.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return Wrap(conn), err
}

// Expect says that at least size bytes will now be written to c, so that the
// first of them wait in the kernel for the rest, and all travel as one.
func Expect(c net.Conn, size int) {
	if quick, ok := c.(interface{ expect(int) }); ok {
		quick.expect(size)
	}
}

// IsQuiet reports whether an idle connection is open and has nothing to read.
// It is false where that cannot be told, as for any that Wrap left as it was.
func IsQuiet(c net.Conn) bool {
	quick, ok := c.(interface{ isQuiet() bool })
	return ok && quick.isQuiet()
}
