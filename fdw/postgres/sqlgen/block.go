package sqlgen

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// block is one SELECT, without its select list, which is whatever its reader needs. Its expressions read terms.
type block struct {
	// columns defines each column of the plan node that it stands for.
	columns map[expr.ColumnID]*expr.Expr

	// The clauses, in the order in which SQL applies them.
	from       *source
	where      []condition
	grouped    bool
	groupBy    []*expr.Expr
	having     []*expr.Expr
	windowed   bool
	orderBy    []plan.SortKey
	distinctOn []*expr.Expr
	locks      []lock
	// correlated is set if it locks rows, and reads an outer value.
	correlated    bool
	limited       bool
	count, offset *expr.Expr
	withTies      bool
}

// lock is a FOR clause, and the table that it is of.
type lock struct {
	*plan.RowLock
	of *source
}

// stage is a place in that order. ORDER BY has none: sorted rows can still be filtered.
type stage uint8

const (
	scanning stage = iota
	grouping
	windowing
	deduplicating
	locking
	limiting
)

// stage is that of the block's last clause.
func (b *block) stage() stage {
	switch {
	case b.limited:
		return limiting
	case b.locks != nil:
		return locking
	case b.distinctOn != nil:
		return deduplicating
	case b.windowed:
		return windowing
	case b.grouped:
		return grouping
	}
	return scanning
}

// plain reports whether it has only a FROM and a WHERE clause.
func (b *block) plain() bool { return b.stage() == scanning && len(b.orderBy) == 0 }

// computes reports whether any of its columns is more than a term.
func (b *block) computes() bool {
	for _, e := range b.columns {
		if e.Op != expr.Column {
			return true
		}
	}
	return false
}

// source is an item of FROM: a table, a subquery, a WITH query, some functions or a join. The zero value stands for no FROM clause.
type source struct {
	scan *plan.Scan
	// branches has the one block of a subquery, or those of a UNION ALL.
	branches []*block
	with     *with
	// calls yield sets, and so many columns between them. The last is their ordinality, if numbered is set.
	calls    []*expr.Expr
	width    int
	numbered bool
	// number counts the tables, or else the other items, from 0.
	number int

	kind        plan.JoinKind
	left, right *source
	on          []condition
	// lateral lets a subquery read the items before it.
	lateral bool
}

// with is a query that the statement computes once, ahead of its own.
type with struct {
	number int
	// branches has its one block, or the start and the step of a recursion. values has what each gives for its columns.
	branches []*block
	values   [][]*expr.Expr
	distinct bool
}

// nested is a subquery within an expression.
type nested struct {
	kind  plan.SubqueryKind
	query *block
	// value is what it selects. For AnyRow, that is compared with operand by operator.
	value, operand *expr.Expr
	operator       string
}

// condition is an expression, or else EXISTS of a query.
type condition struct {
	test *expr.Expr

	from    *source
	where   []condition
	negated bool
}

func anyVolatile(conditions []condition) bool {
	return slices.ContainsFunc(conditions, func(c condition) bool { return c.test != nil && c.test.Volatile() })
}

// term is a value that a block's expressions read: a column of a FROM item, or a call over several rows.
// They refer to it as a Column whose ID is its place in Query.terms. The plan's own IDs would not do, as the branches of a union share them.
type term struct {
	source *source
	// position is that of a column of a table, a WITH query or some functions.
	position int
	// excluded makes it the row's that ON CONFLICT has refused.
	excluded bool
	// values has a subquery's column as each branch computes it.
	values []*expr.Expr

	call   *call
	nested *nested
}

// call is that of an aggregate or of a window function.
type call struct {
	// StatePart names the function. It has formats only in a partial aggregate.
	builtin.StatePart
	args     []*expr.Expr
	distinct bool
	order    []plan.SortKey
	// withinGroup puts the order after the arguments.
	withinGroup bool
	filter      *expr.Expr
	over        *window
}

type window struct {
	partition []*expr.Expr
	order     []plan.SortKey
	frame     plan.Frame
}
