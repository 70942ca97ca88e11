package upstream

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEventLinesEndInEveryLegalWay(t *testing.T) {
	want := []string{"data: a", "", ": b", "data:\ufeffc", ""}
	for _, start := range []string{"", "\ufeff"} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			text := start + strings.Join(want, end) + end
			for _, stream := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
				var got []string
				lines := bufio.NewScanner(stream)
				for lines.Split(eventLines()); lines.Scan(); {
					got = append(got, lines.Text())
				}
				if !slices.Equal(got, want) {
					t.Errorf("%q gave %q", text, got)
				}
			}
		}
	}
}
