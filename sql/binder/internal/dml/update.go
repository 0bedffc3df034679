package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/query"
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

// changedRows binds the rows that an UPDATE or a DELETE works on. The first source of the scope is its table.
func (b *Binder) changedRows(w *written, others []*pg.Node, where *pg.Node, s *scope.Scope) (*plan.Modify, *scope.Scope, error) {
	target := w.base
	from, err := b.From.List(others, w.Item, s)
	if err != nil {
		return nil, nil, err
	}
	own := expr.SetOf(append(slices.Clone(target.Rows.Vars), target.Rows.TableOID))
	if plan.Any(from.Node, func(n plan.Node) bool {
		join, _ := n.(*plan.Join)
		return join != nil && expr.Columns(join.Args...).Meets(own)
	}) {
		return nil, nil, pgerr.New(pgerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, target.Name).
			WithHint(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, target.Name)
	}
	s = s.Child(from.Sources...)
	var condition *expr.Expr
	if cursor := where.GetCurrentOfExpr(); cursor != nil {
		condition, err = b.currentOf(cursor, w)
	} else {
		condition, err = b.Scalar.Condition(where, s.In("WHERE", scope.AllowSubqueries|scope.AllowLifting))
	}
	if err != nil {
		return nil, nil, err
	}
	recheck, err := b.Query.Recheck(condition, where, s)
	condition, recheck = w.BehindBarrier(condition), w.BehindBarrier(recheck)
	if len(w.Conditions) > 0 {
		recheck = expr.Join(expr.And, slices.Concat(w.Conditions, expr.Split(expr.And, recheck))...)
	}
	return &plan.Modify{
		Command: w.command, Alias: target.Name, Target: *target.Rows,
		Input: plan.NewFilter(from.Node, expr.Split(expr.And, condition)), Recheck: recheck,
	}, s, err
}

func (b *Binder) delete(stmt *pg.DeleteStmt, s *scope.Scope) (*scope.Relation, error) {
	w, err := b.written(stmt.Relation, plan.Delete)
	if err != nil {
		return nil, err
	}
	b.needToWrite(w, catalog.Delete, nil)
	node, rows, err := b.changedRows(w, stmt.UsingClause, stmt.WhereClause, s)
	if err != nil {
		return nil, err
	}
	return b.finish(node, w, stmt.ReturningList, rows.Sources[1:], s)
}

func (b *Binder) update(stmt *pg.UpdateStmt, s *scope.Scope) (*scope.Relation, error) {
	w, err := b.written(stmt.Relation, plan.Update)
	if err != nil {
		return nil, err
	}
	node, rows, err := b.changedRows(w, stmt.FromClause, stmt.WhereClause, s)
	if err != nil {
		return nil, err
	}
	if node.Values, node.Assigned, err = b.assignmentsTo(w, stmt.TargetList, rows); err != nil {
		return nil, err
	}
	return b.finish(node, w, stmt.ReturningList, rows.Sources[1:], s)
}

func errAssignedTwice(name string) error {
	return pgerr.Syntax(`multiple assignments to same column "%s"`, name)
}

// assignments binds a SET list. It returns the new value of every column, and which of them the list names.
func (b *Binder) assignments(list []*pg.Node, target *plan.RowSource, s *scope.Scope) (values []*expr.Expr, assigned []bool, err error) {
	table := target.Relation
	values, assigned = expr.Exprs(target.Vars), make([]bool, len(target.Vars))
	for _, node := range list {
		item := node.GetResTarget()
		position, err := targetColumn(table, item.Name)
		if err != nil {
			return nil, nil, pgerr.At(err, item.Location)
		}
		if assigned[position] && !partsOnly(list, item.Name) {
			return nil, nil, errAssignedTwice(item.Name)
		}
		assigned[position] = true
		value, err := b.assignedValue(item, s)
		switch c := &table.Columns[position]; {
		case err != nil:
		case value == nil && len(item.Indirection) == 0:
			values[position] = defaultOf(table, position)
		case c.Generated || c.Identity == catalog.IdentityAlways:
			err = errGenerated(c, `column "%s" can only be updated to DEFAULT`)
		case len(item.Indirection) > 0:
			values[position], err = b.assignPart(values[position], item, value, s)
		default:
			values[position], err = b.Coercer.Assign(value, c.Name, c.Type, "expression")
		}
		if err != nil {
			return nil, nil, pgerr.At(err, syntax.Location(item.Val))
		}
	}
	return values, assigned, nil
}

// assignedValue binds the right side of one assignment. It returns nil for DEFAULT.
func (b *Binder) assignedValue(item *pg.ResTarget, s *scope.Scope) (*expr.Expr, error) {
	multiple := item.Val.GetMultiAssignRef()
	switch {
	case item.Val.GetSetToDefault() != nil:
		return nil, nil
	case multiple == nil:
		return b.Scalar.Expr(item.Val, s)
	}
	if row := multiple.Source.GetRowExpr(); row != nil {
		values, err := b.valuesOrDefaults(row.Args, s.In(s.Clause, s.Allows&^scope.AllowLifting))
		switch {
		case err != nil:
			return nil, err
		case len(values) != int(multiple.Ncolumns):
			return nil, query.ErrColumnCount
		}
		return values[multiple.Colno-1], nil
	}
	link := multiple.Source.GetSubLink()
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		return nil, pgerr.New(pgerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	// Each column runs the subquery for itself, which is the same as running it once unless it is volatile.
	e, err := b.Query.SubqueryColumn(link, int(multiple.Colno-1), int(multiple.Ncolumns), s)
	if err != nil {
		return nil, err
	}
	if e.Volatile() {
		return nil, pgerr.Unsupported("assigning several columns from a volatile subquery")
	}
	return e, nil
}

// currentOf binds WHERE CURRENT OF.
func (b *Binder) currentOf(n *pg.CurrentOfExpr, w *written) (*expr.Expr, error) {
	if len(w.views) > 0 || !b.Names.IsLocal(w.own) {
		return nil, pgerr.Unsupported("WHERE CURRENT OF on a view or a foreign table")
	}
	cursor := expr.NewConst(vector.StringValue(n.CursorName), types.Text)
	table := expr.NewInt8(int64(w.own.OID))
	if b.Names.Variables() != nil {
		if v, used := b.Names.Variables().Named([]string{n.CursorName}); used > 0 && v.Type.Is(types.Refcursor) {
			cursor = b.Names.Params.Read(v, -1).WithType(types.Text)
		}
	}
	f := b.Coercer.NewBuilder()
	return expr.Join(expr.And,
		f.Op("=", w.base.Rows.RowID.Expr(), expr.NewCall(sessionfuncs.CursorRow, cursor, table)),
		f.Op("=", w.base.Rows.TableOID.Expr(), expr.NewCall(sessionfuncs.CursorTable, cursor, table))), f.Err
}
