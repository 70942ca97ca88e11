package testenv

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Link is a TCP proxy on loopback that stands for the network between one
// client and a server.
type Link struct {
	// Address is where the client connects.
	Address string

	// era changes with each Cut and Heal, and is odd while the link is cut.
	era atomic.Int64
}

// NewLink forwards connections to target, a host:port, until the test ends.
func NewLink(t testing.TB, target string) *Link {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{Address: listener.Addr().String()}
	var open []net.Conn
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				client.Close()
				continue
			}
			open = append(open, client, server)
			era := l.era.Load()
			go l.pump(era, client, server)
			go l.pump(era, server, client)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		for _, conn := range open {
			conn.Close()
		}
	})
	return l
}

// Cut drops all traffic in silence: nothing is closed and nothing is refused.
func (l *Link) Cut() { l.era.Or(1) }

// Heal lets new connections through. Older ones stay silent, as they do when
// a firewall has forgotten them.
func (l *Link) Heal() { l.era.Store((l.era.Load() + 1) &^ 1) }

func (l *Link) pump(era int64, from, to net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if era%2 == 0 && l.era.Load() == era {
			if _, failed := to.Write(buffer[:n]); failed != nil || err != nil {
				to.Close()
			}
		}
		if err != nil {
			return
		}
	}
}
