package main

import (
	"bytes"
	"fmt"
	"html"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth, labelWidth, barWidth = 760, 230, 380
	titleHeight, rowHeight           = 44, 36
)

// drawChart shows Postern's CPU per call as a share of the faster peer's, as SVG.
func drawChart(results []result) []byte {
	var rows bytes.Buffer
	y := titleHeight
	for _, r := range results {
		best := r.bestRival(cpu)
		if best < 0 || strings.HasPrefix(r.entrants[best].label, posternLabel) {
			continue
		}
		longest := max(r.samples[0].cpu, r.samples[best].cpu)
		fmt.Fprintf(&rows, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", labelWidth-10, y+18, html.EscapeString(r.about))
		for line, bar := range []struct {
			entrant int
			colour  string
		}{{0, "#0b6bcb"}, {best, "#b6bec8"}} {
			s, top := r.samples[bar.entrant], y+14*line
			width := int(barWidth * s.cpu / longest)
			fmt.Fprintf(&rows, `<rect x="%d" y="%d" width="%d" height="12" fill="%s"/>`, labelWidth, top, width, bar.colour)
			fmt.Fprintf(&rows, `<text x="%d" y="%d" font-size="11">%s µs, %s</text>`+"\n",
				labelWidth+width+6, top+10, figure(cpu.of(r, s)), r.entrants[bar.entrant].label)
		}
		y += rowHeight
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-weight="bold">CPU per call beside the faster hand-written peer (each pair on its own scale)</text>
%s</svg>
`, chartWidth, y, &rows)
}
