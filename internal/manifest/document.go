package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// document is one resource in a file.
type document struct {
	origin
	namespace string
	// object is nil if the document is invalid.
	object Object
}

type identity struct{ kind, namespace, name string }

func (d *document) identity() identity { return identity{d.kind, d.namespace, d.name} }

// parse returns the documents of Postern's kinds and the Secrets in a file's
// text, with their problems. The error is for a file that cannot be read at all.
func parse(file string, text []byte, book ruleBook) ([]*document, Problems, error) {
	p := parser{file: file, book: book}
	if err := eachTree(text, p.visit); err != nil {
		return nil, nil, err
	}
	if p.fatal != nil {
		return nil, nil, p.fatal
	}
	p.problems.Sort()
	return p.documents, p.problems, nil
}

type parser struct {
	converter
	file      string
	book      ruleBook
	documents []*document
	problems  Problems
}

func (p *parser) visit(node *yaml.Node) {
	p.depth++
	defer func() { p.depth-- }()
	if !p.afford(node) {
		return
	}
	apiVersion, kindName := member(node, "apiVersion").Value, member(node, "kind").Value
	switch {
	case node.Kind == yaml.AliasNode:
		p.aliases++
		p.visit(node.Alias)
		p.aliases--
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			p.visit(item)
		}
	case strings.HasSuffix(kindName, "List"):
		p.visit(member(node, "items"))
	case concernsUs(apiVersion, kindName):
		metadata := member(node, "metadata")
		d := &document{
			origin:    origin{file: p.file, kind: kindName, name: member(metadata, "name").Value, outline: outlineOf(node, "", node.Line)},
			namespace: member(metadata, "namespace").Value,
		}
		p.documents = append(p.documents, d)
		p.problems = append(p.problems, d.faults(p.decode(d, node, apiVersion))...)
	}
}

// concernsUs is generous, so that a slip in apiVersion or kind is reported
// instead of making a resource vanish.
func concernsUs(apiVersion, kindName string) bool {
	if strings.Contains(strings.ToLower(apiVersion), "postern") {
		return true
	}
	_, known := kindLike(kindName)
	return known && !strings.Contains(apiVersion, "/")
}

// decode sets d.object, or says why not.
func (p *parser) decode(d *document, node *yaml.Node, apiVersion string) field.ErrorList {
	k, known := kindLike(d.kind)
	switch {
	case !known:
		return invalid(field.NewPath("kind"), "must be one of "+kindNames())
	case k.name != d.kind:
		// The document still stands for the object of that kind, whose last valid version is kept.
		d.kind = k.name
		return invalid(field.NewPath("kind"), "must be written "+k.name)
	case apiVersion != k.apiVersion:
		return invalid(field.NewPath("apiVersion"), "must be "+k.apiVersion)
	}

	rules := p.book.rulesFor(k)
	p.errs = nil
	fields, _ := p.value(node, rules.shape, nil).(map[string]any)
	if len(p.errs) > 0 || p.fatal != nil {
		return p.errs
	}
	// A cluster ignores the status of what is applied.
	delete(fields, "status")
	if errs := append(checkMetadata(fields), rules.check(fields)...); len(errs) > 0 {
		return errs
	}

	object := k.new()
	encoded, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(encoded, object)
	}
	if err != nil {
		return invalid(nil, err.Error())
	}
	d.object = object
	// kubectl apply keeps a copy of the object in an annotation.
	if len(encoded) > validation.TotalAnnotationSizeLimitB {
		p.problems = append(p.problems, d.fault("", fmt.Sprintf(
			"is %d KiB, more than `kubectl apply` takes without --server-side; move tools to MCPToolSets", len(encoded)>>10)).asWarning())
	}
	return nil
}

func invalid(path *field.Path, message string) field.ErrorList {
	return field.ErrorList{field.Invalid(path, field.OmitValueType{}, message)}
}

func checkMetadata(fields map[string]any) field.ErrorList {
	path := field.NewPath("metadata")
	if errs := append(checkTexts(fields, "metadata", "labels"), checkTexts(fields, "metadata", "annotations")...); len(errs) > 0 {
		return errs
	}
	for _, name := range []string{"name", "namespace"} {
		value, _, _ := unstructured.NestedFieldNoCopy(fields, "metadata", name)
		if _, isText := value.(string); value != nil && !isText {
			return invalid(path.Child(name), mustBeText)
		}
	}
	metadata, found, unknown, err := objectmeta.GetObjectMetaWithOptions(fields, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return invalid(path, err.Error())
	}
	if !found {
		return field.ErrorList{field.Required(path.Child("name"), "")}
	}
	errs := validation.ValidateObjectMeta(metadata, metadata.Namespace != "", validation.NameIsDNSSubdomain, path)
	for _, name := range unknown {
		errs = append(errs, invalid(field.NewPath(name), unknownField)...)
	}
	return errs
}

// checkTexts checks a map of strings that no CRD describes.
func checkTexts(fields map[string]any, names ...string) field.ErrorList {
	path := field.NewPath(names[0], names[1:]...)
	value, _, _ := unstructured.NestedFieldNoCopy(fields, names...)
	texts, isMap := value.(map[string]any)
	if value != nil && !isMap {
		return invalid(path, "must be a mapping")
	}
	var errs field.ErrorList
	for key, text := range texts {
		if _, ok := text.(string); !ok && text != nil {
			errs = append(errs, invalid(path.Key(key), mustBeText)...)
		}
	}
	return errs
}

func checkSecret(fields map[string]any) field.ErrorList {
	errs := append(checkTexts(fields, "data"), checkTexts(fields, "stringData")...)
	known := []string{"apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"}
	for name := range fields {
		if !slices.Contains(known, name) {
			errs = append(errs, invalid(field.NewPath(name), unknownField+hint(name, known))...)
		}
	}
	data, _ := fields["data"].(map[string]any)
	for key, value := range data {
		text, _ := value.(string)
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			errs = append(errs, invalid(field.NewPath("data").Key(key), "is not base64; plain text belongs under stringData")...)
		}
	}
	return errs
}
