package catalog

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxURILength = 8192

// Segments are a path's decoded, normalised segments.
type Segments []string

// Query is a URL's decoded parameters, in order.
type Query []Pair

// Pair is one parameter of a Query.
type Pair struct{ Name, Value string }

// parseURI reads a resource URI: a path and a query. It resolves . and ..
// itself and refuses whatever an upstream could read as another path.
func parseURI(uri string) (Segments, Query, error) {
	if len(uri) > maxURILength {
		return nil, nil, errors.New("it is longer than 8192 bytes")
	}
	if !strings.HasPrefix(uri, "/") || strings.HasPrefix(uri, "//") || strings.Contains(uri, "#") {
		return nil, nil, errors.New("it must be a path that starts with one /, with an optional query")
	}
	path, rawQuery, _ := strings.Cut(uri, "?")
	var segments Segments
	for escaped := range strings.SplitSeq(path, "/") {
		switch segment, err := url.PathUnescape(escaped); {
		case err != nil || !utf8.ValidString(segment) || strings.ContainsAny(segment, `/\%`) || strings.ContainsFunc(segment, unicode.IsControl):
			return nil, nil, errors.New(`a segment holds a control character, \, %, or an escaped /`)
		case segment == ".." && len(segments) > 0:
			segments = segments[:len(segments)-1]
		case segment == "" || segment == ".":
		case isDots(segment) || stem(segment) == "":
			return nil, nil, errors.New("it leads out of the root, or has a segment that an upstream might drop")
		default:
			segments = append(segments, segment)
		}
	}
	query, err := ParseQuery(rawQuery)
	return segments, query, err
}

// ParseQuery differs from net/url's in keeping the order, and ; as text.
func ParseQuery(raw string) (Query, error) {
	var query Query
	for pair := range strings.SplitSeq(raw, "&") {
		escapedName, escapedValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(escapedName)
		value, valueErr := url.QueryUnescape(escapedValue)
		if nameErr != nil || valueErr != nil {
			return nil, errors.New("the query has a % that starts no escape; write it as %25")
		}
		if name != "" {
			query = append(query, Pair{name, value})
		}
	}
	return query, nil
}

// Has reports whether the query sets that name.
func (q Query) Has(name string) bool {
	return slices.ContainsFunc(q, func(p Pair) bool { return p.Name == name })
}

// AppendEscaped appends text with all but unreserved characters percent-encoded,
// which is safe in every part of a URL.
func AppendEscaped(dst, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range text {
		if (c|0x20)-'a' < 26 || c-'0' < 10 || c == '-' || c == '.' || c == '_' || c == '~' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}

// AppendTo appends the escaped path.
func (s Segments) AppendTo(dst []byte) []byte {
	for _, segment := range s {
		dst = AppendEscaped(append(dst, '/'), []byte(segment))
	}
	return dst
}

func (s Segments) String() string { return "/" + strings.Join(s, "/") }

func (s Segments) startsWith(prefix Segments) bool {
	return len(s) >= len(prefix) && slices.Equal(s[:len(prefix)], prefix)
}

// mayReach is startsWith as a lenient upstream has it: in any letter case, and
// with a format such as .json or ;v=1 after a segment.
func (s Segments) mayReach(prefix Segments) bool {
	return len(s) >= len(prefix) && slices.EqualFunc(s[:len(prefix)], prefix, resembles)
}

func resembles(segment, declared string) bool {
	n, bare := len(declared), stem(segment)
	return strings.EqualFold(segment, declared) || len(bare) >= n && strings.EqualFold(bare[:n], declared) && (len(bare) == n || bare[n] == '.')
}

// stem is a segment as some servers read it: without ;parameters or space around it.
func stem(segment string) string {
	segment, _, _ = strings.Cut(segment, ";")
	return strings.TrimSpace(segment)
}

func isDots(segment string) bool { return stem(segment) == "." || stem(segment) == ".." }

// HasDotSegment reports whether an escaped path could climb, also at an upstream
// that decodes it before it splits it.
func HasDotSegment(path string) bool {
	if strings.Contains(path, "%") {
		if decoded, err := url.PathUnescape(path); err == nil {
			path = strings.ReplaceAll(decoded, `\`, "/")
		}
	}
	if !strings.Contains(path, ".") {
		return false
	}
	return slices.ContainsFunc(strings.Split(path, "/"), isDots)
}
