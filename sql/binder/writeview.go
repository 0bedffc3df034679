package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// written is what an INSERT, an UPDATE or a DELETE names: a table, or a view that shows some rows of one.
type written struct {
	// item has one source, and reads the rows. Its conditions are those of the views.
	*fromItem
	command plan.Command
	// base is the table. own is its relation, without the columns of any children.
	base *source
	own  *plan.Relation
	// views lists the views, innermost first.
	views []writtenView
	// role is the one that writes the table.
	role types.OID
	// named is what the statement itself names.
	named writeTarget
}

type writtenView struct {
	*catalog.Table
	role  types.OID // that writes it
	where *expr.Expr
	// positions has, for each column, the position in the table of the one that it shows, or -1.
	positions []int
}

var writeVerbs = [...]string{plan.Insert: "insert into", plan.Update: "update", plan.Delete: "delete from"}

func (b *Binder) written(n *pg.RangeVar, command plan.Command) (*written, error) {
	table, visible, err := b.table(n)
	if err != nil {
		return nil, err
	}
	named := b.view.target(table)
	w, err := b.writtenRelation(table, visible, n, command)
	if err == nil {
		w.named = named
		b.traceTarget(n, table, w.sources[0])
	}
	return w, err
}

func (b *Binder) writtenRelation(table *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, command plan.Command) (w *written, err error) {
	if table.Kind == catalog.View && b.hasInsteadTrigger(table, command) {
		return b.writtenByTriggers(table, visible, n, command)
	}
	if table.Kind == catalog.View {
		return b.writtenView(table, visible, n, command)
	}
	w = &written{command: command, role: b.checkedRole()}
	if w.own, err = b.writableTable(table, command.String()); err != nil {
		return nil, err
	}
	if w.fromItem, err = b.itemOf(w.own, visible, n, !n.Inh || command == plan.Insert, true); err == nil {
		w.base = w.sources[0]
	}
	return w, err
}

// viewObstacle says why the text of a view's query keeps it from being written, or returns "".
func viewObstacle(stmt *pg.SelectStmt) string {
	if obstacle := obstacleIn(stmt); obstacle != "" {
		return "Views containing " + obstacle + " are not automatically updatable."
	}
	if len(stmt.FromClause) != 1 || stmt.FromClause[0].GetRangeVar() == nil {
		return "Views that do not select from a single table or view are not automatically updatable."
	}
	return ""
}

func (b *Binder) writtenView(view *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, command plan.Command) (w *written, err error) {
	refuse := func(obstacle string) error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, writeVerbs[command], view.Name).
			WithDetail("%s", obstacle)
	}
	r, err := b.withinView(view, Writes, func(stmt *pg.SelectStmt) (*relation, error) {
		if obstacle := viewObstacle(stmt); obstacle != "" {
			return nil, refuse(obstacle)
		}
		if w, err = b.written(stmt.FromClause[0].GetRangeVar(), command); err != nil {
			return nil, err
		}
		q := newSelection(stmt, &scope{})
		if err := b.selectFrom(q, w.fromItem); err != nil {
			return nil, err
		}
		if l := q.scope.level; q.grouped() || len(l.windows)+len(l.sets) > 0 {
			return nil, refuse("Views that return aggregate, window or set-returning functions are not automatically updatable.")
		}
		w.views = append(w.views, writtenView{Table: view, where: expr.Join(expr.And, q.conditions[len(w.conditions):]...)})
		return b.pullUp(q, []*source{w.base})
	})
	if err != nil {
		return nil, err
	}
	w.top().role = b.checkedRole()
	for _, c := range r.columns {
		position := -1
		if c.computed.Op == expr.Column {
			position = expr.Position(w.base.rows.Vars, c.computed.ID)
		}
		w.top().positions = append(w.top().positions, position)
	}
	if command != plan.Delete && !slices.ContainsFunc(w.top().positions, func(p int) bool { return p >= 0 }) {
		return nil, refuse("Views that have no updatable columns are not automatically updatable.")
	}
	barrier := w.barrier
	if view.Hints.Enabled("security_barrier") {
		barrier = r.pulled.conditions
	}
	w.fromItem, err = b.viewItem(view, r, visible, n)
	w.barrier = barrier
	return w, err
}

