// Package explain writes plans as EXPLAIN shows them, under PostgreSQL's node names.
package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// Options say what to show.
type Options struct {
	Verbose, Estimates, Timing bool
	// Actual is nil unless the plan has been run.
	Actual func(plan.Node) Actual
}

// Actual is what all the runs of a node did, summed.
type Actual struct {
	Loops, Rows, Workers int64
	Startup, Total       time.Duration
}

type writer struct {
	Options
	statement *plan.Statement
	lines     []string
	// qualify puts table names before column names.
	qualify    bool
	subqueries map[expr.Subplan]int
}

// Lines returns the plan's text.
func Lines(statement *plan.Statement, o Options) []string {
	w := &writer{Options: o, statement: statement, subqueries: map[expr.Subplan]int{}}
	w.qualify = o.Verbose || plan.Any(statement.Root, func(n plan.Node) bool {
		_, joins := n.(*plan.Join)
		return joins || len(plan.Subqueries(n)) > 0
	})
	w.node(statement.Root, "", true)
	return w.lines
}

func (w *writer) printer() expr.Printer {
	return expr.Printer{Custom: func(e *expr.Expr) string {
		switch e.Op {
		case expr.Subquery:
			return fmt.Sprintf("(SubPlan %d)", w.number(e.Plan))
		case expr.Column, expr.Outer:
			return w.column(e.ID)
		case expr.Call:
			if e.Func.Aggregate != nil && len(e.Args) == 0 {
				return e.Func.Name + "(*)"
			}
		}
		return ""
	}}
}

func (w *writer) number(s expr.Subplan) int {
	if w.subqueries[s] == 0 {
		w.subqueries[s] = len(w.subqueries) + 1
	}
	return w.subqueries[s]
}

func (w *writer) column(id expr.ColumnID) string {
	switch label := w.statement.Names.Label(id); {
	case label.Expr != nil:
		return w.printer().SQL(label.Expr)
	case w.qualify && label.Table != "":
		return quote.QuoteIdent(label.Table) + "." + quote.QuoteIdent(label.Name)
	default:
		return quote.QuoteIdent(label.Name)
	}
}

func (w *writer) list(exprs []*expr.Expr) string { return w.printer().List(exprs, ", ") }

func (w *writer) condition(parts []*expr.Expr) string {
	if len(parts) == 0 {
		return ""
	}
	return w.printer().SQL(expr.Join(expr.And, parts...))
}

// node writes a node and all below it. A Project is not shown: its columns are those of the node that it reads.
func (w *writer) node(node plan.Node, indent string, root bool) {
	columns, subqueries := node.Columns(), []*plan.Subquery(nil)
	for project, ok := node.(*plan.Project); ok; project, ok = node.(*plan.Project) {
		node, subqueries = project.Input, append(subqueries, plan.Subqueries(project)...)
	}
	title, details := w.describe(node)
	if !root {
		title = "->  " + title
	}
	w.lines = append(w.lines, indent+title+w.figures(node))
	if indent += "  "; !root {
		indent += "    "
	}
	if w.Verbose {
		details = append([]detail{{"Output", w.list(expr.Exprs(columns))}}, details...)
	}
	for _, d := range details {
		if d.text != "" {
			w.lines = append(w.lines, indent+d.label+": "+d.text)
		}
	}
	for _, input := range plan.Inputs(node) {
		w.node(input, indent, false)
	}
	shown := map[*plan.Subquery]bool{}
	for _, s := range append(plan.Subqueries(node), subqueries...) {
		if !shown[s] {
			shown[s] = true
			w.lines = append(w.lines, fmt.Sprintf("%sSubPlan %d", indent, w.number(s)))
			w.node(s.Input, indent+"  ", false)
		}
	}
}

func (w *writer) figures(node plan.Node) string {
	var parts []string
	if w.Estimates {
		parts = append(parts, fmt.Sprintf(" (rows=%.0f)", w.statement.Estimate(node)))
	}
	if w.Actual != nil {
		parts = append(parts, w.actual(w.Actual(node)))
	}
	if len(parts) > 0 && w.Estimates {
		return " " + strings.Join(parts, "")
	}
	return strings.Join(parts, "")
}

// actual shows the figures for an average run, as PostgreSQL does.
func (w *writer) actual(a Actual) string {
	if a.Loops == 0 {
		return " (never executed)"
	}
	loops, timing := float64(a.Loops), ""
	if w.Timing {
		timing = fmt.Sprintf("time=%.3f..%.3f ", Milliseconds(a.Startup)/loops, Milliseconds(a.Total)/loops)
	}
	return fmt.Sprintf(" (actual %srows=%.0f loops=%d)", timing, float64(a.Rows)/loops, a.Loops)
}

// Milliseconds is the unit that times are shown in.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
