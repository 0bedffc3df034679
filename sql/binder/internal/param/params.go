package param

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// maxParams is the most that the protocol can bind.
const maxParams = 65535

// Params describes a statement's parameters.
type Params struct {
	// Types has Unknown for those whose context is to decide.
	Types []types.Type
	// Open lets the statement use more parameters than Types lists.
	Open bool
	// Values, if set, are bound as constants, for a plan that suits just them.
	Values []vector.Value
	// Variables, if set, take the place of Types.
	Variables Variables

	// Literals, if set, are those of the statement's Text. The binder turns some into parameters, and lists them in Lifted.
	Text     string
	Literals []parser.Literal
	Lifted   []Lifted
	// LiftsLimits adds those of LIMIT and OFFSET, which are otherwise left for the optimizer to see.
	LiftsLimits bool
}

// Lifted says which literal a parameter stands for.
type Lifted struct {
	Literal int
	Negated bool
}

// CheckResolved refuses a parameter that no use has given a type.
func (p *Params) CheckResolved() error {
	for i, t := range p.Types {
		if t.Is(types.Unknown) {
			return pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	return nil
}

// Ref returns the parameter with an index, or its value if that is known.
func (p *Params) Ref(index int, location int32) *expr.Expr {
	if p.Values != nil {
		return expr.NewConst(p.Values[index], p.Types[index])
	}
	return &expr.Expr{Op: expr.Param, Index: index, Type: p.Types[index], Location: location}
}

// Resolve gives a parameter of unknown type the type t, unless another use has already given it one.
func (p *Params) Resolve(e *expr.Expr, t types.Type) *expr.Expr {
	if p.Types[e.Index].Is(types.Unknown) {
		p.Types[e.Index] = t.Plain()
	}
	return p.Ref(e.Index, e.Location)
}

var literalTypes = [...]types.Type{
	parser.Int4Literal: types.Int4, parser.Int8Literal: types.Int8,
	parser.NumericLiteral: types.Numeric, parser.StringLiteral: types.Unknown,
}

// Lift returns the parameter that stands for the literal at a location, or nil.
func (p *Params) Lift(location int32) *expr.Expr {
	if location < 0 || len(p.Literals) == 0 {
		return nil
	}
	// The parser folds a minus sign into the number after it.
	negated, start := p.Text[location] == '-', location
	if negated {
		start++
	}
	i, found := slices.BinarySearchFunc(p.Literals, start, func(l parser.Literal, start int32) int { return int(l.Start - start) })
	// The least integers of each width have a narrower type than their digits alone.
	if !found || negated && p.Literals[i].Class != parser.Int4Literal {
		return nil
	}
	if p.Lifted = append(p.Lifted, Lifted{i, negated}); len(p.Types) < len(p.Lifted) {
		p.Types = append(p.Types, literalTypes[p.Literals[i].Class])
	}
	return p.Ref(len(p.Lifted)-1, location)
}

// Read returns the value of a variable.
func (p *Params) Read(v Variable, location int32) *expr.Expr {
	if p.Values != nil {
		return expr.NewConst(p.Values[v.Index], v.Type)
	}
	return &expr.Expr{Op: expr.Param, Index: v.Index, Type: v.Type, Location: location}
}

// Extend makes room for $n, if the statement may use more parameters than were declared.
func (p *Params) Extend(n int) {
	for p.Open && n <= maxParams && len(p.Types) < n {
		p.Types = append(p.Types, types.Unknown)
	}
}
