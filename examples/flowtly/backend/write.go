package main

import (
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// payload holds the members that a write sets.
type payload map[string]json.RawMessage

var creationTypes = []string{"application/json", "application/ld+json"}

// create adds an item. One that needs an employee and names none is the caller's.
func (c call) create() (document, error) {
	members, err := c.payload(creationTypes...)
	if err != nil {
		return nil, err
	}
	if _, has := c.column("employee"); has && members["employee"] == nil {
		members["employee"] = json.RawMessage(`"/employees/me"`)
	}
	names, args, err := c.assignments(members)
	if err != nil {
		return nil, err
	}
	return c.write(`INSERT INTO `+c.table+` (`+strings.Join(names, ",")+`) VALUES (`+placeholders(names)+`)`, args...)
}

// duplicate adds a copy of an item, with the payload's members in place of its own.
func (c call) duplicate() (document, error) {
	changed, args, err := c.changes(creationTypes...)
	if err != nil {
		return nil, err
	}
	names, values := changed, placeholders(changed)
	for _, col := range c.columns {
		if col.name != "id" && !slices.Contains(changed, col.quoted()) {
			names, values = append(names, col.quoted()), values+","+col.quoted()
		}
	}
	return c.write(`INSERT INTO `+c.table+` (`+strings.Join(names, ",")+`) SELECT `+values+` FROM `+c.table+` WHERE id = ?`, args...)
}

func (c call) patch() (document, error) {
	names, args, err := c.changes("application/merge-patch+json")
	if err != nil {
		return nil, err
	}
	return c.write(`UPDATE `+c.table+` SET (`+strings.Join(names, ",")+`) = (`+placeholders(names)+`) WHERE id = ?`, args...)
}

// changes returns the columns that the payload sets, and their values followed by the item's id.
func (c call) changes(mediaTypes ...string) (names []string, args []any, err error) {
	id, err := c.find(c.table, c.PathValue("id"))
	if err != nil {
		return nil, nil, err
	}
	members, err := c.payload(mediaTypes...)
	if err != nil {
		return nil, nil, err
	}
	names, args, err = c.assignments(members)
	return names, append(args, id), err
}

func (c call) payload(mediaTypes ...string) (payload, error) {
	if sent, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type")); !slices.Contains(mediaTypes, sent) {
		return nil, refusal{http.StatusUnsupportedMediaType, "Send " + strings.Join(mediaTypes, " or ") + "."}
	}
	var members payload
	if json.NewDecoder(c.Body).Decode(&members) != nil || members == nil {
		return nil, refusal{http.StatusBadRequest, "The body is not a JSON object."}
	}
	if c.name == "holiday-requests" && members["status"] != nil && !c.mayApprove() {
		return nil, refusal{http.StatusForbidden, "Only a manager or an executive decides on leave."}
	}
	return members, nil
}

// assignments always include the tenant, so they are never empty.
func (c call) assignments(members payload) (names []string, args []any, err error) {
	names, args = []string{"tenant"}, []any{c.tenant}
	for name, member := range members {
		col, known := c.column(name)
		if !known || name == "id" {
			return nil, nil, invalid("%s: not a member that can be written.", name)
		}
		value, err := c.stored(col, member)
		if err != nil {
			return nil, nil, err
		}
		names, args = append(names, col.quoted()), append(args, value)
	}
	return names, args, nil
}

func placeholders(names []string) string { return strings.Repeat(",?", len(names))[1:] }

func (c call) write(statement string, args ...any) (document, error) {
	var id int64
	err := c.db.QueryRowContext(c.Context(), statement+` RETURNING id`, args...).Scan(&id)
	// The low byte of an extended result code is its class.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlite3.SQLITE_CONSTRAINT {
		return nil, invalid("%v", failure)
	}
	if err != nil {
		return nil, err
	}
	return c.load(id)
}
