package upstream

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	redacted = "[redacted]"
	// Anything shorter would be found by chance in ordinary text.
	shortestSecret = 6
)

// Redact removes the upstream's address and every credential from text that it sent.
func (c *Client) Redact(text string, request *Request) string {
	body := []byte(text)
	for _, confidential := range c.credentials.all(request) {
		body = conceal(body, confidential)
	}
	// A bare name such as "orders" is more likely a word than an address.
	if strings.ContainsAny(c.URL.Host, ".:") {
		body = conceal(body, c.URL.Host)
	}
	return strings.ReplaceAll(string(body), "//"+c.URL.Host, "//"+redacted)
}

// all lists every credential that a request may have carried.
func (c *credentials) all(request *Request) []string {
	all := c.confidential(slices.Concat(c.headers, c.query), request.Account)
	if request.Caller != nil {
		all = append(all, request.Caller.Token.Reveal())
	}
	if c.oauth != nil {
		if current := c.oauth.current.Load(); current != nil {
			all = append(all, current.value.Reveal())
		}
	}
	return all
}

func (c *credentials) confidential(settings []setting, account string) (values []string) {
	for _, s := range settings {
		if s.confidential {
			// A value may bring its own scheme, as in "Bearer abc", and come back without.
			value := c.valueOf(s, account).Reveal()
			values = append(values, value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return slices.Compact(values)
}

// hideQuerySecrets guards every reply, since APIs repeat the query in their paging links.
func (c *credentials) hideQuerySecrets(body []byte, account string) []byte {
	for _, confidential := range c.confidential(c.query, account) {
		body = conceal(body, confidential)
	}
	return body
}

func isEscapable(r rune) bool { return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') }

// conceal finds a secret however a URL, JSON or XML has escaped it.
func conceal(text []byte, secret string) []byte {
	if len(secret) < shortestSecret {
		return text
	}
	// Letters and digits are never escaped, which rules nearly every text out at once.
	for plain := range strings.FieldsFuncSeq(secret, isEscapable) {
		if !bytes.Contains(text, []byte(plain)) {
			return text
		}
	}
	var pattern strings.Builder
	for _, r := range secret {
		if literal := regexp.QuoteMeta(string(r)); isEscapable(r) {
			encoded := strings.ReplaceAll(fmt.Sprintf(" % x", string(r)), " ", "%")
			fmt.Fprintf(&pattern, `(?i:\\*%s|\\+u%04x|%s|&#?\w+;|\+)`, literal, r, encoded)
		} else {
			pattern.WriteString(literal)
		}
	}
	return regexp.MustCompile(pattern.String()).ReplaceAllLiteral(text, []byte(redacted))
}
