package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Relation is a bound query: a plan, and the columns that it shows.
type Relation struct {
	Node    plan.Node
	Columns []Column
	Write   *plan.Modify
	// Pulled is set if Node yields the columns of some tables, from which the columns are computed.
	Pulled *PulledUp
}

// Column is a column that has a name.
type Column struct {
	plan.Output
	// Literal is set, instead of the column being computed, if its type is left to whoever reads it.
	Literal *expr.Expr
	// Hidden keeps it out of *.
	Hidden bool
	// Computed is set for a column of a relation that has been pulled up.
	Computed *expr.Expr
	// Need is set if reading it takes a privilege.
	Need *usage.Need
	Slot Slot
}

// Expr returns the column's value.
func (c Column) Expr() *expr.Expr {
	if c.Computed != nil {
		return c.Computed
	}
	return c.Var.Expr()
}

// ExprOrLiteral is Expr, except that a literal whose type is still open stays one.
func (c Column) ExprOrLiteral() *expr.Expr {
	if c.Literal != nil {
		return c.Literal
	}
	return c.Expr()
}

// Vars lists the columns that it shows.
func (r *Relation) Vars() []expr.Var { return VarsOf(r.Columns) }

// VarsOf lists the IDs and types of some columns.
func VarsOf(columns []Column) []expr.Var {
	vars := make([]expr.Var, len(columns))
	for i, c := range columns {
		vars[i] = c.Var
	}
	return vars
}

// Source is something in FROM that names can refer to.
type Source struct {
	Name    string // empty for a join with no alias
	Schema  string // set if it is a table under its own name
	Columns []Column
	// QualifiedOnly hides its columns from names without a table, since a join above it shows them.
	QualifiedOnly bool
	// Joined does the same for its system columns alone.
	Joined bool
	// Rows is set if it is a table.
	Rows *plan.RowSource
	// Versions has xmin, and xmax, where they can be read.
	Versions []Column
	// Tables lists those within it that a locking clause reaches, if it is not one itself.
	Tables []*Source
	// All, if set, has the columns of a table or a view as it is now. A view that reads it may know fewer.
	All []Column
	// RowType is set if its rows have a named type.
	RowType types.Type
	// Nullable is set if an outer join may make up its rows.
	Nullable bool
	// Side is then the input of the innermost such join that it is in, and Projects are the nodes above that which list their columns.
	Side     *plan.Node
	Projects []*plan.Project
	// present is a column that is NULL only in the rows which were made up. It is added when it is first needed.
	present *expr.Expr
	// Scalar is set if it is a function of one plain value, which its name then stands for.
	Scalar bool
	// Kind says what it is, if not a table.
	Kind string
	// Need is the privilege to read it, if it is a table or a view.
	Need *usage.Need
}

// Only returns a node that yields just the relation's columns, in order.
func (r *Relation) Only() plan.Node {
	vars := r.Vars()
	if slices.EqualFunc(vars, r.Node.Columns(), func(a, b expr.Var) bool { return a.ID == b.ID }) {
		return r.Node
	}
	return &plan.Project{Input: r.Node, Vars: vars, Exprs: expr.Exprs(vars)}
}

// PulledUp is what a relation that has been pulled up consists of.
type PulledUp struct {
	Sources    []*Source
	Conditions []*expr.Expr
}

// The kinds of source other than tables.
const (
	KindSubquery = "a subquery"
	KindJoin     = "a join"
	KindFunction = "a function"
	KindCTE      = "a WITH query"
)

// Renamed applies a list of column aliases.
func Renamed(columns []Column, aliases []*pg.Node, owner string) ([]Column, error) {
	if len(aliases) > len(columns) {
		return nil, pgerr.New(pgerr.InvalidColumnReference,
			"%s has %d columns available but %d columns specified", owner, len(columns), len(aliases))
	}
	columns = slices.Clone(columns)
	for i, names := 0, syntax.Strings(aliases); i < len(columns) && len(names) > 0; i++ {
		if columns[i].Slot != AddedSlot {
			columns[i].Name, names = names[0], names[1:]
		}
	}
	return columns, nil
}
