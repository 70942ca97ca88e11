//go:build !unix

package upstream

// isOpen cannot tell here, so each write gets a new connection.
func (*conn) isOpen() bool { return false }
