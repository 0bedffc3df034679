package explain

import "fmt"

// Lines returns the plan's text.
func (p *Plan) Lines() []string {
	lines := p.appendStep(nil, p.root, "", "")
	for _, total := range p.totals() {
		lines = append(lines, total.label+": "+total.text)
	}
	return lines
}

func (p *Plan) totals() (totals []property) {
	if p.Planning > 0 {
		totals = append(totals, duration("Planning Time", p.Planning))
	}
	if p.Execution > 0 {
		totals = append(totals, duration("Execution Time", p.Execution))
	}
	return totals
}

func (p *Plan) appendStep(lines []string, s *step, indent, arrow string) []string {
	if s.subplan != "" {
		lines, indent = append(lines, indent+s.subplan), indent+"  "
	}
	lines = append(lines, indent+arrow+s.title+p.figures(s))
	indent += fmt.Sprintf("%*s", len(arrow)+2, "")
	for _, d := range s.details {
		if d.text != "" {
			lines = append(lines, indent+d.label+": "+d.text)
		}
	}
	for _, input := range s.inputs {
		lines = p.appendStep(lines, input, indent, "->  ")
	}
	return lines
}

// figures shows those of an average run, as PostgreSQL does.
func (p *Plan) figures(s *step) (text string) {
	if p.Estimates {
		text = fmt.Sprintf("  (cost=0.00..%.2f rows=%.0f width=%.0f)", s.cost, s.rows, s.width)
	}
	a, timing := s.actual, ""
	if p.Actual == nil {
		return text
	} else if a.Loops == 0 {
		return text + " (never executed)"
	}
	loops := float64(a.Loops)
	if p.Timing {
		timing = fmt.Sprintf("time=%.3f..%.3f ", milliseconds(a.Startup)/loops, milliseconds(a.Total)/loops)
	}
	return fmt.Sprintf("%s (actual %srows=%.0f loops=%d)", text, timing, float64(a.Rows)/loops, a.Loops)
}
