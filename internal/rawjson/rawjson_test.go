package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFilter(t *testing.T) {
	for _, c := range []struct{ fields, omit, in, want string }{
		{"id", "", `{"id":9007199254740993,"x":1}`, `{"id":9007199254740993}`},
		{"a.b", "", ` [ {"a": [{"b":1.10,"c":2}, "private", null]} ] `, `[{"a":[{"b":1.10},null]}]`},
		{"a.b", "", `{"a":"private"}`, `{}`},
		{"a.b a", "", `{"a":{"c":1}}`, `{"a":{"c":1}}`},
		{"a a.b", "", `{"a":{"c":1}}`, `{"a":{"c":1}}`},
		{`@odata\.count`, "", `{"@odata.count":2,"@odata":{"count":3}}`, `{"@odata.count":2}`},
		{"", "url", `{"a":[{"\u0075rl":"x","b":{"url":1}}],"url":2}`, `{"a":[{"b":{}}]}`},
		{"", "user.ssn", `{"a":[{"user":[{"ssn":1,"n":2}],"ssn":3}],"user.ssn":4}`, `{"a":[{"user":[{"n":2}],"ssn":3}]}`},
		{"a", "url", `{"a":{"url":1,"n":"["},"b":2}`, `{"a":{"n":"["}}`},
	} {
		filter, err := NewFilter(strings.Fields(c.fields), strings.Fields(c.omit))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := filter.Append(nil, []byte(c.in)); err != nil || string(got) != c.want {
			t.Errorf("fields %q, omit %q of %s = %s, %v; want %s", c.fields, c.omit, c.in, got, err, c.want)
		}
	}
}

func TestFilterRefuses(t *testing.T) {
	filter, _ := NewFilter([]string{"id"}, nil)
	for in, want := range map[string]error{
		`"private"`: errNoFields, `<html>`: ErrSyntax, `{"id":1`: ErrSyntax, `{"id":1}{}`: ErrSyntax, ``: ErrSyntax,
		strings.Repeat("[", 1e6): errTooDeep,
	} {
		if _, err := filter.Append(nil, []byte(in)); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", in, err, want)
		}
	}
	for _, path := range []string{"a..b", "items[].id", "*.id", "a, b"} {
		if _, err := NewFilter([]string{path}, nil); err == nil {
			t.Errorf("path %q was accepted", path)
		}
	}
}

func TestParse(t *testing.T) {
	if v, err := Parse([]byte("\ufeff {\"a\":1}\r\n")); err != nil || string(v) != `{"a":1}` {
		t.Errorf("got %s, %v", v, err)
	}
	for in, want := range map[string]string{
		`{"a":{"b":1,"b":2}}`: "duplicate", "\"\xff\"": "UTF-8", `{"a":}`: "at byte 5", `{} {}`: "not valid JSON",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "nested", strings.Repeat("[", 1e6): "nested",
	} {
		if _, err := Parse([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", in, err, want)
		}
	}
}

// narrow is the filter's rule on a tree: fields a.b and c, omit x.
func narrow(value any, allow allowed) (any, bool) {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, member := range value {
			below, allowed := allow[name]
			if member, ok := narrow(member, below); ok && name != "x" && (allowed || allow == nil) {
				kept[name] = member
			}
		}
		return kept, true
	case []any:
		kept := []any{}
		for _, item := range value {
			if item, ok := narrow(item, allow); ok {
				kept = append(kept, item)
			}
		}
		return kept, true
	}
	return value, value == nil || allow == nil
}

