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

// JoinMethod is how a join finds its pairs.
type JoinMethod uint8

// The methods.
const (
	// NestedLoop keeps the right rows in a list, and tries each with each left row. It serves until another is chosen.
	NestedLoop JoinMethod = iota
	// Lookup runs the right input again for each left row, with that row's values as Params.
	Lookup
	// Hash keeps the right rows in a hash table by their keys.
	Hash
	// HashAlternatives keeps them in a table for each of the Alternatives.
	HashAlternatives
	// MergeJoin reads two inputs that ascend by their keys.
	MergeJoin
)

// Join pairs the rows of two inputs.
type Join struct {
	Kind        JoinKind
	Method      JoinMethod
	Left, Right Node
	On          []*expr.Expr
	JoinKeys
	// Alternatives has the keys of each branch of an OR, which is among On. A pair must have those of some branch equal.
	Alternatives []JoinKeys
	// Band, if not nil, lets a NestedLoop try only the pairs whose ranges overlap. On still has the conditions that it came from.
	Band *Band
	// Provider, if not nil, is an extension's method, which stands in for Hash.
	Provider     CustomProvider
	ProviderName string
	// Filters are those that scans below the left input use.
	Filters []*RuntimeFilter
	// Params are outer values for the right input, computed from each left row by Args. With any, the method must be Lookup.
	Params []expr.Var
	Args   []*expr.Expr
	// Parallel makes the workers of the nearest Gather share one copy of the right input.
	Parallel bool
	// Speculative marks a left join whose right side has rows that the query did not ask for.
	// It stays a left join, so that no condition which can fail moves onto them.
	Speculative bool
	// LeftAllMatch says that the left input has been filtered by the right one's keys, so that each of its rows yields at least one.
	LeftAllMatch bool
	// Needed, if not nil, narrows the columns that it yields.
	Needed *expr.Set
}

// JoinKeys are equalities that a join need not test pair by pair.
type JoinKeys struct {
	// LeftKeys must equal RightKeys, one by one. NULLs equal nothing.
	LeftKeys, RightKeys []*expr.Expr
	// Keyed are the conditions that the keys came from.
	Keyed []*expr.Expr
}

// Band has the start and the end of a range for each input. In "x BETWEEN low AND high", that of x starts and ends there.
type Band struct{ Left, Right [2]*expr.Expr }

// RuntimeFilter stands for the values that one of a hash join's RightKeys has, once the right input has been read.
type RuntimeFilter struct{ Key int }

// FilteredColumn lets a scan drop the rows where a column's value is not in a RuntimeFilter.
type FilteredColumn struct {
	Filter *RuntimeFilter
	Column expr.ColumnID
}

// HasLeftKeys reports whether some keys read only the left input.
func (n *Join) HasLeftKeys(keys []SortKey) bool {
	return !slices.ContainsFunc(KeyExprs(keys), func(e *expr.Expr) bool { return !Within(n.Left)(e) })
}

// Swap exchanges the inputs, and keeps the result. It comes before a method is chosen.
func (n *Join) Swap() { n.Kind, n.Left, n.Right = n.Kind.Swapped(), n.Right, n.Left }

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
	if n.Band != nil {
		v.exprs(n.Band.Left[:])
		v.exprs(n.Band.Right[:])
	}
	for _, keys := range n.Alternatives {
		v.exprs(keys.LeftKeys)
		v.exprs(keys.RightKeys)
	}
}

// Conditions lists all that a pair of rows must meet.
func (n *Join) Conditions() []*expr.Expr { return slices.Concat(n.Keyed, n.On) }
