package catalog

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Request is the template of one upstream request.
type Request struct {
	Upstream *Upstream
	Method   string
	// Template is the path as the spec has it.
	Template string
	Path     []PathPart
	// Parameters are all but those of the path.
	Parameters []Parameter
	// Body is nil if the request has none.
	Body *Body
	// UndeclaredIn is where the arguments go that an open schema lets through; "" for nowhere.
	UndeclaredIn string
	// used marks the arguments that the spec mentions.
	used map[int]bool
}

// PathPart is escaped text, and the parameter that follows it if there is one.
type PathPart struct {
	Literal   string
	Parameter *Parameter
}

// Parameter places one value.
type Parameter struct {
	Source
	Name, In, Style string
	Explode         bool
}

const noArgument = -1

// Source is where a value comes from: a program, else a fixed value, else an argument.
type Source struct {
	Program *expr.Program
	Value   rawjson.Value
	// Argument is a place in Arguments.Declared, or negative.
	Argument int
}

// Encoding is how a body is written.
type Encoding uint8

// The encodings. Verbatim sends a string or a file as it is.
const (
	JSON Encoding = iota
	Form
	Multipart
	Verbatim
)

// Body is the template of a request's body.
type Body struct {
	ContentType string
	Encoding    Encoding
	// Whole is nil if the body is made of parameters.
	Whole   *Source
	Members map[string]v1alpha1.MemberEncoding
}

// IsJSON reports whether a Content-Type, with or without parameters, is a kind of JSON.
func IsJSON(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

func (c *compiler) compileRequest(spec *v1alpha1.Request, upstream *Upstream, in *Input, path *field.Path) *Request {
	r := &Request{Upstream: upstream, Method: cmp.Or(string(spec.Method), http.MethodGet), Template: spec.Path, used: map[int]bool{}}
	inPath := map[string]*Parameter{}
	for i, parameter := range spec.Parameters {
		compiled := c.compileParameter(r, parameter, in, path.Child("parameters").Index(i))
		if compiled.In != v1alpha1.InPath {
			r.Parameters = append(r.Parameters, compiled)
			continue
		}
		inPath[compiled.Name] = &compiled
		if !strings.Contains(spec.Path, "{"+compiled.Name+"}") {
			c.fail(path.Child("parameters").Index(i), "the path has no {%s}", compiled.Name)
		}
	}
	c.compilePath(r, spec.Path, inPath, in, path.Child("path"))
	if spec.Body != nil {
		r.Body = c.compileBody(r, spec.Body, in, path.Child("body"))
	}
	if r.Has(v1alpha1.InBody, "") {
		if r.Body = cmp.Or(r.Body, jsonBody); r.Body.Whole != nil {
			c.fail(path.Child("body"), "the body is given whole, so no parameter can be in it")
		}
	}
	if r.Body != nil && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		c.fail(path.Child("method"), "a %s request has no body", r.Method)
	}
	return r
}

var jsonBody = &Body{ContentType: "application/json"}

// NewParameter fills in OpenAPI's defaults for style and explode.
func NewParameter(name, in, style string, explode *bool) Parameter {
	if style == "" && (in == v1alpha1.InPath || in == v1alpha1.InHeader) {
		style = "simple"
	}
	style = cmp.Or(style, "form")
	return Parameter{Name: name, In: in, Style: style, Explode: explode == nil && style == "form" || explode != nil && *explode}
}

var stylesByPlace = map[string][]string{
	v1alpha1.InPath:   {"simple", "label", "matrix", "json", "spaceDelimited", "pipeDelimited", "tabDelimited"},
	v1alpha1.InQuery:  {"form", "deepObject", "json", "spaceDelimited", "pipeDelimited", "tabDelimited"},
	v1alpha1.InHeader: {"simple", "json", "spaceDelimited", "pipeDelimited", "tabDelimited"},
	v1alpha1.InCookie: {"form", "json"},
	v1alpha1.InBody:   {"form"},
}

func (c *compiler) compileParameter(r *Request, spec v1alpha1.Parameter, in *Input, path *field.Path) Parameter {
	parameter := NewParameter(spec.Name, cmp.Or(spec.In, v1alpha1.InQuery), spec.Style, spec.Explode)
	if styles := stylesByPlace[parameter.In]; !slices.Contains(styles, parameter.Style) {
		c.fail(path.Child("style"), "style %s does not go in a %s; %s", parameter.Style, parameter.In, choices(styles))
	}
	switch {
	case spec.Value != nil && spec.Argument+spec.JQ != "", spec.Argument != "" && spec.JQ != "":
		c.fail(path, "set at most one of argument, value and jq")
	case spec.Value != nil:
		parameter.Source = Source{Value: rawjson.Trim(spec.Value.Raw), Argument: noArgument}
	default:
		parameter.Source = c.compileSource(r, cmp.Or(spec.Argument, spec.Name), spec.JQ, in, path)
	}
	return parameter
}