// WriteObstacle says why nothing can be inserted into a view, or returns "".
func (b *Binder) WriteObstacle(view *catalog.Table) (string, error) {
	_, err := b.writtenView(view, nil, &pg.RangeVar{Alias: &pg.Alias{Aliasname: "view"}}, plan.Insert)
	if pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState) {
		return pgerr.From(err).Detail, nil
	}
	return "", err
}

func (w *written) top() *writtenView { return &w.views[len(w.views)-1] }

// another is over, for a row that the statement can name.
func (b *Binder) another(w *written, row *source) *source {
	row = w.over(row)
	if shown := w.sources[0].shown; shown != nil {
		row.shown = &Spelling{name: shown.name, columns: shown.columns}
		if row.name != w.sources[0].name {
			row.shown.name = row.name
		}
	}
	return row
}

// over returns what the statement's names mean for another row of the table.
func (w *written) over(row *source) *source {
	if len(w.views) == 0 {
		row.columns = row.columns[:len(w.own.Columns)]
		row.all, row.columns = row.columns, withoutPlaceholders(slotsOf(row.columns, w.named.known))
		return row
	}
	shown := *w.sources[0]
	shown.name, shown.all, shown.columns = row.name, nil, slices.Clone(shown.columns)
	for i := range shown.columns {
		shown.columns[i].computed = w.at(row, shown.columns[i].computed)
	}
	return &shown
}

// at moves an expression over the table to another of its rows.
func (w *written) at(row *source, e *expr.Expr) *expr.Expr {
	vars := func(rows *plan.RowSource) []expr.Var {
		return append(slices.Clone(rows.Vars), rows.TableOID, rows.RowID)
	}
	return e.Substitute(vars(w.base.rows), expr.Exprs(vars(row.rows)))
}

// position returns that of the table's column which writing one of the view's changes.
func (v *writtenView) position(column int, command plan.Command) (int, error) {
	if v.positions[column] < 0 {
		return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, writeVerbs[command], v.Columns[column].Name, v.Name).
			WithDetail("View columns that are not columns of their base relation are not updatable.")
	}
	return v.positions[column], nil
}

func (b *Binder) insertionInto(w *written, stmt *pg.InsertStmt) (*insertion, error) {
	columns, err := w.baseTargets(b.currentNames(w.named, stmt.Cols))
	if len(w.views) == 0 {
		return b.newInsertion(&pg.InsertStmt{Cols: columns, Override: stmt.Override}, w.own, w.base.name)
	}
	table, defaultsErr := b.viewDefaults(w)
	if err = cmp.Or(err, defaultsErr); err != nil {
		return nil, err
	}
	in, err := b.newInsertion(&pg.InsertStmt{Cols: columns, Override: stmt.Override}, table, w.base.name)
	if err != nil {
		return nil, err
	}
	in.view, in.node.Target.Relation = w.top(), w.own
	if len(columns) == 0 {
		in.positions = in.view.positions
	}
	return in, nil
}

// assignmentsTo is assignments for the names of what a statement writes.
func (b *Binder) assignmentsTo(w *written, list []*pg.Node, s *scope) (values []*expr.Expr, assigned []bool, err error) {
	target := *w.base.rows
	if list, err = w.baseTargets(b.currentNames(w.named, list)); err != nil {
		return nil, nil, err
	}
	if len(w.views) > 0 {
		defaults, err := b.viewDefaults(w)
		if err != nil {
			return nil, nil, err
		}
		table := *target.Relation
		table.Defaults, target.Relation = defaults.Defaults, &table
	}
	values, assigned, err = b.assignments(list, &target, s.in("UPDATE", subqueries|lifting))
	b.needToWrite(w, catalog.Update, assignedPositions(assigned))
	return values, assigned, err
}

