package quickconn

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestOnlyAnOpenConnectionWithNothingToReadIsQuiet(t *testing.T) {
	client, server := pair(t)
	becomesLoud := func() {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); IsQuiet(server); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("it stays quiet")
			}
		}
	}
	_, _ = client.Write([]byte("x"))
	becomesLoud()
	one := make([]byte, 1)
	if _, err := server.Read(one); err != nil || one[0] != 'x' || !IsQuiet(server) {
		t.Errorf("read %q, %v; quiet: %t", one, err, IsQuiet(server))
	}
	client.Close()
	becomesLoud()
}

func TestExpectedBytesLeaveAsOneSegmentAndLaterOnesAtOnce(t *testing.T) {
	client, server := pair(t)
	segments := func() (sent uint32) {
		_ = server.(*conn).raw.Control(func(fd uintptr) {
			info, _ := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO)
			sent = info.Data_segs_out
		})
		return sent
	}
	Expect(server, 5000)
	for _, size := range []int{4096, 1200, 10} {
		_, _ = server.Write(make([]byte, size))
	}
	if sent := segments(); sent != 2 {
		t.Errorf("%d segments were sent, want 2", sent)
	}
	if _, err := io.ReadFull(client, make([]byte, 4096+1200+10)); err != nil {
		t.Error(err)
	}
}

func TestAFileGetsEveryByteInOrder(t *testing.T) {
	line := bytes.Repeat([]byte("0123456"), 5000)
	fill := func(to *os.File) {
		defer to.Close()
		for range 20 {
			if n, err := WrapFile(to).Write(line); n != len(line) || err != nil {
				t.Errorf("wrote %d, %v", n, err)
			}
		}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	go fill(writer)
	piped, _ := io.ReadAll(reader)

	path := filepath.Join(t.TempDir(), "audit")
	regular, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	fill(regular)
	stored, _ := os.ReadFile(path)
	if want := bytes.Repeat(line, 20); !bytes.Equal(piped, want) || !bytes.Equal(stored, want) {
		t.Errorf("a pipe got %d bytes and a file %d, want %d", len(piped), len(stored), len(want))
	}
}
