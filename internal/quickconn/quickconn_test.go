package quickconn

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

func pair(t *testing.T) (client, server net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		server, err = Listener{listener}.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

func TestMoreThanTheSocketHoldsArrivesWhole(t *testing.T) {
	client, server := pair(t)
	sent := bytes.Repeat([]byte("0123456"), 4<<20)
	go func() {
		if n, err := server.Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d, %v", n, err)
		}
		server.Close()
	}()
	if got, err := io.ReadAll(Wrap(client)); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
}

func TestFailuresAreThoseOfNet(t *testing.T) {
	client, server := pair(t)
	wantFailure := func(want error) {
		t.Helper()
		_, err := server.Read(make([]byte, 1))
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "read" || !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	_ = server.SetReadDeadline(time.Now().Add(time.Millisecond))
	wantFailure(os.ErrDeadlineExceeded)
	_ = server.SetReadDeadline(time.Time{})
	_ = client.(*net.TCPConn).SetLinger(0)
	client.Close()
	wantFailure(syscall.ECONNRESET)
	server.Close()
	wantFailure(net.ErrClosed)
}
