package quickconn

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// conn keeps the deadlines, Close and the rest of its TCPConn.
type conn struct {
	*net.TCPConn
	raw         syscall.RawConn
	read, write transfer
}

// transfer is one direction's system call. Its state lives here, so that a call allocates nothing.
type transfer struct {
	mu      sync.Mutex
	trap    uintptr
	attempt func(fd uintptr) (done bool)
	data    []byte
	count   int
	errno   syscall.Errno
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
	c := &conn{TCPConn: tcp, raw: raw, read: transfer{trap: syscall.SYS_READ}, write: transfer{trap: syscall.SYS_WRITE}}
	c.read.attempt, c.write.attempt = c.read.try, c.write.try
	return c
}

// try reports false if the socket is not ready, for the poller to wait on.
func (t *transfer) try(fd uintptr) bool {
	for {
		count, _, errno := syscall.RawSyscall(t.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.data))), uintptr(len(t.data)))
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
	for n := 0; written < len(p) && err == nil; written += n {
		n, err = c.write.run("write", c.raw.Write, p[written:])
	}
	return written, err
}
