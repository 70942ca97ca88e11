package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
)

const (
	mediaJSON      = "application/json"
	mediaForm      = "application/x-www-form-urlencoded"
	mediaMultipart = "multipart/form-data"
)

// essence returns a media type in lower case and without its parameters.
func essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isForm(mediaType string) bool      { return essence(mediaType) == mediaForm }
func isMultipart(mediaType string) bool { return strings.HasPrefix(essence(mediaType), "multipart/") }

func isText(mediaType string) bool {
	name := essence(mediaType)
	return strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "xml") || strings.HasSuffix(name, "yaml")
}

// preferredMediaType picks the offered type that a model fills in most easily.
func preferredMediaType(offered map[string]*node) string {
	preferences := []func(string) bool{
		func(t string) bool { return essence(t) == mediaJSON },
		// Where several kinds of patch share one schema, it describes this one.
		func(t string) bool { return essence(t) == "application/merge-patch+json" },
		catalog.IsJSON,
		// Multipart can carry all that a form can, and files too.
		func(t string) bool { return essence(t) == mediaMultipart },
		isForm,
		func(t string) bool { return essence(t) == "*/*" },
		func(t string) bool { return essence(t) == "text/plain" },
		isText,
		func(string) bool { return true },
	}
	rank := func(mediaType string) int {
		return slices.IndexFunc(preferences, func(prefers func(string) bool) bool { return prefers(mediaType) })
	}
	return slices.MinFunc(slices.Sorted(maps.Keys(offered)), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// concreteMediaType turns a range such as */* into the type to send. For a file it
// keeps the range, and the engine then sends the file's own type.
func concreteMediaType(mediaType string, binary bool) string {
	switch name := essence(mediaType); {
	case !strings.Contains(name, "*"):
		return mediaType
	case name == "text/*":
		return "text/plain"
	case !binary && (name == "*/*" || name == "application/*" || catalog.IsJSON(name)):
		return mediaJSON
	}
	return mediaType
}
