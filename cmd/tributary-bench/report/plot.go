package report

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// spreads is one system's medians, with the distances to the ends of their bars.
type spreads struct {
	plotter.XYs
	plotter.XErrors
}

var shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}

// WritePlot draws the measures that share the unit of the last one with a speed, a row for each. The path's ending picks the format.
func (r *Report) WritePlot(path string) error {
	measures := slices.Clone(r.Measures)
	slices.Reverse(measures)
	u := measures[max(0, slices.IndexFunc(measures, func(m *measure) bool { return m.Unit == Milliseconds || m.Unit == PerSecond }))].Unit
	measures = slices.DeleteFunc(measures, func(m *measure) bool { return m.Unit != u })

	p := plot.New()
	p.Title.Text = strings.TrimSpace(r.Title + "\n" + strings.ReplaceAll(r.conditions(), " | ", "\n"))
	p.X.Label.Text = fmt.Sprintf("%s, on a logarithmic scale: median and range", u)
	// With enough runs, the bar is the confidence interval. With more, the tail is worth showing.
	first := measures[len(measures)-1].Summaries[r.systems[0]]
	intervals, tails := r.Swept && first.Interval != nil, r.Swept && first.Runs >= 20 && u != PerSecond
	if intervals {
		p.X.Label.Text = fmt.Sprintf("%s, on a logarithmic scale: median of %d runs and its 95%% confidence interval", u, first.Runs)
	}
	if tails {
		p.X.Label.Text += "; × is the 95th percentile"
	}
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(roundTicks)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Width = nil, 0.2
	p.Add(grid)
	for k, s := range r.systems {
		var points spreads
		var p95 plotter.XYs
		for row, m := range measures {
			if samples, median := m.Samples[s], m.Medians[s]; len(samples) > 0 && slices.Min(samples) > 0 {
				offset := 0.6 * (0.5 - (float64(k)+0.5)/float64(len(r.systems)))
				points.XYs = append(points.XYs, plotter.XY{X: median, Y: float64(row) + offset})
				bar := &interval{slices.Min(samples), slices.Max(samples)}
				if intervals {
					bar = cmp.Or(m.Summaries[s].Interval, bar)
				}
				points.XErrors = append(points.XErrors, struct{ Low, High float64 }{median - bar.Low, bar.High - median})
				p95 = append(p95, plotter.XY{X: m.Summaries[s].P95, Y: float64(row) + offset})
			}
		}
		if len(points.XYs) == 0 {
			continue
		}
		dots, err := plotter.NewScatter(points)
		if err != nil {
			return err
		}
		bars, err := plotter.NewXErrorBars(points)
		if err != nil {
			return err
		}
		dots.GlyphStyle = draw.GlyphStyle{Color: plotutil.DarkColors[k%len(plotutil.DarkColors)], Radius: 3, Shape: shapes[k%len(shapes)]}
		bars.Color, bars.CapWidth = dots.Color, 3
		p.Add(bars, dots)
		if tails {
			crosses, err := plotter.NewScatter(p95)
			if err != nil {
				return err
			}
			crosses.GlyphStyle = draw.GlyphStyle{Color: dots.Color, Radius: 3, Shape: draw.CrossGlyph{}}
			p.Add(crosses)
		}
		p.Legend.Add(string(s), dots)
	}
	names := make([]string, len(measures))
	for row, m := range measures {
		names[row] = m.Name
	}
	p.NominalY(names...)
	// The legend has the top of the chart to itself.
	rowHeight, legendHeight := max(24, 11*vg.Length(len(r.systems))), 14*vg.Length(len(r.systems))
	p.Legend.Top, p.Y.Min, p.Y.Max = true, -0.5, float64(len(measures))-0.5+float64(legendHeight/rowHeight)
	p.X.Min, p.X.Max = p.X.Min/1.2, p.X.Max*1.2
	format := strings.TrimPrefix(filepath.Ext(path), ".")
	drawn, err := p.WriterTo(9*vg.Inch, rowHeight*vg.Length(len(measures))+legendHeight+80+13*vg.Length(strings.Count(p.Title.Text, "\n")), format)
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if _, err := drawn.WriteTo(&picture); err != nil {
		return err
	}
	data := picture.Bytes()
	if format == "svg" { // a viewer that lacks the font needs one of the same widths
		data = bytes.ReplaceAll(data, []byte("font-family:Liberation Serif"), []byte("font-family:Liberation Serif,Times New Roman,Times"))
	}
	return os.WriteFile(path, data, 0o644)
}

// roundTicks marks the numbers with one digit, and labels fewer of them the more decades there are.
func roundTicks(least, greatest float64) (ticks []plot.Tick) {
	for decade := math.Floor(math.Log10(least)); decade <= math.Log10(greatest); decade++ {
		for digit := 1.0; digit < 10; digit++ {
			if value := digit * math.Pow(10, decade); digit == 1 || digit == 2 || digit == 5 || greatest < 10*least {
				ticks = append(ticks, plot.Tick{Value: value, Label: rounded(value)})
			}
		}
	}
	return ticks
}
