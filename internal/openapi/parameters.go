package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
)

// inFormData is Swagger's location for a member of a form.
const inFormData = "formdata"

// argument is one value that a caller gives, and where it goes.
type argument struct {
	v1alpha1.Parameter
	name     string
	value    use
	required bool
	// wholeBody marks the argument that is the body, not a member of it.
	wholeBody bool
}

// parameter is a declared parameter, with the node that holds its schema.
type parameter struct {
	openapi3.Parameter
	source *node
}

// parameters returns an operation's own parameters, and those of its path that it does not replace.
func (c *converter) parameters(op *operation) ([]*parameter, error) {
	declared := slices.Concat(op.own.get("parameters").array(), op.item.get("parameters").array())
	if len(declared) > maxArguments {
		return nil, errTooManyArguments
	}
	var parameters []*parameter
	seen := map[slot]bool{}
	for _, n := range declared {
		p, err := c.parameter(n)
		if err != nil {
			return nil, err
		}
		at := slotOf(p.In, p.Name)
		if !seen[at] && !c.isGateways(p.In, p.Name) {
			parameters = append(parameters, p)
		}
		seen[at] = true
	}
	return parameters, nil
}

func (c *converter) parameter(n *node) (*parameter, error) {
	source, err := c.resolve(n)
	if err != nil {
		return nil, err
	}
	if p := c.decoded[source]; p != nil {
		return p, nil
	}
	p := &parameter{source: source}
	texts, flags := []string{"name", "in", "description", "style"}, []string{"required", "explode", "deprecated"}
	if err := source.decode(&p.Parameter, texts, flags); err != nil {
		return nil, fmt.Errorf("parameter %q: %w", source.get("name").text(), err)
	}
	p.In = strings.ToLower(p.In)
	if p.Name == "" && p.In != v1alpha1.InBody {
		return nil, errors.New("a parameter has no name")
	}
	c.decoded[source] = p
	return p, nil
}

// isGateways reports whether a parameter is the gateway's to send, and no caller's: a
// credential, or a header that frames the request. OpenAPI itself says to ignore Accept.
func (c *converter) isGateways(in, name string) bool {
	at := slotOf(in, name)
	switch in {
	case v1alpha1.InHeader:
		return c.keySlots[at] || c.upstream.SetsHeader(name) || catalog.IsOwnHeader(name) ||
			slices.Contains([]string{"accept", "authorization", "cookie"}, at.name)
	case v1alpha1.InQuery:
		return c.keySlots[at] || c.upstream.SetsQuery(name)
	case v1alpha1.InCookie:
		return c.keySlots[at]
	}
	return false
}

// parameterArguments returns the arguments outside the body: the path's first, in its order.
func (c *converter) parameterArguments(path string, parameters []*parameter) ([]argument, error) {
	var ordered []*parameter
	for _, variable := range pathVariable.FindAllStringSubmatch(path, maxArguments) {
		named := func(p *parameter) bool { return p.In == v1alpha1.InPath && p.Name == variable[1] }
		if slices.ContainsFunc(ordered, named) {
			continue
		}
		if at := slices.IndexFunc(parameters, named); at >= 0 {
			ordered = append(ordered, parameters[at])
		} else {
			ordered = append(ordered, &parameter{Parameter: *openapi3.NewPathParameter(variable[1]), source: literal(`{"type":"string"}`)})
		}
	}
	elsewhere := []string{v1alpha1.InQuery, v1alpha1.InHeader, v1alpha1.InCookie}
	for _, in := range elsewhere {
		for _, p := range parameters {
			if p.In == in {
				ordered = append(ordered, p)
			}
		}
	}
	for _, p := range parameters {
		if p.In != v1alpha1.InPath && p.In != v1alpha1.InBody && p.In != inFormData && !slices.Contains(elsewhere, p.In) {
			return nil, fmt.Errorf("parameter %q is in %q, which is not supported", p.Name, p.In)
		}
	}
	arguments := make([]argument, len(ordered))
	for i, p := range ordered {
		var err error
		if arguments[i], err = c.argumentFor(p); err != nil {
			return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
	}
	return arguments, nil
}

func (c *converter) argumentFor(p *parameter) (argument, error) {
	a := argument{Parameter: v1alpha1.Parameter{Name: p.Name, In: p.In}, required: p.Required || p.In == v1alpha1.InPath}
	// In Swagger, a parameter is its own schema.
	source := cmp.Or(p.source.get("schema"), p.source)
	mediaTypes := p.source.get("content").names()
	if len(mediaTypes) > 0 {
		source = p.source.get("content").get(mediaTypes[0]).get("schema")
	}
	value, err := c.schemas.expanded(source)
	if err != nil {
		return a, err
	}
	a.value = value.describedAs(p.Description)
	a.value.deprecated = value.deprecated || p.Deprecated

	switch {
	case len(mediaTypes) > 0 && catalog.IsJSON(mediaTypes[0]):
		a.Style = "json"
	case c.swagger && value.is("array"):
		a.Style, a.Explode = collectionStyle(p)
	case !c.swagger:
		a.Style, a.Explode = styleOf(p.In, p.Style, p.Explode)
	}
	return a, nil
}

// styleOf returns a style and explode without what the engine assumes anyway.
func styleOf(in, style string, explode *bool) (string, *bool) {
	if explode != nil && (*explode == catalog.NewParameter("", in, style, nil).Explode || style == openapi3.SerializationDeepObject) {
		explode = nil
	}
	if style == catalog.NewParameter("", in, "", nil).Style {
		style = ""
	}
	return style, explode
}

// collectionStyle translates Swagger's collectionFormat, whose default is commas.
func collectionStyle(p *parameter) (string, *bool) {
	format := p.source.get("collectionFormat").text()
	style := map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}[format]
	return styleOf(p.In, style, new(format == "multi"))
}
