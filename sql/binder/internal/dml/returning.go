package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// checkOptions lists conditions that fail for a written row which a view WITH CHECK OPTION would not show.
func (w *written) checkOptions(row *scope.Source) (checks []*expr.Expr) {
	for i, view := range w.views {
		cascaded := slices.ContainsFunc(w.views[i:], func(v writtenView) bool { return v.View.Check == catalog.CascadedCheck })
		if w.command != plan.Delete && (cascaded || view.View.Check == catalog.LocalCheck) {
			name := expr.NewConst(vector.StringValue(view.Name), types.Text)
			checks = append(checks, expr.NewCall(sessionfuncs.CheckViewRow, expr.New(expr.IsTrue, types.Bool, w.at(row, view.where)), name))
		}
	}
	return checks
}

// finish completes a write with its RETURNING list and its policies. others are the sources beside its table.
func (b *Binder) finish(node *plan.Modify, w *written, list []*pg.Node, others []*scope.Source, s *scope.Scope) (*scope.Relation, error) {
	r, err := b.returning(node, w, list, others, s)
	if err != nil {
		return nil, err
	}
	return r, b.secure(node, w)
}

func (b *Binder) returning(node *plan.Modify, w *written, list []*pg.Node, others []*scope.Source, s *scope.Scope) (*scope.Relation, error) {
	r := &scope.Relation{Node: node, Write: node}
	if len(list)+len(w.views) == 0 {
		return r, nil
	}
	row := b.From.RowSource(node.Target.Relation, w.Sources[0].Name)
	row.Schema, w.returned = w.Sources[0].Schema, row.Need
	checks := w.checkOptions(row)
	if len(list)+len(checks) == 0 {
		return r, nil
	}
	node.Returns, node.Result = true, append(slices.Clone(row.Rows.Vars), row.Rows.TableOID)
	versions := []expr.Var{row.Rows.Version, b.Vars.NewColumn(row.Name, "xmax", types.XID).Var}
	xmax := scope.Column{Output: plan.Output{Var: versions[1], Name: "xmax"}}
	if w.base.Versions != nil {
		row.Versions = []scope.Column{{Output: plan.Output{Var: versions[0], Name: "xmin"}}, xmax}
	} else if node.Command == plan.Insert && node.Target.Relation.IsDistributed() { // "xmax = 0" tells an upsert's new rows
		row.Versions = []scope.Column{xmax}
	}
	returnVersions := func(reads expr.Set) {
		if !node.ReturnsVersions && reads.Meets(expr.SetOf(versions)) {
			node.ReturnsVersions, node.Result = true, append(node.Result, versions...)
		}
	}
	returnVersions(expr.Columns(checks...))
	r.Node = plan.NewFilter(node, checks)
	if len(list) == 0 { // the checks are all true, and no row is wanted
		r.Node = &plan.Filter{Input: node, Conditions: []*expr.Expr{expr.NewNot(expr.Join(expr.And, checks...))}}
		return r, nil
	}
	s = s.Child(append([]*scope.Source{b.another(w, row)}, others...)...)
	targets, err := b.Scalar.TargetList(list, s.In("RETURNING", scope.AllowSubqueries))
	if err == nil && b.Trace.Active() {
		b.Trace.Returning[list[0]] = b.Trace.NoteTargets(targets, s)
	}
	if err == nil && len(targets) == 0 {
		err = pgerr.Syntax("RETURNING must have at least one column").At(syntax.Location(list[0]))
	}
	if err == nil {
		r, err = b.Query.Project(r.Node, targets, false)
	}
	if err != nil {
		return nil, err
	}
	reads := expr.Columns(plan.Exprs(r.Node)...)
	if reads.Has(row.Rows.RowID.ID) {
		return nil, pgerr.Unsupported("ctid in RETURNING")
	}
	returnVersions(reads)
	node.Passed, r.Write = reads.Filter(node.Input.Columns()), node
	return r, nil
}
