package openapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
)

// formMembers returns a form's schema with files in the engine's form, and how its members are written.
func (c *converter) formMembers(body *requestBody) (use, []v1alpha1.MemberEncoding, error) {
	encodings := map[string]v1alpha1.MemberEncoding{}
	value, err := c.withFiles(body, body.value, encodings)
	if err != nil {
		return use{}, nil, err
	}
	// The alternatives of a form are forms too.
	for i, alternative := range value.children {
		if alternative.keyword == "anyOf" {
			if value.children[i].use, err = c.withFiles(body, alternative.use, encodings); err != nil {
				return use{}, nil, err
			}
		}
	}
	var list []v1alpha1.MemberEncoding
	for _, encoding := range encodings {
		list = append(list, encoding)
	}
	slices.SortFunc(list, func(a, b v1alpha1.MemberEncoding) int { return strings.Compare(a.Name, b.Name) })
	return value, list, nil
}

// withFiles returns a copy of form in which files have fileSchema, and adds its members to encodings.
func (c *converter) withFiles(body *requestBody, form use, encodings map[string]v1alpha1.MemberEncoding) (use, error) {
	if err := c.schemas.expand(form.schema); err != nil {
		return use{}, err
	}
	if len(form.children) > maxArguments {
		return use{}, errTooManyArguments
	}
	form.schema = new(*form.schema)
	form.children = slices.Clone(form.children)
	for i, member := range form.children {
		if member.keyword != "properties" {
			continue
		}
		encoding, err := memberEncoding(body, member.key)
		if err == nil && isMultipart(body.mediaType) {
			form.children[i].use, encoding.File, err = c.asFile(member.use)
		}
		if err != nil {
			return use{}, fmt.Errorf("member %q of the body: %w", member.key, err)
		}
		if encoding != (v1alpha1.MemberEncoding{Name: member.key}) {
			encodings[member.key] = encoding
		}
	}
	return form, nil
}

func memberEncoding(body *requestBody, name string) (v1alpha1.MemberEncoding, error) {
	encoding := v1alpha1.MemberEncoding{Name: name}
	source := body.encoding.get(name)
	if source == nil {
		return encoding, nil
	}
	var declared openapi3.Encoding
	if err := source.decode(&declared, []string{"contentType", "style"}, []string{"explode"}); err != nil {
		return encoding, err
	}
	encoding.Style, encoding.Explode = styleOf(v1alpha1.InBody, declared.Style, declared.Explode)
	switch {
	case isForm(body.mediaType) && declared.Style == "" && catalog.IsJSON(declared.ContentType):
		encoding.Style = "json"
	// Of a list or a range of types, only the caller knows which one a part has.
	case isMultipart(body.mediaType) && !strings.ContainsAny(declared.ContentType, ",*"):
		encoding.ContentType = declared.ContentType
	}
	return encoding, nil
}

// asFile returns the schema that callers see for a file, or an array of files, and reports whether member is one.
func (c *converter) asFile(member use) (use, bool, error) {
	source, err := c.fileSchemaFor(member.schema)
	if source == "" || err != nil {
		return member, false, err
	}
	file, err := c.schemas.use(literal(source))
	return file.describedAs(member.description), true, err
}

func (c *converter) fileSchemaFor(s *schema) (string, error) {
	if err := c.schemas.expand(s); err != nil {
		return "", err
	}
	// An optional file is often written as anyOf a file and null.
	candidates := []*schema{s}
	for _, alternative := range s.under("anyOf") {
		candidates = append(candidates, alternative.schema)
	}
	for _, candidate := range candidates {
		if err := c.schemas.expand(candidate); err != nil {
			return "", err
		}
		if items := candidate.under("items"); len(items) > 0 && items[0].isBinary() {
			return `{"type": "array", "items": ` + fileSchema + `}`, nil
		}
		if candidate.isBinary() {
			return fileSchema, nil
		}
	}
	return "", nil
}

// swaggerForm makes a body of Swagger's formData parameters.
func (c *converter) swaggerForm(op *operation, parameters []*parameter) (*v1alpha1.Body, []argument, error) {
	body := &v1alpha1.Body{ContentType: mediaForm}
	if consumes := c.consumes(op); slices.ContainsFunc(consumes, isMultipart) && !slices.ContainsFunc(consumes, isForm) {
		body.ContentType = mediaMultipart
	}
	var members []argument
	for _, p := range parameters {
		member, err := c.argumentFor(p)
		encoding := v1alpha1.MemberEncoding{Name: p.Name, Style: member.Style, Explode: member.Explode}
		if err == nil {
			member.value, encoding.File, err = c.asFile(member.value)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
		if encoding.File {
			body.ContentType, encoding.Style, encoding.Explode = mediaMultipart, "", nil
		}
		if encoding != (v1alpha1.MemberEncoding{Name: p.Name}) {
			body.Encoding = append(body.Encoding, encoding)
		}
		member.Parameter = v1alpha1.Parameter{Name: p.Name, In: v1alpha1.InBody}
		members = append(members, member)
	}
	return body, members, nil
}
