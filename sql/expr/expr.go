// Package expr is the tree of a scalar expression after binding: names are resolved, and every
// coercion is a node. Trees are immutable, and share their parts.
// It is not offered as API.
package expr

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Op is what a node computes.
type Op uint8

// The operations. The comments name the fields that each uses.
const (
	Const   Op = iota // Value
	Column            // ID: a column of the row at hand
	Outer             // ID: a value that an enclosing query has fixed for this run of a subplan
	Param             // Index: $1 is 0
	Subject           // the first argument of the nearest CaseOf, or the element of the nearest MapArray

	Call      // Func(Args...)
	Relabel   // Args[0], unchanged, as another type or in another collation; Explicit if by COLLATE
	ViaText   // Args[0] cast through its text form
	Fit       // Args[0] fitted to Type.Mod; Explicit if by a cast
	MapArray  // the array Args[0], with Args[1] computed from each element
	MapRow    // Inner[0], computed from the row Args[0] unless that is NULL
	Attempt   // whether Inner[0] can be computed from Args[0], or if the type is a row, the error
	Constrain // Args[0], unchanged, once the checks of its domains, Inner, have passed

	And
	Or
	Not
	IsNull    // of the value itself, even if it is a row
	IsNotNull // likewise
	IsTrue    // never NULL

	Case        // Args: condition, result, ..., and last the ELSE
	CaseOf      // Args[0] is the Subject of the conditions of the Case Args[1]
	Coalesce    // Args
	NullIf      // Args[0] and Args[1], compared by Func, which may need the first converted by Inner[0]
	NotDistinct // likewise, with no Inner
	Greatest    // Args
	Least       // Args
	In          // Func(Args[0], x) for any x of Args[1:]
	AnyOf       // Func(Args[0], x) for any element x of the array Args[1]
	AllOf       // the same for all of them

	Array     // Args are the elements, or arrays of one less dimension
	Subscript // Args[0][Args[1]][Args[2]]...
	Slice     // Args[0][Args[1]:Args[2]]...
	Row       // Args are the fields
	Field     // field number Index of the row Args[0]

	Subquery // Plan, with Args as its outer values
	Nested   // the same, within a tree that a server is to run whole. Plan reads its outer values as Columns
)

// ColumnID names a column throughout a statement's plan.
type ColumnID int32

// Var is a column.
type Var struct {
	ID   ColumnID
	Type types.Type
}

// Subplan is a query within an expression. Package plan has the one implementation.
type Subplan interface {
	// Effects returns those of running it.
	Effects() Effects
}

// Expr is a node.
type Expr struct {
	Op       Op
	Explicit bool
	Spelling Spelling
	ID       ColumnID
	Index    int
	Type     types.Type
	Args     []*Expr
	// Inner are expressions apart from the tree, which read only Args[0], as the InnerValue.
	Inner []*Expr
	Func  *builtin.Function
	Value vector.Value
	Plan  Subplan
	// Location is where a literal, a parameter or a column was written, or -1.
	Location int32
}

// Spelling is how a node was written, where there are several ways. It matters only to printing a definition.
type Spelling uint8

// The spellings.
const (
	Usual      Spelling = iota
	SQLSyntax           // a call such as TRIM(BOTH FROM a)
	AsCall              // a call of a function that a keyword usually stands for
	Unwritten           // an implicit cast that PostgreSQL does not print
	FormatJSON          // the cast that FORMAT JSON stands for
	Returning           // the cast that an SQL/JSON constructor's RETURNING stands for
)

// Spelled returns a copy of the node with another spelling.
func (e *Expr) Spelled(s Spelling) *Expr {
	c := *e
	c.Spelling = s
	return &c
}

// InnerValue is the one column that the Inner expressions of a node read.
func InnerValue(t types.Type) Var { return Var{1, t} }

// New returns a node that has nothing but arguments.
func New(op Op, t types.Type, args ...*Expr) *Expr {
	return &Expr{Op: op, Type: t, Args: args, Location: -1}
}

