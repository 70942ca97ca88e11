//go:build !linux

package quickconn

import (
	"io"
	"net"
)

// Wrap changes nothing here.
func Wrap(conn net.Conn) net.Conn { return conn }

// WrapFile changes nothing here.
func WrapFile(w io.Writer) io.Writer { return w }
