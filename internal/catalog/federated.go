package catalog

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Lists are the entries that a federated MCP server lists, as it wrote them.
type Lists struct {
	Tools, Prompts, Resources, Templates []rawjson.Value
	// Capabilities is the server's own object of that name.
	Capabilities rawjson.Value
}

// Remote is a tool of a federated server.
type Remote struct {
	Upstream *Upstream
	// Name is the tool's name there.
	Name string
}

// Offer is what a federated server adds besides tools.
type Offer struct {
	Upstream                      *Upstream
	Gate                          Gate
	Capabilities                  rawjson.Value
	Prompts, Resources, Templates []Item
}

// Item is a federated prompt, resource or resource template.
type Item struct {
	// Key is the name, URI or template that callers use, and Original the upstream's.
	Key, Original string
	// Listing is its entry in a list.
	Listing rawjson.Value
	pattern *regexp.Regexp
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

// WithFederated adds what an MCP upstream lists, and names what it leaves out.
// A name that is taken stays with its holder, so no name depends on a later upstream.
func (c *Catalog) WithFederated(upstream *Upstream, lists Lists) (*Catalog, []v1alpha1.SkippedOperation) {
	m := &merger{compiler: c.extend(), source: upstream.Spec.MCP, holder: fmt.Sprintf("upstream %q", upstream.Name), prefix: upstream.Name + "_"}
	if m.source.Prefix != nil {
		m.prefix = *m.source.Prefix
	}
	offer := &Offer{Upstream: upstream, Gate: Gate{}.and(m.source.Roles), Capabilities: lists.Capabilities}
	for _, entry := range lists.Tools {
		m.addTool(entry, offer)
	}
	offer.Prompts = m.items(lists.Prompts, "name", m.prefix, promptClaim)
	offer.Resources = m.items(lists.Resources, "uri", "", uriClaim)
	offer.Templates = m.items(lists.Templates, "uriTemplate", "", uriClaim)
	for i := range offer.Templates {
		offer.Templates[i].pattern = templatePattern(offer.Templates[i].Key)
	}
	m.Offers = append(m.Offers, offer)
	catalog, _ := m.result()
	return catalog, m.skipped
}

func promptClaim(name string) string { return fmt.Sprintf("the prompt %q", name) }
func uriClaim(uri string) string     { return fmt.Sprintf("the URI %q", uri) }

type merger struct {
	*compiler
	source         *v1alpha1.MCPSource
	holder, prefix string
	skipped        []v1alpha1.SkippedOperation
}

// take claims what, unless the entry is filtered out, faulty or too late.
func (m *merger) take(name, what, fault string) bool {
	if !Selects(m.source.Selection, name) {
		return false
	}
	if fault == "" {
		if m.claim(field.NewPath(name), what, m.holder); len(m.errs) == 0 {
			return true
		}
		fault, m.errs = m.errs[0].Detail, nil
	}
	m.skipped = append(m.skipped, v1alpha1.SkippedOperation{Name: fmt.Sprintf("%.200s", name), Reason: fault})
	return false
}

func (m *merger) addTool(entry rawjson.Value, offer *Offer) {
	members := map[string]rawjson.Value{}
	for name, value := range entry.Members() {
		members[string(name)] = value
	}
	original, schema := string(members["name"].Text()), members["inputSchema"]
	name := m.prefix + original
	var fault string
	switch {
	case original == "" || !toolName.MatchString(name):
		fault = "with its prefix, the name is not 1 to 128 of A-Za-z0-9_.-"
	case string(schema.Get("type")) != `"object"`:
		fault = "its inputSchema is not of type object, for which clients refuse the whole list"
	}
	if !m.take(original, toolClaim(name), fault) {
		return
	}
	members["name"] = rawjson.Quote(name)
	tool := &Tool{
		Policy:      Policy{Name: name, Gate: offer.Gate, Write: string(members["annotations"].Get("readOnlyHint")) != "true"},
		Title:       string(members["title"].Text()),
		Description: string(members["description"].Text()),
		Remote:      &Remote{Upstream: offer.Upstream, Name: original},
		Headers:     headerArguments(schema, nil),
		listing:     listingOf(members),
	}
	if members["outputSchema"].Is(rawjson.Object) {
		tool.Output = newOutput(members["outputSchema"])
	}
	m.Tools = append(m.Tools, tool)
}

func (m *merger) items(entries []rawjson.Value, keyName, prefix string, claim func(string) string) []Item {
	var items []Item
	for _, entry := range entries {
		original := string(entry.Get(keyName).Text())
		item := Item{Key: prefix + original, Original: original}
		if original != "" && m.take(original, claim(item.Key), "") {
			item.Listing = rawjson.Replace(entry, keyName, rawjson.Quote(item.Key))
			items = append(items, item)
		}
	}
	return items
}

var templateExpression = regexp.MustCompile(`\{[^{}]*\}`)

// templatePattern matches the URIs that an RFC 6570 template may expand to.
func templatePattern(template string) *regexp.Regexp {
	expressions := templateExpression.FindAllString(template, -1)
	var pattern strings.Builder
	for i, literal := range templateExpression.Split(template, -1) {
		pattern.WriteString(regexp.QuoteMeta(strings.ToValidUTF8(literal, "")))
		switch {
		case i == len(expressions):
		case strings.ContainsAny(expressions[i], "+#/?&;*"):
			pattern.WriteString(".*")
		default:
			pattern.WriteString("[^/?#]*")
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$")
}

// Prompt finds a federated prompt.
func (v *View) Prompt(name string) (*Offer, Item) {
	return v.find(func(o *Offer) []Item { return o.Prompts }, func(item Item) bool { return item.Key == name })
}

// OfferOf finds the federated server that has a resource URI or template, or nil.
func (v *View) OfferOf(uri string) *Offer {
	offer, _ := v.find(func(o *Offer) []Item { return o.Resources }, func(item Item) bool { return item.Key == uri })
	if offer == nil && !HasDotSegment(uri) && !strings.ContainsFunc(uri, isDroppedByParsers) {
		offer, _ = v.find(func(o *Offer) []Item { return o.Templates }, func(item Item) bool { return item.Key == uri || item.pattern.MatchString(uri) })
		// A template must not lead to a resource that the filters left out.
		if offer != nil && offer.excludes(uri) {
			return nil
		}
	}
	return offer
}

// isDroppedByParsers knows what URL parsers strip or rewrite. None of it belongs in a URI.
func isDroppedByParsers(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\\' }

// excludes also knows the other spellings that a server may take for the same URI.
func (o *Offer) excludes(uri string) bool {
	bare := uri[:strings.IndexAny(uri+"?", "?#")]
	if decoded, err := url.PathUnescape(bare); err == nil {
		bare = decoded
	}
	bare = strings.TrimRight(strings.TrimSpace(bare), "/")
	return slices.ContainsFunc(o.Upstream.Spec.MCP.Exclude, func(pattern string) bool {
		return matches(pattern, uri) || matches(strings.ToLower(pattern), strings.ToLower(bare))
	})
}

func (v *View) find(list func(*Offer) []Item, match func(Item) bool) (*Offer, Item) {
	for _, offer := range v.Offers {
		if i := slices.IndexFunc(list(offer), match); i >= 0 {
			return offer, list(offer)[i]
		}
	}
	return nil, Item{}
}
