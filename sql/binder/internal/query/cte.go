package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// With binds a statement that may have a WITH clause.
func (b *Binder) With(clause *pg.WithClause, s *scope.Scope, body func(*scope.Scope) (*scope.Relation, error)) (*scope.Relation, error) {
	if clause == nil {
		return body(s)
	}
	inner := s.Child()
	for _, node := range clause.Ctes {
		c := &scope.CTE{Def: node.GetCommonTableExpr(), Owner: inner, Scope: &scope.Scope{Parent: s, CTEs: inner.CTEs}}
		if slices.ContainsFunc(inner.CTEs, func(other *scope.CTE) bool { return other.Def.Ctename == c.Def.Ctename }) {
			return nil, pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, c.Def.Ctename).At(c.Def.Location)
		}
		if c.Def.Ctequery.GetSelectStmt() == nil && !s.Top {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(c.Def.Location)
		}
		if clause.Recursive {
			c.Scope = inner
		}
		inner.CTEs = append(inner.CTEs, c)
	}
	for _, c := range inner.CTEs {
		if err := b.bindCTE(c); err != nil {
			return nil, pgerr.At(err, c.Def.Location)
		}
	}
	r, err := body(inner)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(inner.Bound) {
		r.Node = attach(c, r.Node)
	}
	return r, nil
}

// attach puts the query above the node that reads it, or else in place of its one reader.
func attach(c *scope.CTE, node plan.Node) plan.Node {
	query, writes := c.Result.Node, c.Result.Write != nil
	switch {
	case writes:
	case len(c.Readers) == 0:
		return node
	case len(c.Readers) == 1 && c.Def.Ctematerialized != pg.CTEMaterialize_CTEMaterializeAlways &&
		plan.Volatility(query) != builtin.Volatile && !plan.AnyExpr(query, func(e *expr.Expr) bool { return e.Op == expr.Outer }):
		c.Readers[0].Input, c.Readers[0].Exprs = query, expr.Exprs(c.Rows.Vars)
		return node
	}
	return &plan.With{CTE: c.Rows, Query: query, Input: node, Writes: writes, Materialized: c.Def.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways}
}

func (b *Binder) bindCTE(c *scope.CTE) (err error) {
	switch {
	case c.Result != nil:
		return nil
	case c.Binding:
		return pgerr.New(pgerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, c.Def.Ctename)
	}
	c.Binding = true
	var r *scope.Relation
	stmt := c.Def.Ctequery.GetSelectStmt()
	if slices.Contains(c.Scope.CTEs, c) && stmt.GetOp() == pg.SetOperation_SETOP_UNION && syntax.Mentions(stmt, c.Def.Ctename) {
		r, err = b.With(stmt.WithClause, c.Scope.Child(), func(s *scope.Scope) (*scope.Relation, error) { return b.recursive(c, stmt, s) })
	} else if hasTraversal(c.Def) {
		return pgerr.Syntax("WITH query is not recursive")
	} else {
		r, err = b.Statement(c.Def.Ctequery, c.Scope.Child())
	}
	if err != nil {
		return err
	}
	if r.Columns, err = scope.Renamed(r.Columns, c.Def.Aliascolnames, `WITH query "`+c.Def.Ctename+`"`); err != nil {
		return err
	}
	c.Result, c.Rows, c.Readers = r, &plan.CTE{Name: c.Def.Ctename, Vars: r.Vars()}, nil
	c.Owner.Bound = append(c.Owner.Bound, c)
	return nil
}

