package main

import (
	"encoding/json"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 30
	maxPageSize     = 500
	// cursor is the filter by which a next link goes on. Unlike an offset, it
	// costs the same on every page.
	cursor = "id[gt]"
)

// comparisons are the filters: date[after]=…, or plain status=….
var comparisons = map[string]string{"": "=", "after]": ">=", "before]": "<=", "gt]": ">"}

func (c call) get() (document, error) {
	id, err := c.find(c.table, c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return c.load(id)
}

func (c call) load(id int64) (document, error) {
	var text []byte
	if err := c.db.QueryRowContext(c.Context(), `SELECT `+c.item()+` FROM `+c.table+` WHERE id = ?`, id).Scan(&text); err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(text, &members)
	item := document{}
	for name, value := range members {
		item[name] = value
	}
	return item, err
}

func (c call) list() (document, error) {
	from, args, err := c.filtered()
	if err != nil {
		return nil, err
	}
	size := min(c.positive("itemsPerPage", defaultPageSize), maxPageSize)
	members, lastID, more, err := c.page(from, args, size, (c.positive("page", 1)-1)*size)
	if err != nil {
		return nil, err
	}
	query := c.URL.Query()
	view := document{"@id": c.URL.RequestURI(), "@type": "hydra:PartialCollectionView"}
	page := document{"@id": "/" + c.name, "@type": "hydra:Collection", "hydra:member": members, "hydra:view": view}
	if !query.Has(cursor) {
		var total int
		err = c.db.QueryRowContext(c.Context(), `SELECT count(*)`+from, args...).Scan(&total)
		page["hydra:totalItems"] = total
	}
	if more {
		query.Del("page")
		query.Set(cursor, lastID)
		view["hydra:next"] = c.URL.Path + "?" + query.Encode()
	}
	return page, err
}

// filtered gives the FROM and WHERE clauses. Parameters that are no filter are
// ignored, as API Platform does.
func (c call) filtered() (string, []any, error) {
	from, args := ` FROM `+c.table+` WHERE tenant = ?`, []any{c.tenant}
	for parameter, values := range c.URL.Query() {
		name, suffix, _ := strings.Cut(parameter, "[")
		col, known := c.column(name)
		if !known || comparisons[suffix] == "" {
			continue
		}
		value, err := c.parsed(col, values[0])
		if err != nil {
			return "", nil, err
		}
		from += " AND " + col.quoted() + comparisons[suffix] + "?"
		args = append(args, value)
	}
	return from, args, nil
}

func (c call) page(from string, args []any, size, offset int) (members []json.RawMessage, lastID string, more bool, err error) {
	rows, err := c.db.QueryContext(c.Context(), `SELECT id, `+c.item()+from+` ORDER BY id LIMIT ? OFFSET ?`, append(args, size+1, offset)...)
	if err != nil {
		return nil, "", false, err
	}
	defer rows.Close()
	members = []json.RawMessage{}
	for rows.Next() {
		if len(members) == size {
			return members, lastID, true, nil
		}
		var item []byte
		if err := rows.Scan(&lastID, &item); err != nil {
			return nil, "", false, err
		}
		members = append(members, item)
	}
	return members, lastID, false, rows.Err()
}

func (c call) positive(parameter string, otherwise int) int {
	if number, err := strconv.ParseInt(c.URL.Query().Get(parameter), 10, 32); err == nil && number > 0 {
		return int(number)
	}
	return otherwise
}
