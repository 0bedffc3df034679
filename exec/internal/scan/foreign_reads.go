package scan

import (
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
)

// knownLate reports whether an expression has no value before the statement runs.
func (s *ForeignScans) knownLate(e *expr.Expr) bool {
	return e.HasOp(expr.Outer) || e.HasOp(expr.Subquery) || e.Volatile() || s.run.ChangesSession && e.ReadsSession()
}

// Survey lists the scans that the next run may open, without those that its parameters rule out.
func (s *ForeignScans) Survey(root plan.Node) []fdw.Read {
	found := survey{ForeignScans: s, compiler: eval.Env{Session: s.run.Host, Params: &s.run.Params}.Over(nil)}
	found.visit(root, false, true)
	return found.reads
}

type survey struct {
	*ForeignScans
	compiler eval.Compiler
	reads    []fdw.Read
}

// visit takes a node that may be opened again if repeats is set, and may be started ahead of its turn if eager is.
func (s *survey) visit(node plan.Node, repeats, eager bool) {
	inputs, all := plan.Inputs(node), plan.AsAppend(node)
	switch n := node.(type) {
	case *plan.ForeignScan:
		s.add(n, repeats, eager)
	case *plan.Join:
		if len(n.Params) > 0 {
			s.visit(n.Right, true, eager)
			inputs = inputs[:1]
		}
	case *plan.RecursiveUnion:
		s.visit(n.Step, true, eager)
		inputs = []plan.Node{n.Start}
	}
	if all != nil {
		s.visitAppend(all, repeats, eager)
		inputs = nil
	}
	for _, input := range inputs {
		s.visit(input, repeats, eager)
	}
	for _, subquery := range plan.Subqueries(node) {
		s.visit(subquery.Input, repeats || len(subquery.Params) > 0, eager)
	}
}

func (s *survey) visitAppend(n *plan.Append, repeats, eager bool) {
	pruned := make([]bool, len(n.Inputs))
	for _, pruning := range n.Prunings {
		eager = eager && !slices.ContainsFunc(pruning.Values, s.knownLate)
		reached := pruning.Reach(s.compiler.Known(pruning.Values, func(e *expr.Expr) bool { return !s.knownLate(e) }))
		for i, partition := range pruning.Partitions {
			pruned[i] = pruned[i] || partition >= 0 && !reached[partition]
		}
	}
	for i, input := range n.Inputs {
		if !pruned[i] {
			atOnce := n.Async != nil && n.Async[i] && !n.Budgeted && n.Policy == "" && s.run.Settings.AppendMode != settings.AppendByWorkers
			s.visit(input, repeats, eager && atOnce)
		}
	}
}

func (s *survey) add(n *plan.ForeignScan, repeats, eager bool) {
	if i := slices.IndexFunc(s.reads, func(r fdw.Read) bool { return r.Node == n }); i >= 0 {
		s.reads[i].Late = true
		return
	}
	read := fdw.Read{Node: n, Late: repeats || slices.ContainsFunc(n.Args, s.knownLate), Eager: eager}
	if !read.Late && len(n.Args) > 0 {
		var err error
		read.Args, err = s.compiler.CompileList(n.Args).Values(nil)
		read.Late = err != nil // it is raised if the scan is opened
	}
	s.reads = append(s.reads, read)
}
