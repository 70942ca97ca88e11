package search

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/postern-mcp/postern/test/testenv/seeded"
)

var shop = []Document{
	{Name: "listBlockedCustomers", Title: "List blocked customers"},
	{Name: "listCustomers", Title: "List customers", Description: "See https://docs.test/refunds/all for more."},
	{Name: "getCurrentCustomer", Title: "Get the current customer"},
	{Name: "orders_list", Title: "List orders", Description: "Orders that are open or shipped. Each has an invoice, an invoice date and an invoice total."},
	{Name: "orders_create", Title: "Create an order. Prices are fixed at this moment, and stock is held for a day.", Arguments: []string{"couponCode"}},
	{Name: "orders_delete", Title: "Delete an order"},
	{Name: "getInvoicePDF"},
	{Name: "rotateAPIKey", Path: "/credentials/{id}"},
	{Name: "update_config"},
	{Name: "stock", Description: "在庫を調べる"},
}

func TestTheBestMatchComesFirst(t *testing.T) {
	index := New(shop)
	for query, want := range map[string]string{
		"list customers":           "listCustomers",
		"who is blocking":          "listBlockedCustomers",
		"open an order":            "orders_create",
		"show the open orders":     "orders_list",
		"remove that ORDER":        "orders_delete",
		"my customer":              "getCurrentCustomer",
		"invoice":                  "getInvoicePDF",
		"api keys":                 "rotateAPIKey",
		"credentials":              "rotateAPIKey",
		"coupon":                   "orders_create",
		"change the configuration": "update_config",
		"在庫":                       "stock",
		"listBlockedCustomers":     "listBlockedCustomers",
	} {
		if found := index.Search(query, 1, nil); len(found) != 1 || shop[found[0]].Name != want {
			t.Errorf("%q finds %v, want %s", query, found, want)
		}
	}
}

func TestNothingMatches(t *testing.T) {
	for _, query := range []string{"", "the of", "zebra", "refunds", "?!"} {
		if found := New(shop).Search(query, 5, nil); len(found) > 0 {
			t.Errorf("%q finds %v", query, found)
		}
	}
	if found := New(nil).Search("orders", 5, nil); len(found) > 0 {
		t.Errorf("an empty index finds %v", found)
	}
}

func TestHiddenToolsTakeNoPlaceInTheResults(t *testing.T) {
	index := New(shop)
	queries := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"list", "orders_delete", "get customer order"}))
	rapid.Check(t, func(t *rapid.T) {
		query, limit := queries.Draw(t, "query"), rapid.IntRange(1, 5).Draw(t, "limit")
		hidden := rapid.SliceOfN(rapid.Bool(), len(shop), len(shop)).Draw(t, "hidden")
		want := slices.DeleteFunc(index.Search(query, len(shop), nil), func(doc int) bool { return hidden[doc] })
		got := index.Search(query, limit, func(doc int) bool { return !hidden[doc] })
		if want = want[:min(limit, len(want))]; !slices.Equal(got, want) {
			t.Error(cmp.Diff(want, got))
		}
	})
}
