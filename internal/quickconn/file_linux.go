package quickconn

import (
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// file may be a pipe that is full, so only a write that will not wait is made quickly.
type file struct {
	plain *os.File
	raw   syscall.RawConn
}

// WrapFile returns anything but a file as it is.
func WrapFile(w io.Writer) io.Writer {
	if plain, ok := w.(*os.File); ok {
		if raw, err := plain.SyscallConn(); err == nil {
			return file{plain, raw}
		}
	}
	return w
}

func (f file) Write(p []byte) (written int, err error) {
	_ = f.raw.Control(func(fd uintptr) { // the ordinary write reports any failure
		const atItsEnd = ^uintptr(0)
		part := unix.Iovec{Base: unsafe.SliceData(p)}
		part.SetLen(len(p))
		if count, _, errno := syscall.RawSyscall6(unix.SYS_PWRITEV2, fd, uintptr(unsafe.Pointer(&part)), 1, atItsEnd, atItsEnd, unix.RWF_NOWAIT); errno == 0 {
			written = int(count)
		}
	})
	if written == len(p) {
		return written, nil
	}
	rest, err := f.plain.Write(p[written:])
	return written + rest, err
}
