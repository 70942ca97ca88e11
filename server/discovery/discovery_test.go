package discovery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const (
	root   = "http://api.test/openapi.yaml"
	shared = "http://api.test/shared.yaml"
	head   = "openapi: 3.0.3\npaths:\n  /a: {get: {operationId: a}}\n"
	whole  = head + "  /b: {get: {operationId: b, parameters: [{$ref: '#/x-q'}]}}\nx-q: {name: q, in: query}\n"
)

// site serves files to a Watch that runs on the test's own clock.
type site struct {
	t         *testing.T
	mu        sync.Mutex
	files     map[string]string
	fetches   int
	published []Snapshot
}

func watch(t *testing.T, address string, files map[string]string) *site {
	s := &site{t: t, files: files}
	upstream := v1alpha1.Upstream{Name: "api", URL: "http://api.test", OpenAPI: &v1alpha1.OpenAPISource{URL: address}}
	go Watch(t.Context(), upstream, s.fetch, func(snapshot Snapshot) { s.published = append(s.published, snapshot) })
	return s
}

func (s *site) fetch(_ context.Context, url string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fetches++
	if content, ok := s.files[url]; ok {
		return []byte(content), nil
	}
	return nil, errors.New("it is down")
}

func (s *site) set(files map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = files
}

// after lets time pass, and wants exactly one snapshot in it.
func (s *site) after(wait time.Duration, tools, fault string) {
	s.t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	if len(s.published) != 1 {
		s.t.Fatalf("published %d snapshots, want 1: %v", len(s.published), s.published)
	}
	got, names := s.published[0], ""
	s.published = nil
	for _, tool := range got.Tools {
		names += tool.Name
	}
	if names != tools || (got.Err == nil) != (fault == "") || !strings.Contains(fmt.Sprint(got.Err), fault) {
		s.t.Errorf("got tools %q and error %v, want %q and %q", names, got.Err, tools, fault)
	}
}

func TestOnlyAChangeIsPublished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := watch(t, root, map[string]string{root: whole})
		s.after(time.Hour, "ab", "")
		if s.fetches != 13 {
			t.Errorf("fetched %d times in an hour, want every five minutes", s.fetches)
		}
		s.set(map[string]string{root: head})
		s.after(defaultRefresh, "a", "")
	})
}

func TestTheLastGoodToolsStay(t *testing.T) {
	for fault, files := range map[string]map[string]string{
		"it is down":              nil,
		"not an OpenAPI document": {root: `{"error": "busy"}`},
		"is truncated":            {root: `{"openapi": "3.0.3", "paths": {`},
		"may be truncated":        {root: whole[:strings.LastIndex(whole, "x-q")]},
		"has no operations":       {root: "openapi: 3.0.3\npaths: {}"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := watch(t, root, map[string]string{root: whole})
			s.after(0, "ab", "")
			s.set(files)
			s.after(time.Hour, "ab", fault)
			s.set(map[string]string{root: whole})
			s.after(lastRetry, "ab", "")
		})
	}
}

func TestAnAPIThatStartsLateIsFoundSoonAndNotFlooded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := watch(t, root, nil)
		s.after(time.Second, "", "it is down")
		s.set(map[string]string{root: whole})
		s.after(time.Second, "ab", "")

		s.set(nil)
		s.after(defaultRefresh+time.Minute, "ab", "it is down")
		if s.fetches > 15 {
			t.Errorf("fetched %d times", s.fetches)
		}
	})
}

func TestTheFilesThatADocumentRefersToAreWatchedToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const document = head + "  /b: {$ref: shared.yaml}"
		s := watch(t, root, map[string]string{root: document})
		s.after(0, "a", "")
		s.set(map[string]string{root: document, shared: "get: {operationId: b}"})
		s.after(time.Second, "ab", "")
		s.set(map[string]string{root: document, shared: "get: {operationId: c}"})
		s.after(defaultRefresh, "ac", "")
		s.set(map[string]string{root: document})
		s.after(defaultRefresh, "ac", "it is down")
	})
}

func TestAPathIsOnTheUpstreamsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch(t, "/openapi.yaml", map[string]string{root: whole, "/openapi.yaml": head}).after(0, "ab", "")
	})
}

func TestALocalFileIsNeverRead(t *testing.T) {
	for _, address := range []string{"file:///openapi.yaml", "file://localhost/openapi.yaml", "file:openapi.yaml"} {
		synctest.Test(t, func(t *testing.T) {
			s := watch(t, address, map[string]string{address: whole})
			s.after(time.Hour, "", "must be an http or https URL")
			if s.fetches > 0 {
				t.Errorf("%s was fetched", address)
			}
		})
	}
}
