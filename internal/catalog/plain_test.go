package catalog

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/postern-mcp/postern/internal/rawjson"
)

func TestThePlainCheckAcceptsOnlyWhatTheValidatorDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	var schema, value func(depth int) string
	schema = func(depth int) string {
		if depth == 0 {
			return pick(`{}`, `false`, `{"type":"integer"}`, `{"type":["string","null"],"pattern":"^a"}`, `{"minimum":2}`)
		}
		return fmt.Sprintf(`{%s"items":%s,"properties":{"a":%s}%s}`, pick(``, `"type":"object",`, `"type":"array",`), schema(depth-1), schema(depth-1),
			pick(``, `,"required":["a"]`, `,"required":["b"]`, `,"additionalProperties":false`))
	}
	value = func(depth int) string {
		if depth == 0 || r.IntN(4) == 0 {
			return pick(`1`, `1.5`, `"a"`, `"b"`, `null`, `{}`, `[]`)
		}
		return fmt.Sprintf(pick(`[%s]`, `{"a":%s}`, `{"b":%s}`), value(depth-1))
	}
	accepted := 0
	for range 300 {
		text := rawjson.Value(schema(r.IntN(3)))
		plain, general := (&Input{}).plainSchemaOf(text), (&compiler{lazySchemas: true}).newValidator(text, nil)
		for range 30 {
			if v := rawjson.Value(value(2)); plain.accepts(v) {
				accepted++
				if err := general.check(v, "member"); err != nil {
					t.Fatalf("%s took %s: %v", text, v, err)
				}
			}
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d values were accepted", accepted)
	}
}
