package dml

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/query"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// written is what an INSERT, an UPDATE or a DELETE names: a table, or a view that shows some rows of one.
type written struct {
	// item has one source, and reads the rows. Its conditions are those of the views.
	*fromclause.Item
	command plan.Command
	// base is the table. own is its relation, without the columns of any children.
	base *scope.Source
	own  *plan.Relation
	// views lists the views, innermost first.
	views []writtenView
	// role is the one that writes the table.
	role types.OID
	// named is what the statement itself names.
	named writeTarget
	// returned guards the columns that RETURNING reads.
	returned *usage.Need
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
	table, visible, err := b.Names.ResolveTable(n)
	if err != nil {
		return nil, err
	}
	named := writeTargetOf(b.Names.Stored, table)
	w, err := b.writtenRelation(table, visible, n, command)
	if err == nil {
		w.named = named
		b.Trace.NoteTarget(n, table, w.Sources[0])
	}
	return w, err
}

func (b *Binder) writtenRelation(table *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, command plan.Command) (w *written, err error) {
	// A standard body may be stored before the trigger that makes its view writable.
	if table.Kind == catalog.View && (b.Names.WillNotRun && b.Names.Stored != nil || b.hasInsteadTrigger(table, command)) {
		return b.writtenByTriggers(table, visible, n, command)
	}
	if table.Kind == catalog.View {
		return b.writtenView(table, visible, n, command)
	}
	w = &written{command: command, role: b.Names.CheckedRole()}
	if w.own, err = b.writableTable(table, command.String()); err != nil {
		return nil, err
	}
	if w.Item, err = b.From.ItemOf(w.own, visible, n, !n.Inh || command == plan.Insert, true); err == nil {
		w.base = w.Sources[0]
	}
	return w, err
}

// viewObstacle says why the text of a view's query keeps it from being written, or returns "".
func viewObstacle(stmt *pg.SelectStmt) string {
	if obstacle := query.ObstacleIn(stmt); obstacle != "" {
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
	r, err := b.Names.WithinView(view, usage.Writes, func(stmt *pg.SelectStmt) (*scope.Relation, error) {
		if obstacle := viewObstacle(stmt); obstacle != "" {
			return nil, refuse(obstacle)
		}
		if w, err = b.written(stmt.FromClause[0].GetRangeVar(), command); err != nil {
			return nil, err
		}
		r, err := b.Query.PullUpView(stmt, w.Item, w.base)
		if err != nil {
			return nil, err
		} else if r == nil {
			return nil, refuse("Views that return aggregate, window or set-returning functions are not automatically updatable.")
		}
		w.views = append(w.views, writtenView{Table: view, where: expr.Join(expr.And, r.Pulled.Conditions[len(w.Conditions):]...)})
		return r, nil
	})
	if err != nil {
		return nil, err
	}
	w.top().role = b.Names.CheckedRole()
	for _, c := range r.Columns {
		position := -1
		if c.Computed.Op == expr.Column {
			position = expr.Position(w.base.Rows.Vars, c.Computed.ID)
		}
		w.top().positions = append(w.top().positions, position)
	}
	if command != plan.Delete && !slices.ContainsFunc(w.top().positions, func(p int) bool { return p >= 0 }) {
		return nil, refuse("Views that have no updatable columns are not automatically updatable.")
	}
	barrier := w.Barrier
	if view.Hints.Enabled("security_barrier") {
		barrier = r.Pulled.Conditions
	}
	w.Item, err = b.From.ViewItem(view, r, visible, n)
	w.Barrier = barrier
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

// another returns the source for a second row of the table that the statement can name, as EXCLUDED or in RETURNING.
func (b *Binder) another(w *written, row *scope.Source) *scope.Source {
	row = w.over(row)
	b.Trace.ShowLike(row, w.Sources[0])
	return row
}

// over returns what the statement's names mean for another row of the table.
func (w *written) over(row *scope.Source) *scope.Source {
	if len(w.views) == 0 {
		row.Columns = row.Columns[:len(w.own.Columns)]
		row.All, row.Columns = row.Columns, scope.WithoutPlaceholders(scope.SlotsOf(row.Columns, w.named.known))
		return row
	}
	shown := *w.Sources[0]
	shown.Name, shown.All, shown.Columns = row.Name, nil, slices.Clone(shown.Columns)
	for i := range shown.Columns {
		shown.Columns[i].Computed = w.at(row, shown.Columns[i].Computed)
	}
	return &shown
}

// at moves an expression over the table to another of its rows.
func (w *written) at(row *scope.Source, e *expr.Expr) *expr.Expr {
	vars := func(rows *plan.RowSource) []expr.Var {
		return append(slices.Clone(rows.Vars), rows.TableOID, rows.RowID, rows.Version)
	}
	return e.Substitute(vars(w.base.Rows), expr.Exprs(vars(row.Rows)))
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
		return b.newInsertion(&pg.InsertStmt{Cols: columns, Override: stmt.Override}, w.own, w.base.Name)
	}
	table, defaultsErr := b.viewDefaults(w)
	if err = cmp.Or(err, defaultsErr); err != nil {
		return nil, err
	}
	in, err := b.newInsertion(&pg.InsertStmt{Cols: columns, Override: stmt.Override}, table, w.base.Name)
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
func (b *Binder) assignmentsTo(w *written, list []*pg.Node, s *scope.Scope) (values []*expr.Expr, assigned []bool, err error) {
	target := *w.base.Rows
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
	values, assigned, err = b.assignments(list, &target, s.In("UPDATE", scope.AllowSubqueries|scope.AllowLifting))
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
