package auth

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// guessBudget bounds how many unknown tokens the upstream is asked about, for
// each client and for all together. A token that proves good costs nothing.
type guessBudget struct {
	mu      sync.Mutex
	all     bucket
	clients *lru.Cache[string, *bucket]
}

// Guesses a second, and at once.
const (
	clientGuessRate, clientGuessBurst = 10, 50
	totalGuessRate, totalGuessBurst   = 50, 200
)

// bucket counts what is owed, which drains with time.
type bucket struct {
	owed float64
	at   time.Time
}

func (b *bucket) hasRoom(rate, burst float64) bool {
	now := time.Now()
	b.owed, b.at = max(0, b.owed-now.Sub(b.at).Seconds()*rate), now
	return b.owed+1 <= burst
}

func newGuessBudget() *guessBudget {
	clients, _ := lru.New[string, *bucket](4096)
	return &guessBudget{clients: clients}
}

func (g *guessBudget) take(client string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	own, found := g.clients.Get(client)
	if !found {
		own = &bucket{}
		g.clients.Add(client, own)
	}
	if !own.hasRoom(clientGuessRate, clientGuessBurst) || !g.all.hasRoom(totalGuessRate, totalGuessBurst) {
		return false
	}
	own.owed++
	g.all.owed++
	return true
}

func (g *guessBudget) refund(client string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.all.owed--
	if own, found := g.clients.Peek(client); found {
		own.owed--
	}
}
