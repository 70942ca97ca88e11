package quickconn

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// conn keeps the deadlines, Close and the rest of its TCPConn.
type conn struct {
	*net.TCPConn
	raw         syscall.RawConn
	read, write transfer
	// expected is how many bytes are certain to be written yet. write.mu guards it.
	expected int
	peek     func(fd uintptr)
	peeked   [1]byte
}

// transfer is one direction's system call. Its state lives here, so that a call allocates nothing.
type transfer struct {
	mu          sync.Mutex
	trap, flags uintptr
	attempt     func(fd uintptr) (done bool)
	data        []byte
	count       int
	errno       syscall.Errno
}

// Wrap returns anything but a TCP connection as it is.
func Wrap(plain net.Conn) net.Conn {
	tcp, ok := plain.(*net.TCPConn)
	if !ok {
		return plain
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return plain
	}
	c := &conn{TCPConn: tcp, raw: raw, read: transfer{trap: unix.SYS_RECVFROM}, write: transfer{trap: unix.SYS_SENDTO}}
	c.read.attempt, c.write.attempt = c.read.try, c.write.try
	c.peek = func(fd uintptr) { c.read.try(fd) }
	return c
}

// try reports false if the socket is not ready, for the poller to wait on.
func (t *transfer) try(fd uintptr) bool {
	for {
		count, _, errno := syscall.RawSyscall6(t.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.data))), uintptr(len(t.data)), t.flags, 0, 0)
		if t.count, t.errno = int(count), errno; errno != syscall.EINTR {
			return errno != syscall.EAGAIN
		}
	}
}

// run fails as net's own connections do, whose errors net/http tells apart.
func (t *transfer) run(op string, poll func(func(uintptr) bool) error, data []byte) (int, error) {
	t.data = data
	err := poll(t.attempt)
	t.data = nil
	if failure, ok := err.(*net.OpError); ok { //nolint:errorlint // RawConn returns it bare
		failure.Op = op
	} else if err == nil && t.errno != 0 {
		err = &net.OpError{Op: op, Net: "tcp", Err: os.NewSyscallError(op, t.errno)}
	}
	if err != nil {
		return 0, err
	}
	return t.count, nil
}

func (c *conn) Read(p []byte) (int, error) {
	c.read.mu.Lock()
	defer c.read.mu.Unlock()
	n, err := c.read.run("read", c.raw.Read, p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	c.write.mu.Lock()
	defer c.write.mu.Unlock()
	c.write.flags = unix.MSG_NOSIGNAL
	if c.expected = max(0, c.expected-len(p)); c.expected > 0 {
		c.write.flags |= unix.MSG_MORE
	}
	for n := 0; written < len(p) && err == nil; written += n {
		n, err = c.write.run("write", c.raw.Write, p[written:])
	}
	return written, err
}

func (c *conn) expect(size int) {
	c.write.mu.Lock()
	defer c.write.mu.Unlock()
	c.expected = size
}

func (c *conn) isQuiet() bool {
	c.read.mu.Lock()
	defer c.read.mu.Unlock()
	c.read.flags, c.read.data = unix.MSG_PEEK, c.peeked[:]
	err := c.raw.Control(c.peek)
	c.read.flags, c.read.data = 0, nil
	return err == nil && c.read.errno == syscall.EAGAIN
}
