// Package auth finds out who is calling. Every authenticator yields the same Caller.
package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/upstream"
)

// Caller is an authenticated caller. It is shared between requests and never changes.
type Caller struct {
	upstream.Identity
	// Source is the authenticator that vouches for the caller.
	Source string
	Roles  []string
	// Principal is source, account and subject in one unambiguous string.
	Principal string
	// KeyName is the ApiKey, if the caller brought one.
	KeyName string
	// Quota names the allowance that the caller draws on.
	Quota string
	// RequestsPerMinute, if set, replaces the gateway's.
	RequestsPerMinute int
}

// The sources of callers. That of an OIDC caller is its issuer.
const (
	sourceKey       = "apikey"
	sourceDelegated = "delegated"
	SourceAnonymous = "anonymous"
)

// newCaller makes a caller who is limited per subject.
func newCaller(source, account, subject string, roles []string) *Caller {
	principal := source + ":" + strconv.Quote(account) + ":" + strconv.Quote(subject)
	return &Caller{
		Identity: upstream.Identity{Account: account, Subject: subject, RoleList: strings.Join(roles, ",")},
		Source:   source, Roles: roles, Principal: principal, Quota: limit.ForSubject(source, account, subject),
	}
}

// identify runs an identity program on what an API or a token says of a caller.
func identify(ctx context.Context, source string, program *expr.Program, facts any) (*Caller, error) {
	output, err := program.Run(ctx, facts, expr.Vars{})
	if err != nil {
		return nil, err
	}
	identity, ok := output.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s must give an object of account, subject and roles", program.Where)
	}
	account, subject := nameFrom(identity["account"]), nameFrom(identity["subject"])
	if account == "" || subject == "" {
		return nil, fmt.Errorf("%s gave no account or no subject: each must be a number or text of one line", program.Where)
	}
	roles, err := rolesFrom(identity["roles"])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program.Where, err)
	}
	return newCaller(source, account, subject, roles), nil
}

// nameFrom is empty unless the value reaches an upstream unchanged in a header.
func nameFrom(value any) string {
	var name string
	switch value := value.(type) {
	case string:
		name = value
	case json.Number, int, float64:
		name = string(expr.Encode(value))
	}
	if len(name) > 256 || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return ""
	}
	return name
}

func rolesFrom(value any) ([]string, error) {
	var items []any
	switch value := value.(type) {
	case nil:
	case string:
		items = []any{value}
	case []any:
		items = value
	default:
		return nil, errors.New("roles must be an array of names")
	}
	var roles []string
	for _, item := range items {
		// A comma would make two roles of one in X-Postern-Roles, and no spec can name such a role.
		if role := nameFrom(item); role != "" && !strings.Contains(role, ",") {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles), nil
}
