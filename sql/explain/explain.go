// Package explain writes plans as EXPLAIN shows them, under PostgreSQL's node names, and the timelines of their runs.
// It is not offered as API.
package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// Options say what to show.
type Options struct {
	// RoundTrips and RemoteRows are the requests that a run made of other servers, and the rows that their queries sent.
	RoundTrips, RemoteRows              int64
	Verbose, Estimates, Timing, Buffers bool
	// Accuracy shows how far each estimate was from the true count. It needs Actual.
	Accuracy bool
	// Actual is nil unless the plan has been run.
	Actual func(plan.Node) Actual
	// Planning and Execution are shown unless they are 0.
	Planning, Execution time.Duration
}

// Actual is what all the runs of a node did, summed.
type Actual struct {
	Loops, Rows, Workers int64
	Startup, Total       time.Duration
	// Ends counts the loops that were read to their end.
	Ends int64
	// Pages counts those that each worker claimed. The leader is worker 0.
	Pages         []int64
	AllocatorWait time.Duration
	// CachedChunks and LoadedChunks count the columns of pages that were found in memory, and those that were not.
	CachedChunks, LoadedChunks int64
	SpilledBytes               int64
	// RemoteBytes and RemoteWait are what another server sent, and how long that was waited for.
	RemoteBytes int64
	RemoteWait  time.Duration
	Counters    []Counter
}

// Counter is a figure that an extension keeps.
type Counter struct {
	Label string
	Sum   int64
}

// Plan is a plan as it is shown, in any format.
type Plan struct {
	Options
	root *step
	// titles has that of each node that is shown.
	titles map[plan.Node]string
}

// step is one node that is shown.
type step struct {
	title string
	// identity holds the parts of the title, which only JSON shows apart.
	identity []property
	details  []property
	// subplan is its name, if it is the top of a subquery.
	subplan           string
	rows, cost, width float64
	actual            Actual
	inputs            []*step
}

// property is a fact about a step. One whose text is empty is left out.
type property struct {
	label, text string
	// json is its JSON value, unless that is just the text as a string.
	json string
}

type writer struct {
	*Plan
	statement *plan.Statement
	// qualify puts table names before column names.
	qualify    bool
	subqueries map[expr.Subplan]int
	async      map[plan.Node]bool
	counts     map[plan.Node]TrueCount
}

// Describe gathers what is to be shown of a plan.
func Describe(statement *plan.Statement, o Options) *Plan {
	w := &writer{
		Plan:       &Plan{Options: o, titles: map[plan.Node]string{}},
		statement:  statement,
		subqueries: map[expr.Subplan]int{},
		async:      map[plan.Node]bool{},
	}
	w.qualify = o.Verbose || plan.Any(statement.Root, func(n plan.Node) bool {
		_, joins := n.(*plan.Join)
		return joins || len(plan.Subqueries(n)) > 0
	})
	if o.Accuracy {
		w.counts = TrueCounts(statement.Root, o.Actual)
	}
	w.root = w.step(statement.Root)
	w.root.details = append(w.root.details, w.traffic()...)
	return w.Plan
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

func list(label string, items []string) property {
	return property{label, strings.Join(items, ", "), toJSON(items)}
}

func (w *writer) exprs(label string, exprs []*expr.Expr) property {
	items := make([]string, len(exprs))
	for i, e := range exprs {
		items[i] = w.printer().SQL(e)
	}
	return list(label, items)
}

func (w *writer) condition(label string, parts []*expr.Expr) property {
	if len(parts) == 0 {
		return property{}
	}
	return property{label: label, text: w.printer().SQL(expr.Join(expr.And, parts...))}
}

// step describes a node and all below it. A Project is not shown: its columns are those of the node that it reads.
func (w *writer) step(node plan.Node) *step {
	columns, subqueries := node.Columns(), []*plan.Subquery(nil)
	for project, ok := node.(*plan.Project); ok; project, ok = node.(*plan.Project) {
		w.async[project.Input] = w.async[node]
		node, subqueries = project.Input, append(subqueries, plan.Subqueries(project)...)
	}
	s := w.describe(node)
	w.titles[node] = s.title
	if w.Verbose {
		s.details = append([]property{w.exprs("Output", expr.Exprs(columns))}, s.details...)
	}
	if w.Actual != nil {
		s.actual = w.Actual(node)
		s.details = append(s.details, w.measured(node, s.actual)...)
	}
	all := plan.AsAppend(node)
	for i, input := range plan.Inputs(node) {
		w.async[input] = w.async[node] || all != nil && all.Async != nil && all.Async[i]
		s.inputs = append(s.inputs, w.step(input))
	}
	shown := map[*plan.Subquery]bool{}
	for _, subquery := range append(plan.Subqueries(node), subqueries...) {
		if !shown[subquery] {
			name := fmt.Sprint("SubPlan ", w.number(subquery))
			top := w.step(subquery.Input)
			shown[subquery] = true
			top.subplan = name
			s.inputs = append(s.inputs, top)
		}
	}
	if w.Estimates {
		w.estimate(s, node, columns)
	}
	return s
}

// estimate gives a step a cost, which counts the rows that it and all below it yield, in hundreds.
func (w *writer) estimate(s *step, node plan.Node, columns []expr.Var) {
	s.rows = w.statement.Estimate(node)
	s.cost = s.rows / 100
	for _, input := range s.inputs {
		s.cost += input.cost
	}
	const wordWidth, typicalString = 8, 32
	for _, v := range columns {
		s.width += wordWidth
		if v.Type.Kind == vector.Bytes {
			s.width += typicalString
		}
	}
}

func count(label string, n int64) property { return property{label, fmt.Sprint(n), fmt.Sprint(n)} }

func duration(label string, d time.Duration) property {
	number := fmt.Sprintf("%.3f", milliseconds(d))
	return property{label, number + " ms", number}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// measured lists what a run shows beyond rows and time.
func (w *writer) measured(node plan.Node, a Actual) (details []property) {
	add := func(present bool, p property) {
		if present && a.Loops > 0 {
			details = append(details, p)
		}
	}
	switch n := node.(type) {
	case *plan.Gather:
		add(true, count("Workers Launched", a.Workers))
	case *plan.Scan:
		add(n.Parallel, property{"Pages by Worker", strings.Trim(fmt.Sprint(a.Pages), "[]"), toJSON(a.Pages)})
		add(n.Parallel && w.Timing, duration("Allocator Wait", a.AllocatorWait))
		add(n.Index == nil && w.Buffers, count("Shared Hit Blocks", a.CachedChunks))
		add(n.Index == nil && w.Buffers, count("Shared Read Blocks", a.LoadedChunks))
	case *plan.ForeignScan:
		add(n.Server.Cluster == 0, property{label: "Server", text: n.Server.Name})
		add(w.Timing, duration("First Row", a.Startup/time.Duration(max(1, a.Loops))))
		add(w.Timing, duration("Remote Wait", a.RemoteWait))
		add(true, count("Remote Bytes", a.RemoteBytes))
	}
	add(a.SpilledBytes > 0, count("Spilled Bytes", a.SpilledBytes))
	for _, c := range a.Counters {
		add(true, count(c.Label, c.Sum))
	}
	return append(details, w.accuracy(node)...)
}
