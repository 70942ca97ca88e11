package expr

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/internal/rawjson"
)

func run(ctx context.Context, t *testing.T, source string) (string, error) {
	t.Helper()
	// Still 31 March in UTC.
	now := time.Date(2026, 4, 1, 0, 30, 0, 0, time.FixedZone("", 2*3600))
	env, err := NewEnv(`def twice: decMul(.; 2); def one: 1; def quoted: "\(one)"; def one: 2; # shared`, func() time.Time { return now })
	if err != nil {
		t.Fatal(err)
	}
	program, err := env.Compile(source, "spec.x")
	if err != nil {
		t.Fatal(err)
	}
	input, _ := rawjson.Value(`{"big":9007199254740993,"cents":[0.1,"0.2",null],"note":"private"}`).Decode()
	out, err := program.Run(ctx, input, Vars{Args: map[string]any{"n": 3}})
	if err != nil {
		return "", err
	}
	return string(Encode(out)), nil
}

func TestHelpers(t *testing.T) {
	t.Setenv("TOKEN", "private")
	for source, want := range map[string]string{
		`.big`: `9007199254740993`, `.big | twice`: `18014398509481986`, `.cents | decSum`: `0.3`,
		`decSub(0.3; 0.1)`: `0.2`, `decDiv(1; 8) | decRound(2)`: `0.13`, `-2.675 | decRound(2)`: `-2.68`,
		`decAdd(1; null) | decFixed(2)`: `"1.00"`, `null | decRound(2)`: `null`, `decAdd(0.1; 0.2) > 0.25`: `true`,
		`today`: `"2026-04-01"`, `daysAgo($args.n)`: `"2026-03-29"`, `"2024-02-28" | addDays(2)`: `"2024-03-01"`,
		`"2026-04-05" | [weekday, startOfWeek, startOfMonth]`: `[7,"2026-03-30","2026-04-01"]`,
		`daysBetween("2026-03-01"; today)`:                    `31`, `"2026-03-31T23:00:00Z" | localDate`: `"2026-04-01"`,
		`[env.TOKEN, $ENV.TOKEN]`: `[null,null]`, `empty`: `null`,
		`[{a: 1, b: 1}, {a: null}, {a: 1}] | [INDEX(.a), INDEX(empty; .), INDEX(.[0]; .a, "x")]`: `[{"1":{"a":1},"null":{"a":null}},{},{"1":{"a":1,"b":1},"x":{"a":1,"b":1}}]`,
		`[quoted, one]`: `["1",2]`, `"\n\(1 | twice)"`: `"\n2"`,
	} {
		if got, err := run(t.Context(), t, source); err != nil || got != want {
			t.Errorf("%s = %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestErrorsQuoteNoData(t *testing.T) {
	for source, want := range map[string]string{
		`.note[]`: "spec.x failed", `.note | addDays(1)`: "spec.x failed", `error`: "spec.x failed", `1, 2`: "several values",
		`decAdd("1e999999999"; 1)`: "spec.x failed", `decDiv(1; 0)`: "spec.x failed", `error("pick a date")`: "pick a date",
		`[repeat("x" * 10000)]`: "MiB of memory",
	} {
		if _, err := run(t.Context(), t, source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestEndlessProgramIsStopped(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, t, `def f: try f catch f; f`); err == nil || !strings.Contains(err.Error(), "was stopped") {
		t.Errorf("got %v", err)
	}
}

func TestMentions(t *testing.T) {
	env, _ := NewEnv("", time.Now)
	program, _ := env.Compile(`[$args.a, $args["b[c]"], $args."d-e", $steps.s, $args]`, "")
	if got := program.Mentions("args"); !slices.Equal(got, []string{"a", "b[c]", "d-e"}) {
		t.Errorf("got %q", got)
	}
}
