package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
)

// bodyArgument names the argument that holds a whole body.
const bodyArgument = "body"

// fileSchema is the engine's form of a file.
const fileSchema = `{"anyOf": [
	{"type": "string", "description": "The file's text."},
	{"type": "object", "additionalProperties": false, "description": "A file. Give either text or base64.", "properties": {
		"filename": {"type": "string"}, "contentType": {"type": "string"}, "text": {"type": "string"}, "base64": {"type": "string"}}}]}`

// requestBody is a body in the one media type that the tool sends.
type requestBody struct {
	mediaType   string
	description string
	// required is absent, true or false. Authors forget it far more often than they mean false.
	required *node
	value    use
	encoding *node
}

// body returns how an operation's body is sent, or nil, and the arguments that make it.
func (c *converter) body(op *operation, parameters []*parameter) (*v1alpha1.Body, []argument, error) {
	if form := slices.DeleteFunc(slices.Clone(parameters), func(p *parameter) bool { return p.In != inFormData }); len(form) > 0 {
		return c.swaggerForm(op, form)
	}
	declared, err := c.declaredBody(op, parameters)
	if declared == nil || err != nil {
		return nil, nil, err
	}
	body := &v1alpha1.Body{ContentType: declared.mediaType}
	switch {
	case isForm(declared.mediaType) || isMultipart(declared.mediaType):
		if declared.value, body.Encoding, err = c.formMembers(declared); err != nil {
			return nil, nil, err
		}
	case !catalog.IsJSON(declared.mediaType):
		if declared.value, err = c.opaqueBody(declared); err != nil {
			return nil, nil, err
		}
	}
	if !canSpread(declared) {
		return body, []argument{{
			Parameter: v1alpha1.Parameter{Name: bodyArgument, In: v1alpha1.InBody},
			value:     declared.value.describedAs(declared.description),
			required:  declared.required.isTrue(),
			wholeBody: true,
		}}, nil
	}
	var members []argument
	for _, member := range declared.value.under("properties") {
		_, required := slices.BinarySearch(declared.value.required, member.key)
		members = append(members, argument{Parameter: v1alpha1.Parameter{Name: member.key, In: v1alpha1.InBody}, value: member.use, required: required})
	}
	return body, members, nil
}

func (c *converter) declaredBody(op *operation, parameters []*parameter) (*requestBody, error) {
	// schemas maps each media type to its schema.
	schemas := map[string]*node{}
	source, err := c.resolve(op.own.get("requestBody"))
	if err != nil {
		return nil, err
	}
	for mediaType, content := range source.get("content").object() {
		schemas[mediaType] = content.get("schema")
	}
	if at := slices.IndexFunc(parameters, func(p *parameter) bool { return p.In == v1alpha1.InBody }); at >= 0 {
		source = parameters[at].source
		for _, mediaType := range c.consumes(op) {
			schemas[mediaType] = source.get("schema")
		}
	}
	if len(schemas) == 0 {
		return nil, nil
	}
	chosen := preferredMediaType(schemas)
	value, err := c.schemas.expanded(schemas[chosen])
	if err != nil {
		return nil, err
	}
	return &requestBody{
		mediaType:   concreteMediaType(chosen, value.isBinary()),
		description: source.get("description").text(),
		required:    source.get("required"),
		value:       value,
		encoding:    source.get("content").get(chosen).get("encoding"),
	}, nil
}

func (c *converter) consumes(op *operation) []string {
	if mediaTypes := cmp.Or(op.own.get("consumes"), c.content.get("consumes")).texts(); len(mediaTypes) > 0 {
		return mediaTypes
	}
	return []string{mediaJSON}
}

// canSpread reports whether a body's members can be arguments of their own and still
// say all that the body can. If not, one argument holds it.
func canSpread(body *requestBody) bool {
	value := body.value
	if len(value.children) == 0 || len(value.children) > maxArguments || len(value.types) > 0 && !value.is("object") {
		return false
	}
	members := map[string]bool{}
	for _, c := range value.children {
		if c.keyword != "properties" {
			return false
		}
		members[c.key] = true
	}
	// Clients refuse most rules at a schema's root, and there they would count the other arguments too.
	ruled := slices.ContainsFunc([]string{"minProperties", "maxProperties", "dependentRequired", "enum"}, func(word string) bool {
		return value.assertions[word] != nil
	})
	open := value.assertions["additionalProperties"] == true || value.first("discriminator") != nil ||
		slices.ContainsFunc(value.required, func(name string) bool { return !members[name] })
	allOrNothing := body.required.isFalse() && len(value.required) > 0
	return !ruled && !open && !allOrNothing
}

// opaqueBody returns the schema of a body that is sent as the caller gives it: text, or a file.
func (c *converter) opaqueBody(body *requestBody) (use, error) {
	if body.value.is("string") && !body.value.isBinary() {
		return body.value, nil
	}
	source := fileSchema
	if isText(body.mediaType) && !body.value.isBinary() {
		source = `{"type": "string"}`
	}
	value, err := c.schemas.expanded(literal(source))
	value.description = strings.TrimSpace(fmt.Sprintf("%s Sent as %s.", cmp.Or(body.description, body.value.description), body.mediaType))
	body.description = ""
	return value, err
}
