package openapi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Credential is one way to sign in that a document describes.
type Credential struct {
	// Scheme is the document's name for it.
	Scheme string
	// Wants says what the API expects, for people.
	Wants string
}

// slot is a place in a request. Header names are in lower case.
type slot struct{ in, name string }

func slotOf(in, name string) slot {
	if in == v1alpha1.InHeader {
		name = strings.ToLower(name)
	}
	return slot{in, name}
}

// security returns the document's ways to sign in, and the slots that its keys go in.
func (d *document) security() ([]Credential, map[slot]bool, error) {
	keySlots := map[slot]bool{}
	components, err := d.resolve(d.content.get("components"))
	if err != nil {
		return nil, nil, err
	}
	declared, err := d.resolve(cmp.Or(components.get("securitySchemes"), d.content.get("securityDefinitions")))
	if err != nil {
		return nil, nil, err
	}
	var credentials []Credential
	for _, name := range declared.names() {
		var scheme openapi3.SecurityScheme
		n, err := d.resolve(declared.get(name))
		if err == nil {
			err = n.decode(&scheme, []string{"type", "scheme", "in", "name"}, nil)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("security scheme %q: %w", name, err)
		}
		if strings.EqualFold(scheme.Type, "apiKey") {
			keySlots[slotOf(strings.ToLower(scheme.In), scheme.Name)] = true
		}
		credentials = append(credentials, Credential{Scheme: name, Wants: wants(&scheme)})
	}
	return credentials, keySlots, nil
}

func wants(scheme *openapi3.SecurityScheme) string {
	switch kind := strings.ToLower(scheme.Type); {
	case kind == "apikey" && scheme.In == v1alpha1.InQuery:
		return "a key in the query parameter " + scheme.Name
	case kind == "apikey":
		return fmt.Sprintf("a key in the %s %s", scheme.In, scheme.Name)
	case kind == "basic" || strings.EqualFold(scheme.Scheme, "basic"):
		return "a user name and password, by basic authentication"
	case kind == "http":
		return fmt.Sprintf("a %s token in the header Authorization", strings.ToLower(scheme.Scheme))
	case kind == "mutualtls":
		return "a client certificate"
	}
	return "an OAuth2 token in the header Authorization"
}
