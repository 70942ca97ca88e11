package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/openapi"
	"github.com/postern-mcp/postern/internal/secret"
)

// Options are the command line's flags, as they were typed.
type Options struct {
	// Document is a file or an http or https URL.
	Document string
	// Upstream replaces the document's server URL, path and all.
	Upstream string
	// Headers are each "Name: value".
	Headers []string
	// Name of the gateway. Default: from the document's title.
	Name, Namespace   string
	Search            bool
	RequestsPerMinute int32

	// The rest are as in v1alpha1.OpenAPISource. Methods may also be "all".
	Methods, Tags, Include, Exclude []string
	Prefix                          string
	MaxNameLength                   int32
}

var toolPrefix = regexp.MustCompile(`^[A-Za-z0-9_-]{0,24}$`)

func (o *Options) source() (*v1alpha1.OpenAPISource, error) {
	switch {
	case o.Name != "" && (len(o.Name) > maxGatewayName || len(validation.IsDNS1035Label(o.Name)) > 0):
		return nil, fmt.Errorf("--name must be at most %d of a-z, 0-9 and -, and start with a letter", maxGatewayName)
	case o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0:
		return nil, errors.New("--namespace must be at most 63 of a-z, 0-9 and -")
	case o.RequestsPerMinute < 0:
		return nil, errors.New("--requests-per-minute must be at least 1")
	case !toolPrefix.MatchString(o.Prefix):
		return nil, errors.New("--prefix must be at most 24 of A-Z, a-z, 0-9, _ and -")
	case o.MaxNameLength != 0 && (o.MaxNameLength < 32 || o.MaxNameLength > 64):
		return nil, errors.New("--max-name-length must be from 32 to 64")
	}
	source := &v1alpha1.OpenAPISource{
		Tags:          trimmed(o.Tags),
		Prefix:        o.Prefix,
		MaxNameLength: o.MaxNameLength,
		Selection:     v1alpha1.Selection{Include: trimmed(o.Include), Exclude: trimmed(o.Exclude)},
	}
	for _, name := range trimmed(o.Methods) {
		switch method := v1alpha1.Method(strings.ToUpper(name)); {
		case method == "ALL":
			source.Methods = openapi.Methods()
		case slices.Contains(openapi.Methods(), method):
			source.Methods = append(source.Methods, method)
		default:
			return nil, fmt.Errorf("--methods: %q is not all, nor one of %v", name, openapi.Methods())
		}
	}
	return source, nil
}

// trimmed allows for a space after each comma of a list.
func trimmed(list []string) []string {
	var items []string
	for _, item := range list {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

type header struct {
	name  string
	value secret.Value
}

// parseHeaders never quotes what it refuses, which may be a bare token.
func parseHeaders(lines []string) ([]header, error) {
	var headers []header
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case !found || !httpguts.ValidHeaderFieldName(name):
			return nil, errors.New("--header must be written as 'Name: value'")
		case value == "" || strings.EqualFold(name, "Authorization") && authScheme.MatchString(value):
			return nil, errors.New("--header has a name but no value; is a variable unset?")
		case !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("--header %s holds a line break or a control character", name)
		}
		headers = append(headers, header{name, secret.New(value)})
	}
	return headers, nil
}
