package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
)

// JoinKind says which rows a join yields.
type JoinKind uint8

// The kinds. Semi and Anti yield only left columns, RightSemi and RightAnti only right ones.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	Semi
	Anti
	RightSemi
	RightAnti
)

// Swapped is the kind that gives the same rows with the inputs exchanged.
func (k JoinKind) Swapped() JoinKind {
	return [...]JoinKind{Inner, Right, Left, Full, RightSemi, RightAnti, Semi, Anti}[k]
}

// KeepsUnmatchedLeft reports whether the join yields the left rows that match nothing.
func (k JoinKind) KeepsUnmatchedLeft() bool { return k == Left || k == Full || k == Anti }

// KeepsUnmatchedRight reports the same of right rows.
func (k JoinKind) KeepsUnmatchedRight() bool { return k.Swapped().KeepsUnmatchedLeft() }

func (k JoinKind) String() string {
	return [...]string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti"}[k]
}

// Join pairs the rows of two inputs. With Params, the right input runs again for each left row.
// Otherwise it is read once: into a hash table if there are keys, or else into a list.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          []*expr.Expr

	// LeftKeys must equal RightKeys, pair by pair. NULLs equal nothing.
	LeftKeys, RightKeys []*expr.Expr
	// Keyed are the conditions that the keys came from.
	Keyed []*expr.Expr

	// Merge says that both inputs ascend by their keys, and need no hash table.
	Merge bool
	// Filters are those that scans below the left input use.
	Filters []*KeyFilter

	// Params are outer values for the right input, computed from each left row by Args.
	Params []expr.Var
	Args   []*expr.Expr

	// Parallel makes the workers of the nearest Gather share one copy of the right input.
	Parallel bool

	// Needed, if not nil, narrows the columns that it yields.
	Needed *expr.Set
}

// KeyFilter stands for the values that one of a hash join's RightKeys has, once the right input has been read.
type KeyFilter struct{ Key int }

// Sieve lets a scan drop the rows where a column's value is not in a KeyFilter.
type Sieve struct {
	Filter *KeyFilter
	Column expr.ColumnID
}

// Columns implements Node.
func (n *Join) Columns() (vars []expr.Var) {
	switch n.Kind {
	case Semi, Anti:
		return n.Left.Columns()
	case RightSemi, RightAnti:
		return n.Right.Columns()
	}
	vars = slices.Concat(n.Left.Columns(), n.Right.Columns())
	if n.Needed != nil {
		return n.Needed.Filter(vars)
	}
	return vars
}

// Visit implements Node.
func (n *Join) Visit(v Visitor) {
	v.input(&n.Left)
	v.input(&n.Right)
	for _, list := range [][]*expr.Expr{n.On, n.LeftKeys, n.RightKeys, n.Args} {
		v.exprs(list)
	}
}

// Conditions lists all that a pair of rows must meet.
func (n *Join) Conditions() []*expr.Expr { return slices.Concat(n.Keyed, n.On) }
