package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// stored turns a member of a payload into its column's value.
func (c call) stored(col column, member json.RawMessage) (any, error) {
	var text string
	switch {
	case string(member) == "null":
		return nil, nil
	case col.kind == "JSON":
		return string(member), nil
	case json.Unmarshal(member, &text) == nil:
		return c.parsed(col, text)
	case col.kind == "TEXT":
		return nil, invalid("%s: not a string.", col.name)
	}
	return c.parsed(col, string(member))
}

// parsed turns the text of a filter or a member into its column's value.
func (c call) parsed(col column, text string) (any, error) {
	switch {
	case col.target != "":
		return c.reference(col, text)
	case col.kind == "CENTS":
		amount, ok := new(big.Rat).SetString(text)
		if !ok || !amount.Mul(amount, big.NewRat(100, 1)).IsInt() || !amount.Num().IsInt64() {
			return nil, invalid("%s: not an amount with at most two decimals.", col.name)
		}
		return amount.Num().Int64(), nil
	case col.kind == "INTEGER":
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, invalid("%s: not an integer.", col.name)
		}
		return number, nil
	case col.kind == "BOOLEAN":
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return nil, invalid("%s: not true or false.", col.name)
		}
		return truth, nil
	}
	return text, nil
}

func (c call) reference(col column, iri string) (int64, error) {
	prefix := "/" + collectionName(col.target) + "/"
	key, isIRI := strings.CutPrefix(strings.TrimPrefix(iri, "/api"), prefix)
	id, err := c.find(col.target, key)
	if !isIRI || errors.Is(err, errNotFound) {
		return 0, invalid("%s: no such item; expected an IRI such as %s1.", col.name, prefix)
	}
	return id, err
}

// find returns the id of one of the organisation's rows. The employee "me" is the caller.
func (c call) find(table, key string) (int64, error) {
	by := "id"
	if table == "employees" && key == "me" {
		by, key = "login", c.login
	}
	var id int64
	err := c.db.QueryRowContext(c.Context(), `SELECT id FROM `+table+` WHERE tenant = ? AND `+by+` = ?`, c.tenant, key).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, errNotFound
	}
	return id, err
}
