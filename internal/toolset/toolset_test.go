package toolset_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/toolset"
	"github.com/postern-mcp/postern/test/testenv"
)

func newSet(name, gateway string, second int64, tools string) *v1alpha1.MCPToolSet {
	set := &v1alpha1.MCPToolSet{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.Unix(second, 0)}}
	set.Spec.GatewayRef.Name = gateway
	for tool := range strings.FieldsSeq(tools) {
		set.Spec.Tools = append(set.Spec.Tools, v1alpha1.Tool{Name: tool, Request: &v1alpha1.Request{Path: "/"}})
	}
	return set
}

// fold returns the tools that shop serves, and the sets that have faults.
func fold(t *testing.T, options toolset.Options, sets ...*v1alpha1.MCPToolSet) string {
	base, errs := catalog.Compile("shop", &v1alpha1.MCPGatewaySpec{Upstreams: []v1alpha1.Upstream{{Name: "api", URL: "http://api.test"}}})
	if errs != nil {
		t.Fatal(errs)
	}
	result := toolset.Fold(base, toolset.Of("shop", sets), options)
	var tools []string
	for _, tool := range result.Catalog.Tools {
		tools = append(tools, tool.Name)
	}
	return fmt.Sprint(tools, slices.Sorted(maps.Keys(result.Faults)))
}

func TestTheOlderSetWinsANameAndThenTheFirst(t *testing.T) {
	sets := []*v1alpha1.MCPToolSet{
		newSet("a", "shop", 2, "x a"), newSet("c", "shop", 1, "x c"), newSet("b", "shop", 1, "x b"), newSet("d", "shop", 3, "d"), newSet("e", "other", 0, "x e"),
	}
	testenv.Want(t, "at first", fold(t, toolset.Options{}, sets...), "[x b d] [a c]")
	last := []bundle.ToolSet{{Name: "a", Tools: newSet("a", "shop", 2, "x old").Spec.Tools}}
	testenv.Want(t, "with earlier tools", fold(t, toolset.Options{Last: last}, sets...), "[x b old d] [a c]")
}

func TestSetsShareTheRoomInTheSecret(t *testing.T) {
	sets := []*v1alpha1.MCPToolSet{newSet("a", "shop", 1, "a"), newSet("b", "shop", 2, "b"), newSet("c", "shop", 3, "c")}
	noise := make([]byte, 400<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, large := range sets[:2] {
		large.Spec.Tools[0].Description = base64.StdEncoding.EncodeToString(noise)
	}
	testenv.Want(t, "for a Secret", fold(t, toolset.Options{ForSecret: true}, sets...), "[a c] [b]")
	testenv.Want(t, "from files", fold(t, toolset.Options{}, sets...), "[a b c] []")
}
