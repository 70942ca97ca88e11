// Package wire holds the names and the header encoding of MCP's modern
// revisions, for Postern as a server and as a client.
package wire

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// Members of _meta.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
)

// Headers, spelled as net/http keys them.
const (
	HeaderVersion = "Mcp-Protocol-Version"
	HeaderMethod  = "Mcp-Method"
	HeaderName    = "Mcp-Name"
	HeaderSession = "Mcp-Session-Id"
)

// LogLevels are in rising order.
var LogLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

const wrapperStart, wrapperEnd = "=?base64?", "?="

// EncodeHeader wraps text that a header could not carry unchanged.
func EncodeHeader(text string) string {
	_, looksWrapped := unwrap(text)
	if looksWrapped || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return wrapperStart + base64.StdEncoding.EncodeToString([]byte(text)) + wrapperEnd
	}
	return text
}

func unwrap(header string) (string, bool) {
	inner, starts := strings.CutPrefix(header, wrapperStart)
	inner, ends := strings.CutSuffix(inner, wrapperEnd)
	return inner, starts && ends
}

// HeaderMatches reports whether a header's values mirror a value of the body. Null and absent have no header.
func HeaderMatches(values []string, value rawjson.Value) bool {
	if value.IsNothing() || len(values) != 1 {
		return value.IsNothing() && len(values) == 0
	}
	text := values[0]
	if inner, wrapped := unwrap(text); wrapped {
		decoded, err := base64.StdEncoding.Strict().DecodeString(inner)
		if err != nil {
			return false
		}
		text = string(decoded)
	}
	if text == string(value.Text()) {
		return true
	}
	inHeader, headerErr := strconv.ParseFloat(text, 64)
	inBody, bodyErr := strconv.ParseFloat(string(value), 64)
	return headerErr == nil && bodyErr == nil && inHeader == inBody
}
