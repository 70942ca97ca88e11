package main

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
)

// user is a person in one organisation.
type user struct {
	login, tenant              string
	roles, permissions, rights string
}

// approver finds a manager's or an executive's role, in a JSON array or a comma-separated list.
var approver = regexp.MustCompile(`(^|[",])(admin|project_manager|executive|director|vp|c-level)([",]|$)`)

func (u user) mayApprove() bool {
	return approver.MatchString(u.roles + "," + u.permissions + "," + u.rights)
}

var errUnauthorized = refusal{http.StatusUnauthorized, "Invalid token."}

// authenticate accepts a user's own token, or the gateway's word for who calls.
func (a *api) authenticate(r *http.Request) (user, error) {
	if tenant := r.Header.Get("X-Postern-Account"); tenant != "" && a.gateway.In(r) {
		return user{login: r.Header.Get("X-Postern-Subject"), tenant: tenant, roles: r.Header.Get("X-Postern-Roles")}, nil
	}
	return a.tokenHolder(r)
}

// tokenHolder finds the token's user in the workspace that the instance header
// names, or else in their first.
func (a *api) tokenHolder(r *http.Request) (user, error) {
	digest := sha256.Sum256([]byte(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
	var u user
	err := a.db.QueryRowContext(r.Context(), `
		SELECT login, instance, roles, permissions, rights FROM tokens JOIN members USING (login)
		WHERE sha256 = ? AND ? IN ('', instance) ORDER BY instance`, digest[:], r.Header.Get("Instance"),
	).Scan(&u.login, &u.tenant, &u.roles, &u.permissions, &u.rights)
	if errors.Is(err, sql.ErrNoRows) {
		return u, errUnauthorized
	}
	return u, err
}

func (a *api) me(r *http.Request) (document, error) {
	u, err := a.tokenHolder(r)
	return document{
		"id":           u.login,
		"organization": u.tenant,
		"roles":        json.RawMessage(u.roles),
		"permissions":  json.RawMessage(u.permissions),
		"rights":       json.RawMessage(u.rights),
	}, err
}

// issueToken stands in for the product's own sign-in. No resource leads here.
func (a *api) issueToken(r *http.Request) (document, error) {
	if !a.gateway.In(r) {
		return nil, errUnauthorized
	}
	token := "flw_" + rand.Text()
	digest := sha256.Sum256([]byte(token))
	var login string
	err := a.db.QueryRowContext(r.Context(),
		`INSERT INTO tokens SELECT DISTINCT ?, login FROM members WHERE login = ? RETURNING login`,
		digest[:], r.PathValue("login")).Scan(&login)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errNotFound
	}
	return document{"login": login, "token": token}, err
}
