// Command reference prints docs/reference.md from the Go types, through the
// CRDs that were generated from them.
package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const preamble = `# Resource reference

Every field of the API group ` + "`postern.dev/v1alpha1`" + `. ` + "`kubectl explain`" + ` shows the same text.
` + "`make generate`" + ` writes this page from the types in api/v1alpha1.
`

type schema = apiextensionsv1.JSONSchemaProps

// opaque are described but not opened: Kubernetes documents them.
var opaque = []string{"conditions", "nodeAffinity", "tolerations", "from", "metricsFrom"}

// page gives each kind of object one table, under the first path that has it.
type page struct {
	io.Writer
	// headings maps an object's fields, as YAML, to the heading of its table.
	headings map[string]string
}

func main() {
	p := &page{os.Stdout, map[string]string{}}
	fmt.Fprint(p, preamble)
	for _, file := range os.Args[1:] {
		var crd apiextensionsv1.CustomResourceDefinition
		text, err := os.ReadFile(file)
		if err = cmp.Or(err, yaml.Unmarshal(text, &crd)); err != nil {
			fmt.Fprintln(os.Stderr, "reference:", err)
			os.Exit(1)
		}
		kind, root := crd.Spec.Names.Kind, crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		fmt.Fprintf(p, "\n## %s\n\n%s\n%s", kind, oneLine(root.Description), rules(root))
		p.table(kind+".spec", new(root.Properties["spec"]))
		p.table(kind+".status", new(root.Properties["status"]))
	}
}

func (p *page) table(path string, object *schema) {
	fmt.Fprintf(p, "\n### %s\n%s\n| Field | Type | Description |\n| --- | --- | --- |\n", path, rules(object))
	var nested []func()
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := new(object.Properties[name])
		item, kind := field, ""
		if field.Items != nil {
			item, kind = field.Items.Schema, "list of "
		}
		if len(item.Properties) == 0 || slices.Contains(opaque, name) {
			kind += typeName(item)
		} else {
			heading, isNew := p.heading(path+"."+name, item)
			kind += fmt.Sprintf("[object](#%s)", strings.ToLower(strings.ReplaceAll(heading, ".", "")))
			if isNew {
				nested = append(nested, func() { p.table(heading, item) })
			}
		}
		if slices.Contains(object.Required, name) {
			kind += ", required"
		}
		fmt.Fprintf(p, "| `%s` | %s | %s |\n", name, kind, oneLine(field.Description)+bounds(field))
	}
	for _, write := range nested {
		write()
	}
}

func (p *page) heading(path string, object *schema) (heading string, isNew bool) {
	// What was decoded encodes again.
	fields, _ := yaml.Marshal(object.Properties)
	if known, ok := p.headings[string(fields)]; ok {
		return known, false
	}
	p.headings[string(fields)] = path
	return path, true
}

func typeName(field *schema) string {
	switch {
	case len(field.Enum) > 0:
		var values []string
		for _, value := range field.Enum {
			values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
		}
		return strings.Join(values, ", ")
	case field.XIntOrString:
		return "quantity"
	case field.Format == "date-time":
		return "RFC 3339 time"
	case field.AdditionalProperties != nil:
		return "map of " + typeName(field.AdditionalProperties.Schema)
	default:
		return cmp.Or(field.Type, "JSON")
	}
}

func bounds(field *schema) string {
	if most := cmp.Or(field.MaxItems, field.MaxProperties); most != nil {
		return fmt.Sprintf(" At most %d.", *most)
	}
	if field.Maximum != nil {
		return fmt.Sprintf(" At most %.0f.", *field.Maximum)
	}
	return ""
}

func rules(object *schema) string {
	var list string
	for _, rule := range object.XValidations {
		list += "- Rule: " + rule.Message + ".\n"
	}
	if list == "" {
		return ""
	}
	return "\n" + list
}

var markdown = strings.NewReplacer("\n", " ", "|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`)

func oneLine(text string) string { return markdown.Replace(text) }
