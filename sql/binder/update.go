package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// changedRows binds the rows that an UPDATE or a DELETE works on. The first source of the scope is its table.
func (b *Binder) changedRows(command plan.Command, name *pg.RangeVar, others []*pg.Node, where *pg.Node, s *scope) (*plan.Modify, *scope, error) {
	table, err := b.writable(name, command.String())
	if err != nil {
		return nil, nil, err
	}
	if where.GetCurrentOfExpr() != nil {
		return nil, nil, pgerr.Unsupported("WHERE CURRENT OF")
	}
	target := b.tableSource(table, name)
	from, err := b.from(others, newItem(scanOf(target, name.Inh), target), s)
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
	condition, err := b.condition(where, s.in("WHERE", subqueries|lifting))
	if err != nil {
		return nil, nil, err
	}
	recheck, err := b.recheck(condition, where, s)
	return &plan.Modify{
		Command: command, Alias: target.name, Target: *target.rows,
		Input: plan.NewFilter(from.node, expr.Split(expr.And, condition)), Recheck: recheck,
	}, s, err
}

func (b *Binder) delete(stmt *pg.DeleteStmt, s *scope) (*relation, error) {
	node, rows, err := b.changedRows(plan.Delete, stmt.Relation, stmt.UsingClause, stmt.WhereClause, s)
	if err != nil {
		return nil, err
	}
	return b.returning(node, stmt.Relation, stmt.ReturningList, rows.sources[1:], s)
}

func (b *Binder) update(stmt *pg.UpdateStmt, s *scope) (*relation, error) {
	node, rows, err := b.changedRows(plan.Update, stmt.Relation, stmt.FromClause, stmt.WhereClause, s)
	if err != nil {
		return nil, err
	}
	if node.Values, _, err = b.assignments(stmt.TargetList, &node.Target, rows.in("UPDATE", subqueries|lifting)); err != nil {
		return nil, err
	}
	return b.returning(node, stmt.Relation, stmt.ReturningList, rows.sources[1:], s)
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
			return nil, nil, errSyntax(`multiple assignments to same column "%s"`, item.Name)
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
			return nil, nil, at(err, Location(item.Val))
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
		return nil, pgerr.New(pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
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

// returning completes a write. others are the sources beside its table.
func (b *Binder) returning(node *plan.Modify, name *pg.RangeVar, list []*pg.Node, others []*source, s *scope) (*relation, error) {
	if len(list) == 0 {
		return &relation{node: node, write: node}, nil
	}
	written := b.tableSource(node.Target.Relation, name)
	node.Returns, node.Result = true, append(slices.Clone(written.rows.Vars), written.rows.TableOID)
	targets, err := b.targetList(list, s.child(append([]*source{written}, others...)...).in("RETURNING", subqueries))
	if err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, errSyntax("RETURNING must have at least one column").At(Location(list[0]))
	}
	r, err := b.project(node, targets, false)
	if err != nil {
		return nil, err
	}
	node.Passed, r.write = expr.Columns(plan.Exprs(r.node)...).Filter(node.Input.Columns()), node
	return r, nil
}
