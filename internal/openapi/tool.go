package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/prose"
	"github.com/postern-mcp/postern/internal/rawjson"
)

var errTooManyArguments = fmt.Errorf("it has more than the limit of %d arguments", maxArguments)

// tool converts one operation.
func (c *converter) tool(op *operation) (v1alpha1.Tool, error) {
	tool := v1alpha1.Tool{Name: c.source.Prefix + op.name, Upstream: c.upstream.Name, Roles: c.source.Roles}
	tool.Title, tool.Description = describe(op)
	request, arguments, err := c.request(op)
	if err != nil {
		return tool, err
	}
	nameArguments(arguments)
	for _, override := range c.overridesOf(op) {
		if arguments, err = applyOverride(override, &tool, arguments); err != nil {
			return tool, err
		}
	}
	if err := placeArguments(request, arguments); err != nil {
		return tool, err
	}
	input, err := c.schemas.inputSchema(slices.DeleteFunc(arguments, func(a argument) bool { return a.Value != nil || a.JQ != "" }))
	tool.Request, tool.Input = request, &apiextensionsv1.JSON{Raw: input}
	return tool, err
}

// describe repeats the summary in the description, since clients show a title to people and not to the model.
func describe(op *operation) (title, description string) {
	text := func(name string) string {
		return strings.TrimSpace(cmp.Or(op.own.get(name), op.item.get(name)).text())
	}
	title, description = text("summary"), text("description")
	if !strings.HasPrefix(description, title) {
		description = strings.TrimSpace(title + "\n\n" + description)
	}
	description = cmp.Or(description, op.String())
	if op.own.get("deprecated").isTrue() {
		description = "Deprecated. " + description
	}
	return prose.Shorten(strings.Join(strings.Fields(title), " "), maxTitle), prose.Shorten(description, maxToolDescription)
}

// request returns an operation's request, and the arguments that are yet to be placed in it.
func (c *converter) request(op *operation) (*v1alpha1.Request, []argument, error) {
	if !canSend(op.method) {
		return nil, nil, fmt.Errorf("the method %s is not supported", op.method)
	}
	if !op.own.isObject() {
		return nil, nil, errors.New("the operation is empty")
	}
	prefix, err := c.pathPrefix(op, c.bases)
	if err != nil {
		return nil, nil, err
	}
	// To give one path several operations, documents add a fragment or a query to it.
	path, _, _ := strings.Cut(op.path, "#")
	path, query, _ := strings.Cut(path, "?")
	request := &v1alpha1.Request{Method: v1alpha1.Method(op.method), Path: prefix + "/" + strings.TrimPrefix(path, "/")}

	parameters, err := c.parameters(op)
	if err != nil {
		return nil, nil, err
	}
	arguments, err := c.parameterArguments(path, parameters)
	if err != nil {
		return nil, nil, err
	}
	if request.Parameters, err = c.fixedQuery(query, arguments); err != nil {
		return nil, nil, err
	}
	request.Parameters = append(request.Parameters, c.acceptParameters(op)...)
	body, members, err := c.body(op, parameters)
	if err != nil {
		return nil, nil, err
	}
	// OpenAPI says to ignore a body where HTTP gives it no meaning.
	if op.method == http.MethodGet || op.method == http.MethodHead {
		if slices.ContainsFunc(members, func(a argument) bool { return a.required }) {
			return nil, nil, fmt.Errorf("it needs a body, which a %s request cannot have", op.method)
		}
		return request, arguments, nil
	}
	request.Body = body
	return request, append(arguments, members...), nil
}

// fixedQuery returns the parameters that are written into a path and not declared.
func (c *converter) fixedQuery(query string, declared []argument) ([]v1alpha1.Parameter, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, fmt.Errorf("the query in its path: %w", err)
	}
	var fixed []v1alpha1.Parameter
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if c.isGateways(v1alpha1.InQuery, name) ||
			slices.ContainsFunc(declared, func(a argument) bool { return a.In == v1alpha1.InQuery && a.Name == name }) {
			continue
		}
		if slices.ContainsFunc(values[name], pathVariable.MatchString) {
			return nil, fmt.Errorf("the query in its path has a variable for %q, which is no query parameter", name)
		}
		value, _ := json.Marshal(values[name]) // only strings
		if len(values[name]) == 1 {
			value = rawjson.Quote(values.Get(name))
		}
		fixed = append(fixed, v1alpha1.Parameter{Name: name, Value: &apiextensionsv1.JSON{Raw: value}})
	}
	return fixed, nil
}

// placeArguments lists in the request those arguments that the engine would not place by itself.
func placeArguments(request *v1alpha1.Request, arguments []argument) error {
	rest := v1alpha1.InQuery
	if request.Body != nil || !catalog.IsSafe(string(request.Method)) && request.Method != http.MethodDelete {
		rest = v1alpha1.InBody
	}
	for _, a := range arguments {
		p := a.Parameter
		if a.name != p.Name && p.Value == nil && p.JQ == "" {
			p.Argument = a.name
		}
		switch {
		case a.wholeBody && p.Value != nil:
			request.Body.JQ = string(p.Value.Raw)
		case a.wholeBody:
			request.Body.Argument = a.name
		case p != v1alpha1.Parameter{Name: p.Name, In: p.In} || p.In != rest && p.In != v1alpha1.InPath:
			request.Parameters = append(request.Parameters, p)
		}
	}
	if len(request.Parameters) > maxParameters || request.Body != nil && len(request.Body.Encoding) > maxParameters {
		return fmt.Errorf("it has more than the limit of %d parameters", maxParameters)
	}
	return nil
}
