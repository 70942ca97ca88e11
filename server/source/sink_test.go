package source_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/server/source"
	"github.com/postern-mcp/postern/test/testenv"
)

var quiet = slog.New(slog.DiscardHandler)

// sink records what a server would know.
type sink struct {
	mu                 sync.Mutex
	bundle             *bundle.Bundle
	bundles, delivered int
	// working holds each account's working keys, after "paused" if it is.
	working    map[string][]string
	replicas   int
	atSync     string
	staleSince time.Time
}

// follow runs from until the test ends.
func follow(t testing.TB, from source.Source) *sink {
	s := &sink{working: map[string][]string{}}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := from.Run(ctx, s); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { cancel(); running.Wait() })
	return s
}

func (s *sink) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *sink) SetBundle(b *bundle.Bundle) error {
	if b.Spec.Server.Version == "refused" {
		return errors.New("refused")
	}
	s.locked(func() { s.bundle, s.bundles = b, s.bundles+1 })
	return nil
}

func (s *sink) SetAccount(name string, account *v1alpha1.Account, all []*v1alpha1.ApiKey) {
	var working []string
	if account != nil && account.Spec.Paused {
		working = append(working, "paused")
	}
	for _, key := range all {
		if len(keys.Working(account, key)) > 0 {
			working = append(working, key.Name)
		}
	}
	s.locked(func() {
		s.delivered++
		if s.working[name] = working; account == nil {
			delete(s.working, name)
		}
	})
}

func (s *sink) SetReadyReplicas(n int) { s.locked(func() { s.replicas = n }) }

func (s *sink) SetSynced() { s.locked(func() { s.atSync = s.summary() }) }

func (s *sink) SetStaleSince(since time.Time) { s.locked(func() { s.staleSince = since }) }

// summary is like "v1 acme[a b] stale".
func (s *sink) summary() string {
	words := []string{"nothing"}
	if s.bundle != nil {
		words[0] = s.bundle.Spec.Server.Version
	}
	for _, name := range slices.Sorted(maps.Keys(s.working)) {
		words = append(words, fmt.Sprint(name, s.working[name]))
	}
	if !s.staleSince.IsZero() {
		words = append(words, "stale")
	}
	return strings.Join(words, " ")
}

// await waits until what returns want.
func await[T comparable](t testing.TB, s *sink, what func() T, want T) {
	t.Helper()
	testenv.Eventually(t, func() (err error) {
		s.locked(func() {
			if got := what(); got != want {
				err = fmt.Errorf("got %v, want %v", got, want)
			}
		})
		return err
	})
}

func (s *sink) await(t testing.TB, summary string) {
	t.Helper()
	await(t, s, s.summary, summary)
}
