package expr

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGroupByGivesWhatGojqsOwnDoes(t *testing.T) {
	key := rapid.SampledFrom([]string{`1`, `1.0`, `(0.5+0.5)`, `(0+1)`, `"1"`, `"a"`, `""`, `null`, `false`, `true`, `[1]`, `[1.0]`, `{"a":1}`, `1e2`, `100`, `9007199254740993`, `decAdd(1; 0)`})
	rapid.Check(t, func(r *rapid.T) {
		rows := "[" + strings.Join(rapid.SliceOfN(key, 0, 40).Draw(r, "keys"), ",") + "] | to_entries | "
		by := rapid.SampledFrom([]string{".value", ".value, .key % 2", ".value | strings", "[.value]"}).Draw(r, "by")
		got, err := run(t.Context(), t, rows+"group_by("+by+")")
		want, wantErr := run(t.Context(), t, rows+"_group_by(map(["+by+"]))")
		if got != want || err != nil || wantErr != nil {
			r.Fatalf("got %s, %v; want %s, %v", got, err, want, wantErr)
		}
	})
	if got, err := run(t.Context(), t, "group_by(.)"); err == nil {
		t.Errorf("an object was grouped: %s", got)
	}
}
