// Package importer makes a whole gateway from an OpenAPI document that is named on
// the command line, for `postern import` to print and `postern serve --openapi` to run.
package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/openapi"
)

const (
	upstreamName = "api"
	// unknownHost stands in when nothing says where the API is. The name can never resolve.
	unknownHost = "set-the-upstream-url.invalid"
	// kubectl apply copies an object into an annotation of at most 256 KiB. Half of that leaves room to edit.
	toolSetBytes   = 128 << 10
	maxGatewayName = 40
)

var (
	notInLabel = regexp.MustCompile(`[^a-z0-9]+`)
	authScheme = regexp.MustCompile(`^(?i:bearer|basic|token|apikey)$`)
)

// Result is a gateway, and what became of the document.
type Result struct {
	Gateway *v1alpha1.MCPGateway
	// Secret holds the values of Options.Headers, and is nil without any.
	Secret *corev1.Secret
	API    *openapi.API
}

// Import reads the document and converts it.
func Import(ctx context.Context, options Options) (*Result, error) {
	source, err := options.source()
	if err != nil {
		return nil, err
	}
	headers, err := parseHeaders(options.Headers)
	if err != nil {
		return nil, err
	}
	documents, err := newReader(options.Document, options.Upstream, headers)
	if err != nil {
		return nil, err
	}
	upstream := v1alpha1.Upstream{Name: upstreamName, OpenAPI: source}
	for _, h := range headers {
		upstream.Headers = append(upstream.Headers, v1alpha1.NamedValue{Name: h.name})
	}
	api, err := openapi.Convert(ctx, documents.root, documents.read, &upstream)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", documents, err)
	}
	// The tools are written out, so there is nothing left to discover.
	upstream.OpenAPI, upstream.URL = nil, cmp.Or(options.Upstream, baseURL(api))

	r := &Result{API: api, Gateway: &v1alpha1.MCPGateway{
		TypeMeta:   typeMeta("MCPGateway"),
		ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(options.Name, gatewayName(api.Title)), Namespace: options.Namespace},
		Spec: v1alpha1.MCPGatewaySpec{
			Server:    v1alpha1.Server{ToolSearch: options.Search},
			RateLimit: v1alpha1.RateLimit{RequestsPerMinute: options.RequestsPerMinute},
			Upstreams: []v1alpha1.Upstream{upstream},
		},
	}}
	r.keepInSecret(headers)
	return r, r.dropWhatDoesNotCompile()
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
}

func baseURL(api *openapi.API) string {
	if base := api.BaseURL; base.Host != "" && (base.Scheme == "http" || base.Scheme == "https") {
		return base.String()
	}
	return (&url.URL{Scheme: "https", Host: unknownHost, Path: api.BaseURL.Path}).String()
}

// HasUpstream reports whether the document or the options say where the API is.
func (r *Result) HasUpstream() bool { return !strings.Contains(r.upstream().URL, unknownHost) }

func (r *Result) upstream() *v1alpha1.Upstream { return &r.Gateway.Spec.Upstreams[0] }

func gatewayName(title string) string {
	name := strings.TrimLeft(notInLabel.ReplaceAllString(strings.ToLower(openapi.PlainName(title)), "-"), "-0123456789")
	return cmp.Or(strings.TrimRight(name[:min(len(name), maxGatewayName)], "-"), "api")
}

// keepInSecret treats every header as a credential, since nothing tells which are not.
func (r *Result) keepInSecret(headers []header) {
	if len(headers) == 0 {
		return
	}
	r.Secret = &corev1.Secret{Data: map[string][]byte{}, ObjectMeta: metav1.ObjectMeta{
		Name:      r.Gateway.Name + "-credentials",
		Namespace: r.Gateway.Namespace,
		Labels:    map[string]string{v1alpha1.CredentialLabel: "true"},
	}}
	for i, h := range headers {
		key := notInLabel.ReplaceAllString(strings.ToLower(h.name), "-")
		if r.Secret.Data[key] != nil {
			key += "." + strconv.Itoa(i)
		}
		// Kept apart from its scheme, a token is also recognised and redacted when the API echoes it.
		value := h.value.Reveal()
		if scheme, token, found := strings.Cut(value, " "); found && authScheme.MatchString(scheme) {
			r.upstream().Headers[i].Prefix, value = scheme+" ", token
		}
		r.Secret.Data[key] = []byte(value)
		r.upstream().Headers[i].SecretKeyRef = &v1alpha1.SecretKeyRef{Name: r.Secret.Name, Key: key}
	}
}

// dropWhatDoesNotCompile skips such tools here, since one of them would fail its whole MCPToolSet.
func (r *Result) dropWhatDoesNotCompile() error {
	empty, errs := catalog.Compile(r.Gateway.Name, &r.Gateway.Spec)
	if len(errs) > 0 {
		flag := "--header"
		if strings.HasSuffix(errs[0].Field, ".url") {
			flag = "--upstream"
		}
		return fmt.Errorf("%s: %s", flag, errs[0].Detail)
	}
	_, skipped := empty.WithDiscovered(r.API.Tools)
	r.API.Skipped = append(r.API.Skipped, skipped...)
	r.API.Tools = slices.DeleteFunc(r.API.Tools, func(tool v1alpha1.Tool) bool {
		return slices.ContainsFunc(skipped, func(s v1alpha1.SkippedOperation) bool { return s.Name == tool.Name })
	})
	for i := range r.API.Tools {
		r.API.Tools[i].Upstream = "" // the only one
	}
	return nil
}

// ToolSets packs the tools, in order, into as few sets as kubectl apply takes with ease.
func (r *Result) ToolSets() ([]*v1alpha1.MCPToolSet, error) {
	var sets []*v1alpha1.MCPToolSet
	room := 0
	for _, tool := range r.API.Tools {
		written, err := json.Marshal(tool)
		if err != nil {
			return nil, err
		}
		if room -= len(written); room < 0 {
			room = toolSetBytes - len(written)
			sets = append(sets, &v1alpha1.MCPToolSet{
				TypeMeta:   typeMeta("MCPToolSet"),
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%03d", r.Gateway.Name, len(sets)+1), Namespace: r.Gateway.Namespace},
				Spec:       v1alpha1.MCPToolSetSpec{GatewayRef: v1alpha1.LocalRef{Name: r.Gateway.Name}},
			})
		}
		last := &sets[len(sets)-1].Spec
		last.Tools = append(last.Tools, tool)
	}
	return sets, nil
}

// Access returns an account, and an ApiKey by which the key of that hash opens the gateway.
func (r *Result) Access(hash v1alpha1.KeyHash) (*v1alpha1.Account, *v1alpha1.ApiKey) {
	meta := metav1.ObjectMeta{Name: "local", Namespace: r.Gateway.Namespace}
	return &v1alpha1.Account{ObjectMeta: meta}, &v1alpha1.ApiKey{ObjectMeta: meta, Spec: v1alpha1.ApiKeySpec{
		AccountRef: v1alpha1.LocalRef{Name: meta.Name},
		GatewayRef: v1alpha1.LocalRef{Name: r.Gateway.Name},
		KeyHash:    hash,
	}}
}