func (c *compiler) compileSource(r *Request, argument, jq string, in *Input, path *field.Path) Source {
	if jq == "" {
		i := c.argument(in, argument, path)
		r.used[i] = true
		return Source{Argument: i}
	}
	program := c.program(jq, path)
	if program != nil && !in.open {
		for _, name := range program.Mentions("args") {
			r.used[c.argument(in, name, path.Child("jq"))] = true
		}
	}
	return Source{Program: program, Argument: noArgument}
}

var pathVariable = regexp.MustCompile(`\{([^{}/]+)\}`)

func (c *compiler) compilePath(r *Request, template string, inPath map[string]*Parameter, in *Input, path *field.Path) {
	switch literals := pathVariable.ReplaceAllString(template, "x"); {
	case strings.ContainsAny(literals, "?#"):
		c.fail(path, "the path may have no query or fragment; use parameters")
	case strings.ContainsAny(literals, "{}"):
		c.fail(path, "the path has a brace that is not part of a {name}")
	case HasDotSegment(literals) || !strings.HasPrefix(literals, "/"):
		c.fail(path, "the path must start with / and have no . or .. segment")
	}
	variables := pathVariable.FindAllStringSubmatch(template, -1)
	for i, literal := range pathVariable.Split(template, -1) {
		part := PathPart{Literal: escapeLiteral(literal)}
		if i < len(variables) {
			name := variables[i][1]
			if part.Parameter = inPath[name]; part.Parameter == nil {
				part.Parameter = new(c.compileParameter(r, v1alpha1.Parameter{Name: name, In: v1alpha1.InPath}, in, path))
			}
		}
		r.Path = append(r.Path, part)
	}
}

// escapeLiteral keeps the escapes that the author wrote, and adds the missing ones.
func escapeLiteral(literal string) string {
	decoded, err := url.PathUnescape(literal)
	if err != nil {
		decoded = literal
	}
	return (&url.URL{Path: decoded, RawPath: literal}).EscapedPath()
}

func (c *compiler) compileBody(r *Request, spec *v1alpha1.Body, in *Input, path *field.Path) *Body {
	body := &Body{ContentType: cmp.Or(spec.ContentType, jsonBody.ContentType), Members: map[string]v1alpha1.MemberEncoding{}}
	switch mediaType, _, err := mime.ParseMediaType(body.ContentType); {
	case err != nil || !strings.Contains(mediaType, "/") || strings.ContainsAny(body.ContentType, "\r\n"):
		c.fail(path.Child("contentType"), "%q is not a media type", body.ContentType)
	case IsJSON(mediaType):
	case mediaType == "application/x-www-form-urlencoded":
		body.Encoding = Form
	case strings.HasPrefix(mediaType, "multipart/"):
		body.Encoding, body.ContentType = Multipart, mediaType
	default:
		body.Encoding = Verbatim
	}
	if spec.Argument != "" || spec.JQ != "" {
		body.Whole = new(c.compileSource(r, spec.Argument, spec.JQ, in, path))
	} else if body.Encoding == Verbatim {
		c.fail(path, "a body of type %s needs argument or jq", body.ContentType)
	}
	for _, member := range spec.Encoding {
		body.Members[member.Name] = member
	}
	return body
}

// placeOtherArguments sends on the arguments that the spec does not mention.
func (r *Request) placeOtherArguments(in *Input) {
	place := v1alpha1.InBody
	switch {
	case r.Body != nil && r.Body.Whole != nil && r.Body.Whole.Program != nil:
		return
	case r.Body != nil && r.Body.Whole != nil, r.Body == nil && (IsSafe(r.Method) || r.Method == http.MethodDelete):
		place = v1alpha1.InQuery
	}
	for i, property := range in.Properties {
		// An argument never stands beside a parameter of its name, which it could override.
		if !r.used[i] && !r.Has(place, property.Name) {
			parameter := NewParameter(property.Name, place, "", nil)
			parameter.Argument = i
			r.Parameters = append(r.Parameters, parameter)
		}
	}
	if in.open {
		r.UndeclaredIn = place
	}
	if place == v1alpha1.InBody && (in.open || r.Has(place, "")) {
		r.Body = cmp.Or(r.Body, jsonBody)
	}
}

// Has reports whether a parameter of that name, or with "" of any name, goes to that place.
func (r *Request) Has(place, name string) bool {
	return slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return p.In == place && (name == "" || p.Name == name) })
}

// checkParameters keeps callers' values out of what identifies the gateway and the caller.
func (c *compiler) checkParameters(r *Request, path *field.Path) {
	path = path.Child("parameters")
	for _, parameter := range r.Parameters {
		name := parameter.Name
		switch parameter.In {
		case v1alpha1.InHeader:
			c.checkHeaderName(name, path)
			if strings.EqualFold(name, "Authorization") || r.Upstream.SetsHeader(name) && parameter.Value == nil {
				c.fail(path, "header %s belongs to the upstream's own settings, so it cannot be a parameter", name)
			}
		case v1alpha1.InQuery:
			if r.Upstream.SetsQuery(name) {
				c.fail(path, "query parameter %s is set by upstream %q, so it cannot be a parameter", name, r.Upstream.Name)
			}
		}
	}
}
