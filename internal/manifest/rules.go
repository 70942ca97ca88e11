package manifest

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/config/crd"
)

const unknownField = "unknown field"

// rules are what a cluster holds an object of one kind to.
type rules struct {
	shape *schema.Structural
	// check fills in defaults, and returns what is wrong outside metadata.
	check func(fields map[string]any) field.ErrorList
}

// loadCRD takes the API server's steps, with the API server's code.
func loadCRD(kind string) *rules {
	var definition apiextensionsv1.CustomResourceDefinition
	text, err := crd.Files.ReadFile("bases/" + v1alpha1.GroupVersion.Group + "_" + strings.ToLower(kind) + "s.yaml")
	mustLoad(kind, err)
	mustLoad(kind, yaml.Unmarshal(text, &definition))
	var props apiextensions.JSONSchemaProps
	mustLoad(kind, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	shape, err := schema.NewStructural(&props)
	mustLoad(kind, err)
	values, _, err := validation.NewSchemaValidator(&props)
	mustLoad(kind, err)
	expressions := cel.NewValidator(shape, true, celconfig.PerCallLimit)

	return &rules{shape: shape, check: func(fields map[string]any) field.ErrorList {
		var errs field.ErrorList
		for _, path := range pruning.PruneWithOptions(fields, shape, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
			errs = append(errs, invalid(field.NewPath(path), unknownField+hintAt(shape, path))...)
		}
		defaulting.PruneNonNullableNullsWithoutDefaults(fields, shape)
		defaulting.Default(fields, shape)
		errs = append(errs, validation.ValidateCustomResource(nil, fields, values)...)
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, shape, fields)...)
		// Expressions assume the shape, and would only repeat its faults in other words.
		if len(errs) == 0 {
			errs, _ = expressions.Validate(context.Background(), nil, shape, fields, nil, celconfig.RuntimeCELCostBudget)
		}
		return errs
	}}
}

// mustLoad panics, since the CRDs are part of the program.
func mustLoad(kind string, err error) {
	if err != nil {
		panic(fmt.Sprintf("the embedded CRD of %s: %v", kind, err))
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// hintAt names the fields that could stand where the unknown one at path does.
func hintAt(shape *schema.Structural, path string) string {
	steps := strings.Split(listIndex.ReplaceAllString(path, ""), ".")
	for _, step := range steps[:len(steps)-1] {
		if shape = property(shape, step); shape == nil {
			return ""
		}
		if shape.Items != nil {
			shape = shape.Items
		}
	}
	return hint(steps[len(steps)-1], slices.Sorted(maps.Keys(shape.Properties)))
}

func hint(name string, known []string) string {
	if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
		return "; write " + known[i]
	}
	if len(known) == 0 {
		return ""
	}
	return "; the fields here are " + strings.Join(known, ", ")
}
