package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// changedRows binds the rows that an UPDATE or a DELETE works on. The first source of the scope is its table.
func (b *Binder) changedRows(w *written, others []*pg.Node, where *pg.Node, s *scope) (*plan.Modify, *scope, error) {
	target := w.base
	from, err := b.from(others, w.fromItem, s)
	if err != nil {
		return nil, nil, err
	}
	own := expr.SetOf(append(slices.Clone(target.rows.Vars), target.rows.TableOID))
	if plan.Any(from.node, func(n plan.Node) bool {
		join, _ := n.(*plan.Join)
		return join != nil && expr.Columns(join.Args...).Meets(own)
	}) {
		return nil, nil, pgerr.New(pgerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, target.name).
			WithHint(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, target.name)
	}
	s = s.child(from.sources...)
	var condition *expr.Expr
	if cursor := where.GetCurrentOfExpr(); cursor != nil {
		condition, err = b.currentOf(cursor, w)
	} else {
		condition, err = b.condition(where, s.in("WHERE", subqueries|lifting))
	}
	if err != nil {
		return nil, nil, err
	}
	recheck, err := b.recheck(condition, where, s)
	condition, recheck = w.behindBarrier(condition), w.behindBarrier(recheck)
	if len(w.conditions) > 0 {
		recheck = expr.Join(expr.And, slices.Concat(w.conditions, expr.Split(expr.And, recheck))...)
	}
	return &plan.Modify{
		Command: w.command, Alias: target.name, Target: *target.rows,
		Input: plan.NewFilter(from.node, expr.Split(expr.And, condition)), Recheck: recheck,
	}, s, err
}

func (b *Binder) delete(stmt *pg.DeleteStmt, s *scope) (*relation, error) {
	w, err := b.written(stmt.Relation, plan.Delete)
	if err != nil {
		return nil, err
	}
	b.needToWrite(w, catalog.Delete, nil)
	node, rows, err := b.changedRows(w, stmt.UsingClause, stmt.WhereClause, s)
	if err != nil {
		return nil, err
	}
	return b.returning(node, w, stmt.ReturningList, rows.sources[1:], s)
}

func (b *Binder) update(stmt *pg.UpdateStmt, s *scope) (*relation, error) {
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
	return b.returning(node, w, stmt.ReturningList, rows.sources[1:], s)
}

func errAssignedTwice(name string) error {
	return errSyntax(`multiple assignments to same column "%s"`, name)
}

// assignments binds a SET list. It returns the new value of every column, and which of them the list names.
func (b *Binder) assignments(list []*pg.Node, target *plan.RowSource, s *scope) (values []*expr.Expr, assigned []bool, err error) {
	table := target.Relation
	values, assigned = expr.Exprs(target.Vars), make([]bool, len(target.Vars))
	for _, node := range list {
		item := node.GetResTarget()
		position, err := targetColumn(table, item.Name)
		if err != nil {
			return nil, nil, at(err, item.Location)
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
			values[position], err = b.Assign(value, c.Name, c.Type, "expression")
		}
		if err != nil {
			return nil, nil, at(err, syntax.Location(item.Val))
		}
	}
	return values, assigned, nil
}

// assignedValue binds the right side of one assignment. It returns nil for DEFAULT.
func (b *Binder) assignedValue(item *pg.ResTarget, s *scope) (*expr.Expr, error) {
	multiple := item.Val.GetMultiAssignRef()
	switch {
	case item.Val.GetSetToDefault() != nil:
		return nil, nil
	case multiple == nil:
		return b.expr(item.Val, s)
	}
	errCount := errSyntax("number of columns does not match number of values")
	if row := multiple.Source.GetRowExpr(); row != nil {
		values, err := b.valuesOrDefaults(row.Args, s.in(s.clause, s.allows&^lifting))
		switch {
		case err != nil:
			return nil, err
		case len(values) != int(multiple.Ncolumns):
			return nil, errCount
		}
		return values[multiple.Colno-1], nil
	}
	link := multiple.Source.GetSubLink()
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		return nil, pgerr.New(pgerr.FeatureNotSupported,
			"source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	// Each column runs the subquery for itself, which is the same as running it once unless it is volatile.
	r, captured, err := b.subquery(link, s)
	switch {
	case err != nil:
		return nil, err
	case len(r.columns) != int(multiple.Ncolumns):
		return nil, errCount
	}
	r.columns = r.columns[multiple.Colno-1 : multiple.Colno]
	e := newSubquery(plan.Scalar, r.columns[0].Type, r.only(), captured, nil)
	if e.Volatile() {
		return nil, pgerr.Unsupported("assigning several columns from a volatile subquery")
	}
	return e, nil
}
