package binder

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Variables are the names that a routine adds to those of its statements. Each is read as a parameter.
type Variables interface {
	// Named finds the variable that a dotted name starts with, and says how many parts name it: 0 if there is none.
	Named(parts []string) (v Variable, used int)
	// Numbered finds the variable that $n means.
	Numbered(n int) (Variable, bool)
	// Table finds a transition table. It returns the number of a variable that is an array of its rows.
	Table(name string) (n int, found bool)
	Precedence() Precedence
}

// Variable is a routine's variable. Index is its place among the values of the parameters.
type Variable struct {
	Index int
	Type  types.Type
}

// Precedence says what a name means that is both a variable's and a column's.
type Precedence uint8

// The choices.
const (
	Ambiguous Precedence = iota
	ColumnWins
	VariableWins
)

// variables returns nil within a view, whose query knows nothing of the routine that reads it.
func (b *Binder) variables() Variables {
	if b.view != nil {
		return b.view.variables
	}
	return b.Params.Variables
}

func (b *Binder) read(v Variable, location int32) *expr.Expr {
	if b.Params.Values != nil {
		return expr.NewConst(b.Params.Values[v.Index], v.Type)
	}
	return &expr.Expr{Op: expr.Param, Index: v.Index, Type: v.Type, Location: location}
}

// ErrUnassigned is the error of using a field of a record variable that has none yet.
func ErrUnassigned(name string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, name).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

// ErrNoField is the error of using a field that a record variable lacks.
func ErrNoField(name, field string) error {
	return pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, name, field)
}

// variableRef binds a name as a variable or a field of one. It returns nil if the name means something else.
func (b *Binder) variableRef(ref *pg.ColumnRef, s *scope) (*expr.Expr, error) {
	variables := b.variables()
	if variables == nil {
		return nil, nil
	}
	parts := syntax.Strings(ref.Fields)
	v, used := variables.Named(parts)
	if used == 0 || used < len(parts)-1 {
		return nil, nil
	}
	name := parts[used-1]
	last := parts[len(parts)-1]
	whole := used == len(parts) || syntax.IsStar(ref)
	field, isColumn := fieldIndex(v.Type, last), false
	if syntax.IsStar(ref) {
		_, _, err := b.findSource(parts[:len(parts)-1], s)
		isColumn = err == nil
	} else {
		found, _, err := b.lookup(parts, s)
		isColumn = found != nil || pgerr.Is(err, pgerr.AmbiguousColumn)
	}
	switch exists := whole || field >= 0; {
	case isColumn && (!exists || variables.Precedence() == ColumnWins):
		return nil, nil
	case isColumn && variables.Precedence() == Ambiguous:
		return nil, pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, strings.Join(parts, ".")).
			WithDetail("It could refer to either a PL/pgSQL variable or a table column.")
	case whole:
		return b.read(v, ref.Location), nil
	case v.Type.Fields == nil:
		return nil, ErrUnassigned(name)
	case !exists:
		return nil, ErrNoField(name, last)
	}
	return fieldAt(b.read(v, ref.Location), field), nil
}

// transitionTable returns what to read in place of a name in FROM, or nil if it is no transition table's.
func (b *Binder) transitionTable(n *pg.RangeVar) *pg.RangeFunction {
	if b.variables() == nil || n.Schemaname != "" {
		return nil
	}
	number, found := b.variables().Table(n.Relname)
	if !found {
		return nil
	}
	rows := pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("pg_catalog"), pg.MakeStrNode("unnest")},
		[]*pg.Node{pg.MakeParamRefNode(int32(number), -1)}, -1)
	return &pg.RangeFunction{Functions: []*pg.Node{pg.MakeListNode([]*pg.Node{rows, {}})}, Alias: cmp.Or(n.Alias, &pg.Alias{Aliasname: n.Relname})}
}

// loneExpression returns what a query selects if it is one expression, with no clause.
func loneExpression(node *pg.Node) *pg.Node {
	query := node.GetSelectStmt()
	if len(query.GetTargetList()) != 1 ||
		!proto.Equal(query, &pg.SelectStmt{TargetList: query.TargetList, Op: query.Op, LimitOption: query.LimitOption}) {
		return nil
	}
	value := query.TargetList[0].GetResTarget().Val
	if syntax.IsStar(value.GetColumnRef()) || syntax.EndsInStar(value) {
		return nil
	}
	return value
}

// Simple binds a query as one expression, which needs no plan. It returns nil if it is more than that, or is wrong.
func (b *Binder) Simple(node *pg.Node) *expr.Expr {
	value := loneExpression(node)
	if value == nil {
		return nil
	}
	b.inlines = true
	b.enterBody()
	e, err := b.Expression(value, nil, "a simple expression")
	if err != nil {
		return nil
	}
	return e
}

// Convert casts as PL/pgSQL assigns: by the assignment cast if there is one, and otherwise through text.
func (b *Binder) Convert(e *expr.Expr, to types.Type) (_ *expr.Expr, err error) {
	if unknown(e.Type) && e.Op != expr.Const || !typing.Castable(e.Type, to, builtin.Assignment) {
		read := to.Base().Plain()
		if e, err = constrain(expr.New(expr.ViaText, read, e), read); err != nil {
			return nil, err
		}
	}
	return b.coerce(e, to, builtin.Assignment)
}

// Assignable reports whether there is an assignment cast between two types.
func Assignable(from, to types.Type) bool { return typing.Castable(from, to, builtin.Assignment) }

// WithPart returns a variable's value with one element, slice or field replaced by another variable's.
func (b *Binder) WithPart(whole Variable, name string, steps []*pg.Node, value Variable) (*expr.Expr, error) {
	s, old := (&scope{}).in("a subscript of an assignment", 0), b.read(whole, -1)
	part, err := b.applySteps(old, steps, s)
	if err == nil {
		part, err = b.Convert(b.read(value, -1), part.Type)
	}
	if err != nil {
		return nil, err
	}
	return b.assignPart(old, &pg.ResTarget{Name: name, Indirection: steps}, part, s)
}
