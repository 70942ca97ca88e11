package openapi

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"strings"
)

var (
	patternToken = regexp.MustCompile(`(?s)\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}|\\[pP]\{[A-Z][a-z]?\}|\\.|\{\d+(,\d*)?\}|\(\?(<?[=!]|:|<\w+>)?|\[:[a-z]+:\]|.`)
	classEscape  = regexp.MustCompile(`^\\[dDsSwWpP]`)
	knownEscape  = regexp.MustCompile(`^\\([dDsSwWbBfnrtv^$\\.*+?()[\]{}|/]|[uxpP].+)$`)
	otherEscape  = regexp.MustCompile(`^\\[[:alnum:]]`)
	anchors      = map[string]string{`\A`: "^", `\z`: "$", `\Z`: "$"}
)

// portablePattern rewrites a pattern for JavaScript's Unicode mode, which JSON Schema
// 2020-12 means, or returns "" if it cannot. Documents hold patterns of the older, laxer
// mode and of their servers' own languages, and for one of those a client may refuse a whole list.
func portablePattern(pattern string) string {
	tokens := patternToken.FindAllString(pattern, -1)
	// The skeleton is the pattern without what Go lacks, so that Go can check its syntax.
	var out, skeleton strings.Builder
	inClass := false
	for i, token := range tokens {
		bare := ""
		switch {
		case anchors[token] != "" && !inClass:
			token = anchors[token]
		case knownEscape.MatchString(token), token == `\-` && inClass:
			if digits, ok := strings.CutPrefix(token, `\u`); ok {
				bare = `\x{` + digits + `}`
			}
		case otherEscape.MatchString(token), token == "(?" && !inClass, strings.HasPrefix(token, "[:"):
			return ""
		case len(token) > 1 && token[0] == '\\':
			token = token[1:] // it needs no escape, and Unicode mode allows none
		case inClass && token == "-" && (classEscape.MatchString(tokens[i-1]) || i+1 < len(tokens) && classEscape.MatchString(tokens[i+1])):
			token = `\-`
		case inClass:
			inClass = token != "]"
		case token == "[":
			inClass = true
		case token == "{" || token == "}" || token == "]":
			token = `\` + token
		case token[0] == '{':
			bare = "{1}"
		case strings.HasPrefix(token, "(?"):
			bare = "(?:"
		}
		out.WriteString(token)
		skeleton.WriteString(cmp.Or(bare, token))
	}
	if _, err := syntax.Parse(skeleton.String(), syntax.Perl); err != nil {
		return ""
	}
	return out.String()
}