func (b *Binder) recursive(c *scope.CTE, stmt *pg.SelectStmt, s *scope.Scope) (*scope.Relation, error) {
	start, err := b.SelectStatement(stmt.Larg, s.Child())
	if err != nil {
		return nil, err
	}
	if start.Columns, err = scope.Renamed(start.Columns, c.Def.Aliascolnames, `WITH query "`+c.Def.Ctename+`"`); err != nil {
		return nil, err
	}
	var order *traversal
	right, own := stmt.Rarg, len(start.Columns)
	if hasTraversal(c.Def) {
		if stmt.Larg.Op != pg.SetOperation_SETOP_NONE {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
		}
		if order, err = b.newTraversal(c.Def, start.Columns); err == nil {
			right, err = order.withEarlier(right)
		}
		if err == nil {
			start, err = b.extend(order, start)
		}
		if err != nil {
			return nil, err
		}
	}
	working := &scope.Relation{}
	for _, column := range start.Columns {
		working.Columns = append(working.Columns, b.Vars.NewColumn(c.Def.Ctename, column.Name, column.Type))
	}
	c.Own = own
	c.Result, c.Rows = working, &plan.CTE{Name: c.Def.Ctename, Vars: working.Vars(), Working: true}
	step, err := b.OpenSelect(right, s.Child())
	if err != nil {
		return nil, err
	}
	if err := b.checkRecursion(c, stmt, step); err != nil {
		return nil, err
	}
	if order != nil && b.Trace.Active() { // the term is printed as it was written
		b.Trace.Targets[stmt.Rarg] = b.Trace.Targets[right][:own]
	}
	node := &plan.RecursiveUnion{Working: c.Rows, Distinct: !stmt.All}
	if node.Start, err = b.conform(start, c.Rows.Vars); err == nil {
		node.Step, err = b.conform(step, c.Rows.Vars)
	}
	if err == nil && order != nil {
		if step, err = b.extend(order, &scope.Relation{Node: node.Step, Columns: working.Columns}); err == nil {
			node.Step, err = b.conform(step, c.Rows.Vars)
		}
	}
	if err == nil && node.Distinct {
		err = aggregate.CheckEquality(expr.Exprs(c.Rows.Vars))
	}
	return &scope.Relation{Node: node, Columns: working.Columns}, err
}

func (b *Binder) checkRecursion(c *scope.CTE, stmt *pg.SelectStmt, step *scope.Relation) error {
	name := c.Def.Ctename
	columns, err := b.commonColumns("UNION", c.Result, step)
	switch {
	case err != nil:
		return err
	case len(stmt.SortClause) > 0 || stmt.LimitCount != nil || stmt.LimitOffset != nil || len(stmt.LockingClause) > 0:
		return pgerr.New(pgerr.FeatureNotSupported, "ORDER BY, LIMIT, OFFSET or FOR UPDATE in a recursive query is not implemented")
	case len(columns) == 0 && !stmt.All:
		return pgerr.Unsupported("a recursive UNION with no columns")
	case len(c.Readers) > 1:
		return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear more than once`, name)
	}
	for i, overall := range columns {
		if first := c.Result.Columns[i].Type; !overall.Type.Same(first) {
			return pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				name, i+1, first, overall.Type).WithHint("Cast the output of the non-recursive term to the correct type.")
		}
	}
	if place := misplacedRecursion(step.Node, c.Rows); place != "" {
		return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear within %s`, name, place)
	}
	return nil
}

// misplacedRecursion names a place where the step reads the working table, and could lose rows as that grows.
func misplacedRecursion(step plan.Node, working *plan.CTE) (place string) {
	reads := func(n plan.Node) bool {
		return plan.Any(n, func(n plan.Node) bool { scan, ok := n.(*plan.CTEScan); return ok && scan.CTE == working })
	}
	plan.Any(step, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Join:
			if n.Kind != plan.Inner && (n.Kind != plan.Left && reads(n.Left) || n.Kind != plan.Right && reads(n.Right)) {
				place = "an outer join"
			}
		case *plan.Aggregate:
			if len(n.Calls) > 0 && reads(n.Input) {
				place = "an aggregate, INTERSECT or EXCEPT"
			}
		}
		if slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool { return reads(s.Input) }) {
			place = "a subquery"
		}
		return place != ""
	})
	return place
}

// ReadCTE binds a reference to a WITH query.
func (b *Binder) ReadCTE(c *scope.CTE, alias string) (*scope.Relation, error) {
	if err := b.bindCTE(c); err != nil {
		return nil, err
	}
	if write := c.Result.Write; write != nil && len(c.Result.Columns) == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.Def.Ctename)
	}
	r := &scope.Relation{}
	for i, column := range c.Result.Columns {
		r.Columns = append(r.Columns, b.Vars.NewColumn(alias, column.Name, column.Type))
		r.Columns[i].Hidden = c.Rows.Working && i >= c.Own
	}
	reader := plan.Extend(&plan.CTEScan{CTE: c.Rows, Alias: alias, Vars: r.Vars()})
	r.Node, c.Readers = reader, append(c.Readers, reader)
	return r, nil
}