// NewConst returns a constant.
func NewConst(v vector.Value, t types.Type) *Expr {
	return &Expr{Op: Const, Type: t, Value: v, Location: -1}
}

// NewNull returns a NULL.
func NewNull(t types.Type) *Expr { return NewConst(vector.Null, t) }

// NewBool returns TRUE or FALSE.
func NewBool(b bool) *Expr { return NewConst(vector.BoolValue(b), types.Bool) }

// NewInt8 returns a bigint.
func NewInt8(n int64) *Expr { return NewConst(vector.IntValue(n), types.Int8) }

// NewCall calls a function whose result type is not polymorphic.
func NewCall(f *builtin.Function, args ...*Expr) *Expr {
	return New(Call, f.Result, args...).WithFunc(f)
}

// NewCollate is a COLLATE clause.
func NewCollate(e *Expr, c *types.Collation) *Expr {
	return &Expr{Op: Relabel, Explicit: true, Type: e.Type.WithCollation(c), Args: []*Expr{e}, Location: -1}
}

// IsCollate reports whether e is a COLLATE clause.
func (e *Expr) IsCollate() bool { return e.Op == Relabel && e.Explicit }

// Uncollated returns e without a COLLATE clause around it.
func (e *Expr) Uncollated() *Expr {
	if e.IsCollate() {
		return e.Args[0]
	}
	return e
}

// NewNot negates a condition.
func NewNot(e *Expr) *Expr { return New(Not, types.Bool, e) }

// Expr returns a reference to the column.
func (v Var) Expr() *Expr { return &Expr{Op: Column, ID: v.ID, Type: v.Type, Location: -1} }

// OuterExpr returns a reference to it as an outer value.
func (v Var) OuterExpr() *Expr { return &Expr{Op: Outer, ID: v.ID, Type: v.Type, Location: -1} }

// Exprs returns a reference to each column.
func Exprs(vars []Var) []*Expr {
	exprs := make([]*Expr, len(vars))
	for i, v := range vars {
		exprs[i] = v.Expr()
	}
	return exprs
}

// Types returns the type of each expression.
func Types(exprs []*Expr) []types.Type {
	ts := make([]types.Type, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type
	}
	return ts
}

// Kinds returns the kind of each column.
func Kinds(vars []Var) []vector.Kind {
	kinds := make([]vector.Kind, len(vars))
	for i, v := range vars {
		kinds[i] = v.Type.Kind
	}
	return kinds
}

// Position returns the index of a column among vars, or -1.
func Position(vars []Var, id ColumnID) int {
	for i := range vars {
		if vars[i].ID == id {
			return i
		}
	}
	return -1
}

// Var returns the column that a Column or Outer node refers to.
func (e *Expr) Var() Var { return Var{e.ID, e.Type} }

// WithArgs returns a copy of the node with other arguments.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// WithFunc returns a copy of the node with another function.
func (e *Expr) WithFunc(f *builtin.Function) *Expr {
	c := *e
	c.Func = f
	return &c
}

// WithType returns a copy of the node with another type.
func (e *Expr) WithType(t types.Type) *Expr {
	c := *e
	c.Type = t
	return &c
}

// At returns a copy of the node with a location.
func (e *Expr) At(location int32) *Expr {
	c := *e
	c.Location = location
	return &c
}

// Join combines conditions with And or Or. It accepts any number of them.
func Join(op Op, conditions ...*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return NewBool(op == And)
	case 1:
		return conditions[0]
	}
	return New(op, types.Bool, conditions...)
}

// Split is the reverse of Join, through any nesting. A nil e has no parts.
func Split(op Op, e *Expr) (parts []*Expr) {
	switch {
	case e == nil || e.Op == Const && e.Value.Identical(vector.BoolValue(op == And)):
		return nil
	case e.Op != op:
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		parts = append(parts, Split(op, arg)...)
	}
	return parts
}
