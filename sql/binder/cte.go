package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// cte is a WITH query.
type cte struct {
	def *pg.CommonTableExpr
	// It is bound in scope, and seen by those within owner.
	scope, owner *scope
	// result is nil until it is bound. While a recursive query's step is, it describes the working table.
	result  *relation
	rows    *plan.CTE
	binding bool
	// own counts a recursive query's columns, without those of SEARCH and CYCLE.
	own int
	// readers has a node for each reference, which passes on the columns of a CTEScan.
	readers []*plan.Project
}

// with binds a statement that may have a WITH clause.
func (b *Binder) with(clause *pg.WithClause, s *scope, body func(*scope) (*relation, error)) (*relation, error) {
	if clause == nil {
		return body(s)
	}
	inner := s.child()
	for _, node := range clause.Ctes {
		c := &cte{def: node.GetCommonTableExpr(), owner: inner, scope: &scope{parent: s, ctes: inner.ctes}}
		if slices.ContainsFunc(inner.ctes, func(other *cte) bool { return other.def.Ctename == c.def.Ctename }) {
			return nil, pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, c.def.Ctename).At(c.def.Location)
		}
		if c.def.Ctequery.GetSelectStmt() == nil && !s.top {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(c.def.Location)
		}
		if clause.Recursive {
			c.scope = inner
		}
		inner.ctes = append(inner.ctes, c)
	}
	for _, c := range inner.ctes {
		if err := b.bindCTE(c); err != nil {
			return nil, at(err, c.def.Location)
		}
	}
	r, err := body(inner)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(inner.bound) {
		r.node = c.attach(r.node)
	}
	return r, nil
}

// attach puts the query above the node that reads it, or else in place of its one reader.
func (c *cte) attach(node plan.Node) plan.Node {
	query, writes := c.result.node, c.result.write != nil
	switch {
	case writes:
	case len(c.readers) == 0:
		return node
	case len(c.readers) == 1 && c.def.Ctematerialized != pg.CTEMaterialize_CTEMaterializeAlways &&
		plan.Volatility(query) != builtin.Volatile && !plan.AnyExpr(query, func(e *expr.Expr) bool { return e.Op == expr.Outer }):
		c.readers[0].Input, c.readers[0].Exprs = query, expr.Exprs(c.rows.Vars)
		return node
	}
	return &plan.With{CTE: c.rows, Query: query, Input: node, Writes: writes}
}

func (b *Binder) bindCTE(c *cte) (err error) {
	switch {
	case c.result != nil:
		return nil
	case c.binding:
		return pgerr.New(pgerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, c.def.Ctename)
	}
	c.binding = true
	var r *relation
	stmt := c.def.Ctequery.GetSelectStmt()
	if slices.Contains(c.scope.ctes, c) && stmt.GetOp() == pg.SetOperation_SETOP_UNION && syntax.Mentions(stmt, c.def.Ctename) {
		r, err = b.with(stmt.WithClause, c.scope.child(), func(s *scope) (*relation, error) { return b.recursive(c, stmt, s) })
	} else if hasTraversal(c.def) {
		return errSyntax("WITH query is not recursive")
	} else {
		r, err = b.query(c.def.Ctequery, c.scope.child())
	}
	if err != nil {
		return err
	}
	if r.columns, err = renamed(r.columns, c.def.Aliascolnames, `WITH query "`+c.def.Ctename+`"`); err != nil {
		return err
	}
	c.result, c.rows, c.readers = r, &plan.CTE{Name: c.def.Ctename, Vars: r.vars()}, nil
	c.owner.bound = append(c.owner.bound, c)
	return nil
}

func (b *Binder) recursive(c *cte, stmt *pg.SelectStmt, s *scope) (*relation, error) {
	start, err := b.selectStatement(stmt.Larg, s.child())
	if err != nil {
		return nil, err
	}
	if start.columns, err = renamed(start.columns, c.def.Aliascolnames, `WITH query "`+c.def.Ctename+`"`); err != nil {
		return nil, err
	}
	var order *traversal
	right, own := stmt.Rarg, len(start.columns)
	if hasTraversal(c.def) {
		if stmt.Larg.Op != pg.SetOperation_SETOP_NONE {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
		}
		if order, err = b.newTraversal(c.def, start.columns); err == nil {
			right, err = order.withEarlier(right)
		}
		if err == nil {
			start, err = b.extend(order, start)
		}
		if err != nil {
			return nil, err
		}
	}
	working := &relation{}
	for _, column := range start.columns {
		working.columns = append(working.columns, b.newColumn(c.def.Ctename, column.Name, column.Type))
	}
	c.own = own
	c.result, c.rows = working, &plan.CTE{Name: c.def.Ctename, Vars: working.vars(), Working: true}
	step, err := b.openSelect(right, s.child())
	if err != nil {
		return nil, err
	}
	if err := b.checkRecursion(c, stmt, step); err != nil {
		return nil, err
	}
	node := &plan.RecursiveUnion{Working: c.rows, Distinct: !stmt.All}
	if node.Start, err = b.conform(start, c.rows.Vars); err == nil {
		node.Step, err = b.conform(step, c.rows.Vars)
	}
	if err == nil && order != nil {
		if step, err = b.extend(order, &relation{node: node.Step, columns: working.columns}); err == nil {
			node.Step, err = b.conform(step, c.rows.Vars)
		}
	}
	if err == nil && node.Distinct {
		err = checkEquality(expr.Exprs(c.rows.Vars))
	}
	return &relation{node: node, columns: working.columns}, err
}

func (b *Binder) checkRecursion(c *cte, stmt *pg.SelectStmt, step *relation) error {
	name := c.def.Ctename
	columns, err := b.commonColumns("UNION", c.result, step)
	switch {
	case err != nil:
		return err
	case len(stmt.SortClause) > 0 || stmt.LimitCount != nil || stmt.LimitOffset != nil || len(stmt.LockingClause) > 0:
		return pgerr.New(pgerr.FeatureNotSupported, "ORDER BY, LIMIT, OFFSET or FOR UPDATE in a recursive query is not implemented")
	case len(columns) == 0 && !stmt.All:
		return pgerr.Unsupported("a recursive UNION with no columns")
	case len(c.readers) > 1:
		return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear more than once`, name)
	}
	for i, overall := range columns {
		if first := c.result.columns[i].Type; !overall.Type.Same(first) {
			return pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				name, i+1, first, overall.Type).WithHint("Cast the output of the non-recursive term to the correct type.")
		}
	}
	if place := misplacedRecursion(step.node, c.rows); place != "" {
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

func findCTE(name string, s *scope) *cte {
	for ; s != nil; s = s.parent {
		for _, c := range s.ctes {
			if c.def.Ctename == name {
				return c
			}
		}
	}
	return nil
}

// readCTE binds a reference to a WITH query.
func (b *Binder) readCTE(c *cte, alias string) (*relation, error) {
	if err := b.bindCTE(c); err != nil {
		return nil, err
	}
	if write := c.result.write; write != nil && len(c.result.columns) == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.def.Ctename)
	}
	r := &relation{}
	for i, column := range c.result.columns {
		r.columns = append(r.columns, b.newColumn(alias, column.Name, column.Type))
		r.columns[i].hidden = c.rows.Working && i >= c.own
	}
	reader := plan.Extend(&plan.CTEScan{CTE: c.rows, Alias: alias, Vars: r.vars()})
	r.node, c.readers = reader, append(c.readers, reader)
	return r, nil
}
