package execute

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

// scope is what a step's programs see beyond the arguments and the caller.
type scope struct{ steps, item any }

func (r *run) varsIn(s scope) expr.Vars {
	vars := r.vars()
	vars.Steps, vars.Item = s.steps, s.item
	return vars
}

// value is nil if the source gives nothing. A request's programs get the arguments as their input.
func (r *run) value(ctx context.Context, source catalog.Source, s scope) (rawjson.Value, *Error) {
	switch {
	case source.Program != nil:
		vars := r.varsIn(s)
		output, err := r.evaluate(ctx, source.Program, vars.Args, vars)
		if output == nil {
			return nil, err
		}
		return expr.Encode(output), nil
	case source.Value != nil:
		return source.Value, nil
	}
	return r.args.Declared[source.Argument], nil
}

// outgoing is a request with room for a usual target, so that both take one allocation.
type outgoing struct {
	upstream.Request
	target [128]byte
}

func (r *run) newRequest(method string, to *catalog.Upstream) *upstream.Request {
	out := &outgoing{Request: upstream.Request{Method: method}}
	out.Target = append(out.target[:0], r.Upstreams[to.Index].BasePath()...)
	if !to.SetsHeader("Accept") {
		out.Headers = acceptJSON
	}
	return &out.Request
}

var acceptJSON = slices.Clip([]upstream.Header{{Name: "Accept", Value: "application/json, */*;q=0.8"}})

// build fills in a request's template.
func (r *run) build(ctx context.Context, template *catalog.Request, s scope) (*upstream.Request, *Error) {
	request := r.newRequest(template.Method, template.Upstream)
	if err := r.buildPath(ctx, request, template, s); err != nil {
		return nil, err
	}
	var members []catalog.Member
	var cookies []byte
	for i := range template.Parameters {
		parameter := &template.Parameters[i]
		value, err := r.value(ctx, parameter.Source, s)
		if err == nil && parameter.In != v1alpha1.InBody {
			err = checkNames(template, parameter, value)
		}
		switch {
		case err != nil:
			return nil, err
		case parameter.In == v1alpha1.InBody && value != nil:
			members = append(members, catalog.Member{Name: parameter.Name, Value: value})
		case value.IsNothing():
		case parameter.In == v1alpha1.InQuery:
			request.Target = appendQuery(request.Target, parameter, value)
		case parameter.In == v1alpha1.InCookie:
			cookies = appendPairs(cookies, "; ", parameter, value)
		default:
			if err := setHeader(request, parameter.Name, string(appendPlain(nil, parameter, value, appendVerbatim))); err != nil {
				return nil, err
			}
		}
	}
	if cookies != nil {
		request.Headers = append(request.Headers, upstream.Header{Name: "Cookie", Value: string(cookies)})
	}
	members, err := r.placeUndeclared(request, template, members)
	if err == nil && template.Body != nil {
		err = r.buildBody(ctx, request, template.Body, members, s)
	}
	return request, err
}

func (r *run) buildPath(ctx context.Context, request *upstream.Request, template *catalog.Request, s scope) *Error {
	for _, part := range template.Path {
		request.Target = append(request.Target, part.Literal...)
		if part.Parameter == nil {
			continue
		}
		value, err := r.value(ctx, part.Parameter.Source, s)
		if err != nil {
			return err
		}
		start := len(request.Target)
		if !value.IsNothing() {
			request.Target = appendInPath(request.Target, part.Parameter, value)
		}
		if len(request.Target) == start {
			return invalidf("%q goes into the path, so it cannot be missing or empty", part.Parameter.Name)
		}
		// The whole segment is checked, as two harmless values can add up to "..".
		if segment := request.Target[bytes.LastIndexByte(request.Target, '/'):]; bytes.IndexByte(segment, '.') >= 0 && catalog.HasDotSegment(string(segment)) {
			return invalidf("%q goes into the path, so it cannot be or contain a . or .. segment", part.Parameter.Name)
		}
	}
	return nil
}

func setHeader(request *upstream.Request, name, value string) *Error {
	if !httpguts.ValidHeaderFieldValue(value) {
		return invalidf("the value for header %s holds a line break or control character", name)
	}
	request.Headers = slices.DeleteFunc(slices.Clone(request.Headers), func(h upstream.Header) bool { return strings.EqualFold(h.Name, name) })
	request.Headers = append(request.Headers, upstream.Header{Name: name, Value: value})
	return nil
}

// placeUndeclared sends on what an open schema let through.
func (r *run) placeUndeclared(request *upstream.Request, template *catalog.Request, members []catalog.Member) ([]catalog.Member, *Error) {
	if template.UndeclaredIn == "" {
		return members, nil
	}
	for _, member := range r.args.Undeclared {
		if err := checkName(template, member.Name, nil); err != nil {
			return nil, err
		}
		if template.UndeclaredIn == v1alpha1.InBody {
			members = append(members, member)
		} else if !member.Value.IsNothing() {
			parameter := catalog.NewParameter(member.Name, v1alpha1.InQuery, "", nil)
			if member.Value.Is(rawjson.Object) {
				parameter.Style = "deepObject"
			}
			request.Target = appendQuery(request.Target, &parameter, member.Value)
		}
	}
	return members, nil
}

// checkNames keeps the members of an exploded object, whose names the caller
// picks, from posing as parameters that the spec sets.
func checkNames(template *catalog.Request, parameter *catalog.Parameter, value rawjson.Value) *Error {
	if !parameter.Explode || parameter.Style != "form" || parameter.Value != nil {
		return nil
	}
	for name := range value.Members() {
		if err := checkName(template, string(name), parameter); err != nil {
			return err
		}
	}
	return nil
}

// checkName ignores letter case and place, as some APIs do.
func checkName(template *catalog.Request, name string, from *catalog.Parameter) *Error {
	taken := isReserved(template.Upstream, name)
	for i := range template.Parameters {
		other := &template.Parameters[i]
		taken = taken || other != from && strings.EqualFold(other.Name, name) && (from == nil || other.Argument < 0)
	}
	if taken {
		return invalidf("%.100q is set by the tool itself, so a caller cannot set it", name)
	}
	return nil
}

// isReserved also knows _method, by which many frameworks turn a POST into a DELETE.
func isReserved(to *catalog.Upstream, name string) bool {
	return strings.EqualFold(name, "_method") || to.SetsQuery(name)
}
