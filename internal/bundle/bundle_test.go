package bundle_test

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/test/testenv"
)

func parse[T any](text string) *T {
	var parsed T
	return testenv.Must(&parsed, yaml.UnmarshalStrict([]byte(text), &parsed))
}

func holding(data map[string]string) bundle.Lookup {
	return func(string) *corev1.Secret {
		found := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1alpha1.CredentialLabel: "true"}}, Data: map[string][]byte{}}
		for key, value := range data {
			found.Data[key] = []byte(value)
		}
		return found
	}
}

// sample is what testdata/format-1.json.gz holds. That file never changes.
func sample(t *testing.T) *bundle.Bundle {
	gateway := parse[v1alpha1.MCPGateway](`
metadata: {namespace: prod, name: shop}
spec:
  redis: {urlFrom: {secretKeyRef: {name: s, key: redis}}}
  upstreams:
    - name: api
      url: http://api
      headers: [{name: A, secretKeyRef: {name: s, key: binary}}, {name: B, accountCredential: own}]
  tools: [{name: order, input: {type: object, maxProperties: 9007199254740993}, request: {path: /orders}}]`)
	account := parse[v1alpha1.Account](`{metadata: {name: acme}, spec: {credentials: [{name: own, secretKeyRef: {name: s, key: own}}]}}`)
	set := parse[bundle.ToolSet](`{name: billing, tools: [{name: invoice, request: {path: /invoices}}]}`)
	b, errs := bundle.Resolve(gateway, []bundle.ToolSet{*set}, []*v1alpha1.Account{account},
		holding(map[string]string{"redis": "redis://:pw@redis", "binary": "\xff\xfe", "own": "acme's"}))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	b.URL, b.Revision = "https://shop.test/mcp", "r1"
	return b
}

func TestFormat1OpensWhole(t *testing.T) {
	revealed := cmp.Transformer("Reveal", secret.Value.Reveal)
	for name, encoded := range map[string][]byte{"stored": testenv.Must(os.ReadFile("testdata/format-1.json.gz")), "fresh": testenv.Must(bundle.Encode(sample(t)))} {
		if diff := cmp.Diff(sample(t), testenv.Must(bundle.Decode(encoded)), revealed); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEncodingAndRevisionDependOnContentAlone(t *testing.T) {
	stamped := func(salt, last string) *bundle.Bundle {
		b := sample(t)
		for i := range 50 {
			b.Secrets[v1alpha1.SecretKeyRef{Name: fmt.Sprint(i)}] = secret.New(last)
		}
		b.Stamp([]byte(salt))
		return b
	}
	if !bytes.Equal(testenv.Must(bundle.Encode(stamped("salt", "a"))), testenv.Must(bundle.Encode(stamped("salt", "a")))) {
		t.Error("equal bundles give different bytes")
	}
	if revisions := sets.New(stamped("salt", "a").Revision, stamped("salt", "b").Revision, stamped("other", "a").Revision); len(revisions) != 3 {
		t.Errorf("revisions: %v", revisions)
	}
}

func TestWhatCannotBeStoredOrReadSaysWhy(t *testing.T) {
	for plain, message := range map[string]string{`{"format":2,"spec":[]}`: "upgrade", `{}`: "no format", `{"format":1`: "unexpected EOF"} {
		var encoded bytes.Buffer
		compressor := gzip.NewWriter(&encoded)
		testenv.Must(compressor.Write([]byte(plain)))
		testenv.Must(0, compressor.Close())
		if _, err := bundle.Decode(encoded.Bytes()); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", plain, err, message)
		}
	}
	noise := make([]byte, 1<<20)
	rand.Read(noise)
	if _, err := bundle.Encode(&bundle.Bundle{RedisURL: secret.New(string(noise))}); !errors.Is(err, bundle.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestRead(t *testing.T) {
	lookup := holding(map[string]string{"echo": "token\n", "notepad": "\ufefftoken\r\n", "spaces": " to ken ", "blank": "\n"})
	for key, wanted := range map[string]string{"echo": "token", "notepad": "token", "spaces": " to ken ", "blank": `key "blank" of Secret "s" is empty`,
		"typo": `Secret "s" has no key "typo"; add it or correct the reference`} {
		value, err := lookup.Read(v1alpha1.SecretKeyRef{Name: "s", Key: key})
		if value.Reveal() != wanted && fmt.Sprint(err) != wanted {
			t.Errorf("%s: got %q, %v", key, value.Reveal(), err)
		}
	}
	unlabelled := bundle.Lookup(func(string) *corev1.Secret { return &corev1.Secret{StringData: map[string]string{"k": "private"}} })
	if value, err := unlabelled.Read(v1alpha1.SecretKeyRef{Name: "s", Key: "k"}); err == nil || !value.IsEmpty() {
		t.Error("an unlabelled Secret was read")
	}
}

// A reference that is added to the types and not to References would be neither checked nor delivered.
func TestReferencesMissesNoField(t *testing.T) {
	var spec v1alpha1.MCPGatewaySpec
	var planted []v1alpha1.SecretKeyRef
	randfill.NewWithSeed(1).NilChance(0).NumElements(2, 2).Funcs(func(ref *v1alpha1.SecretKeyRef, _ randfill.Continue) {
		ref.Name = fmt.Sprint(len(planted))
		planted = append(planted, *ref)
	}).Fill(&spec)
	found := sets.New[v1alpha1.SecretKeyRef]()
	for _, reference := range bundle.References(&spec) {
		found.Insert(reference.SecretKeyRef)
	}
	if len(planted) < 20 || !reflect.DeepEqual(found, sets.New(planted...)) {
		t.Errorf("found %d of %d references", len(found), len(planted))
	}
}
