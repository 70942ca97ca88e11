package auth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/telemetry"
	"github.com/postern-mcp/postern/server/upstream"
	"github.com/postern-mcp/postern/test/testenv"
)

// delegating is the authenticator of a gateway whose API verifies tokens.
func delegating(t *testing.T, verify http.HandlerFunc) *Authenticator {
	api := httptest.NewServer(verify)
	t.Cleanup(api.Close)
	compiled, errs := catalog.Compile("shop", &v1alpha1.MCPGatewaySpec{
		Upstreams: []v1alpha1.Upstream{{Name: "api", URL: api.URL}},
		Auth:      v1alpha1.Auth{Delegated: &v1alpha1.DelegatedAuth{Request: v1alpha1.VerifyRequest{Path: "/me"}, Identity: v1alpha1.Expression{JQ: "."}}},
	})
	if errs != nil {
		t.Fatal(errs)
	}
	client := testenv.Must(upstream.New(compiled.Upstreams[0], &bundle.Bundle{}, telemetry.New(nil)))
	return New(Options{Catalog: compiled, Directory: NewDirectory(), Upstreams: []*upstream.Client{client}})
}

func TestAVerdictLastsThirtySeconds(t *testing.T) {
	var status atomic.Int32
	d, now := delegating(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, `{"account":7,"subject":"ada","roles":["a,admin","b"]}`)
	}).delegated, time.Now()
	d.now = func() time.Time { return now }
	for _, step := range []struct {
		after          time.Duration
		upstream, want int
	}{
		{0, 200, 200}, {29 * time.Second, 401, 200}, {time.Second, 401, 401}, {29 * time.Second, 200, 401},
		{time.Second, 500, 503}, {0, 200, 200},
	} {
		now = now.Add(step.after)
		status.Store(int32(step.upstream))
		caller, refusal := d.verify(t.Context(), "token", &Attempt{})
		switch {
		case refusal != nil && refusal.Status != step.want, refusal == nil && step.want != 200:
			t.Fatalf("%+v: got %+v", step, refusal)
		case refusal == nil && (caller.Account != "7" || caller.RoleList != "b"):
			t.Fatalf("got %+v", caller)
		}
	}
}