// baseTargets translates a list of columns to write, from the view's names to the table's.
func (w *written) baseTargets(list []*pg.Node) (translated []*pg.Node, err error) {
	if len(w.views) == 0 {
		return list, nil
	}
	view := w.top()
	for _, node := range list {
		item := proto.Clone(node).(*pg.Node)
		target := item.GetResTarget()
		i := view.Position(target.Name)
		if i < 0 {
			return nil, errNoTarget(target.Name, view.Name).At(target.Location)
		}
		position, err := view.position(i, w.command)
		if err != nil {
			return nil, err
		}
		target.Name = w.own.Columns[position].Name
		translated = append(translated, item)
	}
	return translated, nil
}

// viewDefaults returns the table with the defaults that the views set in place of its own.
func (b *Binder) viewDefaults(w *written) (*plan.Relation, error) {
	table := w.own
	for _, view := range w.views {
		bound, err := b.Relations.Relation(view.OID)
		if err != nil {
			return nil, err
		}
		for i, c := range view.Columns {
			if c.Default != nil && view.positions[i] >= 0 {
				changed := *table
				changed.Defaults = slices.Clone(table.Defaults)
				changed.Defaults[view.positions[i]], table = bound.Defaults[i], &changed
			}
		}
	}
	return table, nil
}

// checkOptions lists conditions that fail for a written row which a view WITH CHECK OPTION would not show.
func (w *written) checkOptions(row *source) (checks []*expr.Expr) {
	for i, view := range w.views {
		cascaded := slices.ContainsFunc(w.views[i:], func(v writtenView) bool { return v.View.Check == catalog.CascadedCheck })
		if w.command != plan.Delete && (cascaded || view.View.Check == catalog.LocalCheck) {
			name := expr.NewConst(vector.StringValue(view.Name), types.Text)
			checks = append(checks, expr.NewCall(sessionfuncs.CheckViewRow, expr.New(expr.IsTrue, types.Bool, w.at(row, view.where)), name))
		}
	}
	return checks
}

// returning completes a write. others are the sources beside its table.
func (b *Binder) returning(node *plan.Modify, w *written, list []*pg.Node, others []*source, s *scope) (*relation, error) {
	r := &relation{node: node, write: node}
	if len(list)+len(w.views) == 0 {
		return r, nil
	}
	row := b.rowSource(node.Target.Relation, w.sources[0].name)
	row.schema = w.sources[0].schema
	checks := w.checkOptions(row)
	if len(list)+len(checks) == 0 {
		return r, nil
	}
	node.Returns, node.Result = true, append(slices.Clone(row.rows.Vars), row.rows.TableOID)
	r.node = plan.NewFilter(node, checks)
	if len(list) == 0 { // the checks are all true, and no row is wanted
		r.node = &plan.Filter{Input: node, Conditions: []*expr.Expr{expr.NewNot(expr.Join(expr.And, checks...))}}
		return r, nil
	}
	s = s.child(append([]*source{b.another(w, row)}, others...)...)
	targets, err := b.targetList(list, s.in("RETURNING", subqueries))
	if err == nil && b.tracing() {
		b.trace.Returning[list[0]] = b.tracedTargets(targets, s)
	}
	if err == nil && len(targets) == 0 {
		err = errSyntax("RETURNING must have at least one column").At(syntax.Location(list[0]))
	}
	if err == nil {
		r, err = b.project(r.node, targets, false)
	}
	if err != nil {
		return nil, err
	}
	reads := expr.Columns(plan.Exprs(r.node)...)
	if reads.Has(row.rows.RowID.ID) {
		return nil, pgerr.Unsupported("ctid in RETURNING")
	}
	node.Passed, r.write = reads.Filter(node.Input.Columns()), node
	return r, nil
}
