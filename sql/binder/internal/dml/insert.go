package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/query"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// writable finds the table that a statement writes.
func (b *Binder) writable(n *pg.RangeVar, what string) (*plan.Relation, error) {
	table, err := b.Names.Table(n)
	if err != nil {
		return nil, err
	}
	return b.writableTable(table, what)
}

func (b *Binder) writableTable(table *catalog.Table, what string) (*plan.Relation, error) {
	switch table.Relkind() {
	case catalog.Materialized:
		if b.Names.Resolver.Role != 0 { // only the server's own statements may
			return nil, pgerr.New(pgerr.WrongObjectType, `cannot change materialized view "%s"`, table.Name)
		}
	case catalog.View:
		if what != "COPY FROM" {
			return nil, pgerr.Unsupported("%s on a view", what)
		} else if !b.hasInsteadTrigger(table, plan.Insert) {
			return nil, pgerr.New(pgerr.WrongObjectType, `cannot copy to view "%s"`, table.Name).
				WithHint("To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
		}
	case catalog.System:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change relation "%s"`, table.Name)
	}
	b.Names.Usage.NoteWrite(table, what)
	return b.From.Use(table, usage.Writes)
}

func errNoTarget(column, table string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, table)
}

func targetColumn(table *plan.Relation, name string) (int, error) {
	position := table.Position(name)
	if position < 0 || table.Columns[position].ID == 0 {
		return 0, errNoTarget(name, table.Name)
	}
	return position, nil
}

// ColumnList finds the columns that an INSERT or a COPY lists.
func ColumnList(table *plan.Relation, names []string) (positions []int, err error) {
	for _, name := range names {
		position, err := targetColumn(table, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(positions, position) {
			return nil, errColumnTwice(name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

func errColumnTwice(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

// defaultOf is the value of a column that a statement does not give. A generated column gets its own later.
func defaultOf(table *plan.Relation, position int) *expr.Expr {
	if c := &table.Columns[position]; c.Generated || table.Defaults[position] == nil {
		return expr.NewNull(c.Type)
	}
	return table.Defaults[position]
}

// insertion is the source of an INSERT while it is bound.
type insertion struct {
	stmt      *pg.InsertStmt
	table     *plan.Relation
	positions []int
	given     int // how many of them have a value
	// view is the one that the statement names, if any.
	view  *writtenView
	node  *plan.Modify
	scope *scope.Scope // of subscripts in the list of columns
}

func (b *Binder) newInsert(table *plan.Relation, alias string) *plan.Modify {
	node := &plan.Modify{Command: plan.Insert, Input: plan.OneRow(), Alias: alias, Target: plan.RowSource{Relation: table}}
	for i := range table.Columns {
		node.Values = append(node.Values, defaultOf(table, i))
	}
	return node
}

// newInsertion finds the columns that an INSERT gives values for.
func (b *Binder) newInsertion(stmt *pg.InsertStmt, table *plan.Relation, alias string) (in *insertion, err error) {
	in = &insertion{stmt: stmt, table: table, node: b.newInsert(table, alias), scope: new(scope.Scope).In("INSERT", 0)}
	for _, node := range stmt.Cols {
		name := node.GetResTarget().Name
		position, err := targetColumn(table, name)
		if err == nil && slices.Contains(in.positions, position) && !partsOnly(stmt.Cols, name) {
			err = errColumnTwice(name)
		}
		if err != nil {
			return nil, pgerr.At(err, syntax.Location(node))
		}
		in.positions = append(in.positions, position)
	}
	for i := 0; i < len(table.Columns) && len(stmt.Cols) == 0; i++ {
		in.positions = append(in.positions, i)
	}
	return in, nil
}

func (b *Binder) insert(stmt *pg.InsertStmt, s *scope.Scope) (*scope.Relation, error) {
	w, err := b.written(stmt.Relation, plan.Insert)
	if err != nil {
		return nil, err
	}
	in, err := b.insertionInto(w, stmt)
	if err != nil {
		return nil, err
	}
	switch query := stmt.SelectStmt.GetSelectStmt(); {
	case query == nil:
	case len(query.ValuesLists) > 0 && len(query.SortClause)+len(query.LockingClause) == 0 &&
		query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		err = b.insertValues(in, query.ValuesLists, s)
	default:
		err = b.insertQuery(in, query, s)
	}
	if err == nil && stmt.OnConflictClause != nil {
		in.node.Target = *w.base.Rows
		in.node.Conflict, err = b.onConflict(stmt.OnConflictClause, w, s)
	}
	if err != nil {
		return nil, err
	}
	b.noteInserted(w.named, stmt.Cols, stmt, in.given)
	b.needToWrite(w, catalog.Insert, in.positions[:in.given])
	return b.finish(in.node, w, stmt.ReturningList, nil, s)
}

// assignRow casts, in place, one row of values for their columns. A nil value is DEFAULT.
func (b *Binder) assignRow(in *insertion, row []*expr.Expr) (err error) {
	if len(row) > len(in.positions) {
		return pgerr.Syntax("INSERT has more expressions than target columns")
	}
	if len(row) < len(in.stmt.Cols) {
		return pgerr.Syntax("INSERT has more target columns than expressions").At(syntax.Location(in.stmt.Cols[len(row)]))
	}
	for i := 0; i < len(row) && in.view != nil && len(in.stmt.Cols) == 0; i++ {
		if _, err := in.view.position(i, plan.Insert); err != nil {
			return err
		}
		if slices.Contains(in.positions[:i], in.positions[i]) {
			return errAssignedTwice(in.table.Columns[in.positions[i]].Name)
		}
	}
	for i := 0; i < len(row) && err == nil; i++ {
		c, override := &in.table.Columns[in.positions[i]], in.stmt.Override
		switch {
		case len(in.stmt.Cols) > 0 && len(in.stmt.Cols[i].GetResTarget().Indirection) > 0 && !c.Generated:
			err = b.insertPart(in, row, i)
		case row[i] == nil || c.Identity != catalog.NotIdentity && override == pg.OverridingKind_OVERRIDING_USER_VALUE:
			row[i] = defaultOf(in.table, in.positions[i])
		case c.Generated || c.Identity == catalog.IdentityAlways && override != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
			err = errGenerated(c, `cannot insert a non-DEFAULT value into column "%s"`)
		default:
			row[i], err = b.Coercer.Assign(row[i], c.Name, c.Type, "expression")
		}
	}
	return err
}

func errGenerated(c *catalog.Column, format string) error {
	err := pgerr.New(pgerr.GeneratedAlways, format, c.Name)
	if c.Generated {
		return err.WithDetail(`Column "%s" is a generated column.`, c.Name)
	}
	return err.WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, c.Name)
}

// valuesOrDefaults binds a list in which DEFAULT is allowed, and is nil.
func (b *Binder) valuesOrDefaults(nodes []*pg.Node, s *scope.Scope) (row []*expr.Expr, err error) {
	for i, node := range nodes {
		values := []*expr.Expr{nil}
		if node.GetSetToDefault() == nil {
			if values, err = b.Scalar.Expanded(nodes[i:i+1], s); err != nil {
				return nil, err
			}
		}
		row = append(row, values...)
	}
	return row, nil
}

func (b *Binder) insertValues(in *insertion, lists []*pg.Node, s *scope.Scope) error {
	s = s.Child().In("VALUES", scope.AllowSubqueries|scope.AllowLifting)
	s.Level = (&scope.Level{})
	if len(lists) == 1 {
		s.Allows |= scope.AllowSetFunctions
	}
	values := &plan.Values{}
	for _, list := range lists {
		items := list.GetList().Items
		row, err := b.valuesOrDefaults(items, s)
		if err != nil {
			return err
		}
		if values.Rows = append(values.Rows, row); len(row) != len(values.Rows[0]) {
			return query.ErrRaggedValues.At(syntax.Location(items[0]))
		}
		if err := b.assignRow(in, row); err != nil {
			return err
		}
	}
	row := values.Rows[0]
	in.node.Input = s.Level.ExpandSets(in.node.Input)
	if len(lists) > 1 {
		for _, position := range in.positions[:len(row)] {
			values.Vars = append(values.Vars, b.Vars.NewColumn("*VALUES*", in.table.Columns[position].Name, in.table.Columns[position].Type).Var)
		}
		in.node.Input, row = values, expr.Exprs(values.Vars)
	}
	in.setValues(row)
	return nil
}

func (in *insertion) setValues(row []*expr.Expr) {
	in.given = len(row)
	for i, e := range row {
		in.node.Values[in.positions[i]] = e
	}
}

func (b *Binder) insertQuery(in *insertion, query *pg.SelectStmt, s *scope.Scope) error {
	r, err := b.Query.OpenSelect(query, s.Child())
	if err != nil {
		return err
	}
	row := make([]*expr.Expr, len(r.Columns))
	for i, c := range r.Columns {
		row[i] = c.ExprOrLiteral()
	}
	if err := b.assignRow(in, row); err != nil {
		return err
	}
	in.node.Input = r.Node
	in.setValues(row)
	return nil
}
