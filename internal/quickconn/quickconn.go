// Package quickconn reads and writes TCP connections without telling Go's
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
