package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// relation is a bound query: a plan, and the columns that it shows.
type relation struct {
	node    plan.Node
	columns []column
	write   *plan.Modify
	// pulled is set if node yields the columns of some tables, from which the columns are computed.
	pulled *pulledUp
}

// column is a column that has a name.
type column struct {
	plan.Output
	// literal is set, instead of the column being computed, if its type is left to whoever reads it.
	literal *expr.Expr
	// hidden keeps it out of *.
	hidden bool
	// computed is set for a column of a relation that has been pulled up.
	computed *expr.Expr
	// need is set if reading it takes a privilege.
	need *need
	slot slot
}

// Expr returns the column's value.
func (c column) Expr() *expr.Expr {
	if c.computed != nil {
		return c.computed
	}
	return c.Var.Expr()
}

// exprOrLiteral is Expr, except that a literal whose type is still open stays one.
func (c column) exprOrLiteral() *expr.Expr {
	if c.literal != nil {
		return c.literal
	}
	return c.Expr()
}

func (r *relation) vars() []expr.Var { return varsOf(r.columns) }

func varsOf(columns []column) []expr.Var {
	vars := make([]expr.Var, len(columns))
	for i, c := range columns {
		vars[i] = c.Var
	}
	return vars
}

// source is something in FROM that names can refer to.
type source struct {
	name    string // empty for a join with no alias
	schema  string // set if it is a table under its own name
	columns []column
	// shown has, in a trace, the names under which it and its columns are printed.
	shown *Spelling
	// qualifiedOnly hides its columns from names without a table, since a join above it shows them.
	qualifiedOnly bool
	// joined does the same for its system columns alone.
	joined bool
	// rows is set if it is a table.
	rows *plan.RowSource
	// tables lists those within it that a locking clause reaches, if it is not one itself.
	tables []*source
	// all, if set, has the columns of a table or a view as it is now. A view that reads it may know fewer.
	all []column
	// rowType is set if its rows have a named type.
	rowType types.Type
	// nullable is set if an outer join may make up its rows.
	nullable bool
	// side is then the input of the innermost such join that it is in, and projects are the nodes above that which list their columns.
	side     *plan.Node
	projects []*plan.Project
	// present is a column that is NULL only in the rows which were made up. It is added when it is first needed.
	present *expr.Expr
	// scalar is set if it is a function of one plain value, which its name then stands for.
	scalar bool
	// kind says what it is, if not a table.
	kind string
	// need is the privilege to read it, if it is a table or a view.
	need *need
}

// scope is one link in the chain of names that an expression can see.
type scope struct {
	parent  *scope
	sources []*source
	// ctes are in the order written, and bound in an order in which each follows those it reads.
	ctes, bound []*cte
	// capture is set where a subplan begins: what is found beyond it arrives as an outer value.
	capture *capture
	// level gathers the aggregates and the like of the SELECT that the sources belong to.
	level *level
	// clause names where the expression at hand is, and allows says what may be there.
	clause string
	allows feature
	// locking has the locking clauses of the query whose FROM clause is being bound.
	locking []*pg.Node
	// top marks the scope of the statement itself.
	top bool
}

// feature is something that only some clauses allow.
type feature uint8

const (
	aggregates feature = 1 << iota
	windows
	setFunctions
	subqueries
	// lifting lets literals become parameters, since their values mean nothing to the binder there.
	lifting
)

func (s *scope) child(sources ...*source) *scope { return &scope{parent: s, sources: sources} }

// in returns the scope for one clause.
func (s *scope) in(clause string, allows feature) *scope {
	c := *s
	c.clause, c.allows = clause, allows
	return &c
}

// subplan returns the scope in which a subplan of s begins.
func (s *scope) subplan() *scope { return &scope{parent: s, capture: &capture{}} }

// capture lists what a subplan needs from outside.
type capture struct {
	params []expr.Var
	args   []*expr.Expr
}

func (b *Binder) captured(c *capture, e *expr.Expr) *expr.Expr {
	i := slices.IndexFunc(c.args, e.Equal)
	if i < 0 {
		i = len(c.args)
		c.params = append(c.params, b.names.For(e))
		c.args = append(c.args, e)
	}
	return c.params[i].OuterExpr()
}

// dropUnused forgets the values that only an outer query's aggregate turned out to need.
func (c *capture) dropUnused(node plan.Node) {
	for i := len(c.params) - 1; i >= 0; i-- {
		if !plan.AnyExpr(node, func(e *expr.Expr) bool { return e.Op == expr.Outer && e.ID == c.params[i].ID }) {
			c.params, c.args = slices.Delete(c.params, i, i+1), slices.Delete(c.args, i, i+1)
		}
	}
}

// bring makes an expression of the scope owner usable in the scope s, which is within it.
func (b *Binder) bring(e *expr.Expr, owner, s *scope) *expr.Expr {
	if s == owner {
		return e
	}
	if e.Op != expr.Column && e.Op != expr.Outer {
		return e.MapArgs(func(arg *expr.Expr) *expr.Expr { return b.bring(arg, owner, s) })
	}
	e = b.bring(e, owner, s.parent)
	if s.capture != nil {
		return b.captured(s.capture, e)
	}
	return e
}
