package prose_test

import (
	"testing"

	"github.com/postern-mcp/postern/internal/prose"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestShorten(t *testing.T) {
	for limit, want := range map[int]string{8: "éééé", 7: "éé…", 6: "é…"} {
		testenv.Want(t, "shortened", prose.Shorten("éééé", limit), want)
	}
}
