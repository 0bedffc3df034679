package explain

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/sql/plan"
)

// Lane is what one goroutine did: the leader, a worker, or the reader of a shard.
type Lane struct {
	Name string
	// Spans are in the order that they ended. Those of one lane nest.
	Spans []Span
}

// Span is one call of an operator, timed from the start of the run.
type Span struct {
	Node       plan.Node
	Start, End time.Duration
	Rows       int
}

type chromeTrace struct {
	Events []chromeEvent `json:"traceEvents"`
}

type chromeEvent struct {
	Name     string  `json:"name"`
	Phase    string  `json:"ph"`
	Process  int     `json:"pid"`
	Thread   int     `json:"tid"`
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Args     struct {
		Name string `json:"name,omitempty"`
		Rows int    `json:"rows,omitempty"`
	} `json:"args"`
}

// shown returns a lane's spans of the nodes that have a title, outer ones before those within them.
func (p *Plan) shown(lane Lane) []Span {
	spans := slices.DeleteFunc(slices.Clone(lane.Spans), func(s Span) bool { return p.titles[s.Node] == "" })
	slices.Reverse(spans)
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

// Trace returns a run in Chrome's trace format, which Perfetto opens.
func (p *Plan) Trace(lanes []Lane) string {
	var trace chromeTrace
	microseconds := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	for i, lane := range lanes {
		name := chromeEvent{Name: "thread_name", Phase: "M", Process: 1, Thread: i + 1}
		name.Args.Name = lane.Name
		trace.Events = append(trace.Events, name)
		for _, s := range p.shown(lane) {
			event := chromeEvent{
				Name:     p.titles[s.Node],
				Phase:    "X",
				Process:  1,
				Thread:   i + 1,
				Start:    microseconds(s.Start),
				Duration: microseconds(s.End - s.Start),
			}
			event.Args.Rows = s.Rows
			trace.Events = append(trace.Events, event)
		}
	}
	return toJSON(trace)
}

// The layout of an SVG, in pixels.
const (
	labelWidth = 190
	chartWidth = 900
	laneHeight = 26
	lineHeight = 18
	margin     = 12
)

var palette = []string{"#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#76b7b2", "#edc948", "#b07aa1", "#ff9da7", "#9c755f", "#8cd17d", "#a0cbe8", "#bab0ac"}

// SVG draws a run, with a bar for each lane. Each pixel has the colour of the node that took most of its time itself.
func (p *Plan) SVG(lanes []Lane) string {
	end := time.Duration(chartWidth)
	for _, lane := range lanes {
		for _, s := range lane.Spans {
			end = max(end, s.End)
		}
	}
	var body strings.Builder
	text := func(x, y int, anchor, words string) {
		fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(words))
	}
	var legend []string
	box := func(x, y, width, height int, title string) {
		if !slices.Contains(legend, title) {
			legend = append(legend, title)
		}
		fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"><title>%s</title></rect>`+"\n",
			x, y, width, height, palette[slices.Index(legend, title)%len(palette)], html.EscapeString(title))
	}
	y := margin
	for _, lane := range lanes {
		text(labelWidth-margin, y+laneHeight*2/3, "end", lane.Name)
		pixels := p.pixels(lane, end)
		for from, to := 0, 0; from < chartWidth; from = to {
			for to < chartWidth && pixels[to] == pixels[from] {
				to++
			}
			if pixels[from] != "" {
				box(labelWidth+from, y+2, to-from, laneHeight-4, pixels[from])
			}
		}
		y += laneHeight
	}
	const ticks = 5
	for tick := range ticks + 1 {
		x := labelWidth + chartWidth*tick/ticks
		fmt.Fprintf(&body, `<path d="M%d %dV%d" stroke="#0004"/>`+"\n", x, margin, y+4)
		text(x, y+lineHeight, "middle", fmt.Sprintf("%.4g ms", milliseconds(end)*float64(tick)/ticks))
	}
	y += lineHeight + margin
	for _, title := range legend {
		box(labelWidth, y, margin, margin, title)
		text(labelWidth+lineHeight, y+margin-1, "start", title)
		y += lineHeight
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>", labelWidth+chartWidth+4*margin, y+margin, body.String())
}

// pixels returns the title for each pixel of a lane, or "" where it was mostly idle.
func (p *Plan) pixels(lane Lane, end time.Duration) (titles [chartWidth]string) {
	var own [chartWidth]map[string]time.Duration
	width := end/chartWidth + 1
	credit := func(s Span, title string, sign int) {
		for from := s.Start.Truncate(width); from < s.End; from += width {
			x := from / width
			if own[x] == nil {
				own[x] = map[string]time.Duration{"": width}
			}
			own[x][title] += time.Duration(sign) * (min(s.End, from+width) - max(s.Start, from))
		}
	}
	var open []Span
	for _, s := range p.shown(lane) {
		open = slices.DeleteFunc(open, func(outer Span) bool { return outer.End <= s.Start })
		outer := ""
		if len(open) > 0 {
			outer = p.titles[open[len(open)-1].Node]
		}
		credit(s, outer, -1)
		credit(s, p.titles[s.Node], 1)
		open = append(open, s)
	}
	for x, spent := range own {
		for title, d := range spent {
			if d > spent[titles[x]] {
				titles[x] = title
			}
		}
	}
	return titles
}
