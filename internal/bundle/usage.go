package bundle

import "time"

// UsagePath is where a server's admin port serves its Usage.
const UsagePath = "/usage"

// Usage is what one server has seen of its gateway's keys.
type Usage struct {
	// Since is when the server started. It knows of no use before that.
	Since time.Time `json:"since"`
	// Keys holds each ApiKey that has been used, by name.
	Keys map[string]KeyUsage `json:"keys"`
}

// KeyUsage is what one server has seen of one key.
type KeyUsage struct {
	LastUsed time.Time `json:"lastUsed"`
	// Used is how many requests this server granted in the last minute.
	Used int `json:"used"`
	// Limit is the key's limit over all servers, as of its last use.
	Limit int `json:"limit"`
}