func checkAgainstTree(t *testing.T, data []byte) {
	checkErr := Check(data)
	if !errors.Is(checkErr, errTooDeep) && (checkErr == nil) != json.Valid(data) {
		t.Fatalf("Check(%q) = %v", data, checkErr)
	}
	var text string
	if quoted := AppendQuoted(nil, data); json.Unmarshal(quoted, &text) != nil || !utf8.Valid(quoted) || text != strings.ToValidUTF8(string(data), "\uFFFD") {
		t.Fatalf("AppendQuoted(%q) = %s", data, quoted)
	}
	filter, _ := NewFilter([]string{"a.b", "c"}, []string{"x"})
	out, err := filter.Append(nil, data)
	if checkErr != nil && err == nil {
		t.Fatalf("the filter took %q", data)
	}
	if _, strictErr := Parse(data); strictErr != nil || checkErr != nil {
		return // trees cannot hold repeated names
	}
	tree, _ := Value(data).Decode()
	want, ok := narrow(tree, allowed{"a": {"b": nil}, "c": nil})
	if got, _ := Value(out).Decode(); ok != (err == nil) || ok && !reflect.DeepEqual(got, want) {
		t.Fatalf("filtering %s gave %s, %v; want %v", data, out, err, want)
	}
}

func randomJSON(r *rand.Rand, depth int) string {
	var parts []string
	switch kind := r.IntN(4); {
	case depth > 0 && kind < 2:
		for _, i := range r.Perm(5)[:r.IntN(6)] {
			parts = append(parts, []string{`"a"`, `"\u0062"`, `"c"`, `"x"`, `"d"`}[i]+" : "+randomJSON(r, depth-1))
		}
		return "{" + strings.Join(parts, ",\n") + "}"
	case depth > 0 && kind == 2:
		for range r.IntN(4) {
			parts = append(parts, randomJSON(r, depth-1))
		}
		return "[ " + strings.Join(parts, ",") + "]"
	}
	return []string{`null`, `true`, `-0.10e+2`, `12345678901234567890`, `"é\"\\["`}[r.IntN(5)]
}

func TestAgreesWithTrees(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := []byte(randomJSON(r, 4))
		checkAgainstTree(t, data)
		data[r.IntN(len(data))] = byte(r.IntN(256))
		checkAgainstTree(t, data)
	}
}

// allowed is an allow-list as a plain tree. Nil allows everything.
type allowed map[string]allowed

func TestStringsEndWhereEncodingJSONEndsThem(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pieces := []string{`\"`, `\"`, `\\`, `\n`, `\u00e9`, "a", "abc", "é", "\x7f", " ", "\xa2\xdc"}
	faults := []string{"", "", `"`, `\`, `\x`, `\u12`, "\n", "\x1f"}
	for range 200_000 {
		data := []byte(`["`)
		for count, fault := r.IntN(16), r.IntN(16); count > 0; count-- {
			if data = append(data, pieces[r.IntN(len(pieces))]...); count == fault {
				data = append(data, faults[r.IntN(len(faults))]...)
			}
		}
		data = append(data, `",1234567890]`[r.IntN(8)/7:]...)
		if r.IntN(2) == 0 {
			data = bytes.TrimSuffix(data[1:], []byte(",1234567890]"))
		}
		if err := Check(data); (err == nil) != json.Valid(data) {
			t.Fatalf("%q: %v", data, err)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, seed := range []string{`{"a":[{"b":1,"x":2}],"c":{"x":[]}}`, `-`, `1.e1`, `"\ud800"`, "[\x01" + strings.Repeat(`"`, 300)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkAgainstTree)
}

func rows(size int) []byte {
	r, data := rand.New(rand.NewPCG(3, 4)), []byte("[")
	for len(data) < size {
		data = fmt.Appendf(data, `{"id":%d,"name":%q,"open":true,"place":{"city":"Gent","zip":"%d"}},`, r.Int32(), bytes.Repeat([]byte("w"), r.IntN(40)), r.IntN(1e4))
	}
	return append(data[:len(data)-1], ']')
}

func BenchmarkAppendQuoted(b *testing.B) {
	data, out := rows(100_000), []byte(nil)
	for b.Loop() {
		out = AppendQuoted(out[:0], data)
	}
}

func BenchmarkFilter(b *testing.B) {
	data, out := rows(100_000), []byte(nil)
	filter, _ := NewFilter([]string{"id", "place.city"}, nil)
	for b.Loop() {
		out, _ = filter.Append(out[:0], data)
	}
}

func BenchmarkCheckQuotedJSON(b *testing.B) {
	data := AppendQuoted(nil, rows(100_000))
	for b.Loop() {
		_ = Check(data)
	}
}
