//go:build !linux

package quickconn

import "net"

// Wrap changes nothing here.
func Wrap(conn net.Conn) net.Conn { return conn }
