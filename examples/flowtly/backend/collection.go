package main

import (
	"database/sql"
	"fmt"
	"strings"
)

// collection is a table as the API shows it.
type collection struct {
	name, table string
	columns     []column
	readOnly    bool
}

// column is a member of a collection's items.
type column struct {
	name string
	// kind is the declared type; schema.sql explains them.
	kind string
	// target is the table that a foreign key points to.
	target string
}

// loadCollections reads them from the schema, so that it is stated once.
func loadCollections(db *sql.DB) (map[string]*collection, error) {
	rows, err := db.Query(`
		SELECT t.name, c.name, c.type, coalesce(k."table", '')
		FROM sqlite_schema t JOIN pragma_table_info(t.name) c
		LEFT JOIN pragma_foreign_key_list(t.name) k ON k."from" = c.name
		WHERE t.type = 'table' AND c.name <> 'tenant' AND 'tenant' IN (SELECT name FROM pragma_table_info(t.name))
		ORDER BY t.name, c.cid`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	collections := map[string]*collection{}
	for rows.Next() {
		var table string
		var col column
		if err := rows.Scan(&table, &col.name, &col.kind, &col.target); err != nil {
			return nil, err
		}
		name := collectionName(table)
		if collections[name] == nil {
			collections[name] = &collection{name: name, table: table}
		}
		collections[name].columns = append(collections[name].columns, col)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	holidays := *collections["holiday-requests"]
	holidays.name, holidays.readOnly = "holidays", true
	collections[holidays.name] = &holidays
	return collections, nil
}

func collectionName(table string) string { return strings.ReplaceAll(table, "_", "-") }

func (c *collection) column(name string) (column, bool) {
	for _, col := range c.columns {
		if col.name == name {
			return col, true
		}
	}
	return column{}, false
}

// item is the SQL expression that gives a row as JSON-LD.
func (c *collection) item() string {
	members := []string{fmt.Sprintf(`'@id', '/%s/' || id`, c.name)}
	for _, col := range c.columns {
		members = append(members, fmt.Sprintf(`'%s', iif(%s IS NULL, NULL, %s)`, col.name, col.quoted(), col.rendered()))
	}
	return "json_object(" + strings.Join(members, ", ") + ")"
}

func (c column) quoted() string { return `"` + c.name + `"` }

func (c column) rendered() string {
	iri := fmt.Sprintf(`'/%s/' || %s`, collectionName(c.target), c.quoted())
	switch {
	case c.kind == "LINK":
		return `json_object('@id', ` + iri + `)`
	case c.target != "":
		return iri
	case c.kind == "CENTS":
		return `json(format('%.2f', ` + c.quoted() + ` / 100.0))`
	case c.kind == "BOOLEAN":
		return `json(iif(` + c.quoted() + `, 'true', 'false'))`
	case c.kind == "JSON":
		return `json(` + c.quoted() + `)`
	}
	return c.quoted()
}
