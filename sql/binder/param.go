package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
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

func (p *Params) checkResolved() error {
	for i, t := range p.Types {
		if t.Is(types.Unknown) {
			return pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	return nil
}

func (p *Params) ref(index int, location int32) *expr.Expr {
	if p.Values != nil {
		return expr.NewConst(p.Values[index], p.Types[index])
	}
	return &expr.Expr{Op: expr.Param, Index: index, Type: p.Types[index], Location: location}
}

func (b *Binder) param(ref *pg.ParamRef) (*expr.Expr, error) {
	p, n := &b.Params, int(ref.Number)
	if b.stored != nil {
		if i := slices.IndexFunc(b.stored.columns, func(c column) bool { return int(c.Column) == n }); i >= 0 {
			return b.stored.columns[i].Expr(), nil
		}
	}
	if b.variables() != nil {
		if v, found := b.variables().Numbered(n); found {
			return b.read(v, ref.Location), nil
		}
	}
	for p.Open && n <= maxParams && len(p.Types) < n {
		p.Types = append(p.Types, types.Unknown)
	}
	if n < 1 || n > len(p.Types) || b.view != nil {
		return nil, pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n)
	}
	return constrain(p.ref(n-1, ref.Location), p.Types[n-1])
}

// resolve gives a parameter of unknown type the type t, unless another use has already given it one.
func (p *Params) resolve(e *expr.Expr, t types.Type) *expr.Expr {
	if p.Types[e.Index].Is(types.Unknown) {
		p.Types[e.Index] = t.Plain()
	}
	return p.ref(e.Index, e.Location)
}

var literalTypes = [...]types.Type{
	parser.Int4Literal: types.Int4, parser.Int8Literal: types.Int8,
	parser.NumericLiteral: types.Numeric, parser.StringLiteral: types.Unknown,
}

// lift returns the parameter that stands for the literal at a location, or nil.
func (p *Params) lift(location int32) *expr.Expr {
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
	return p.ref(len(p.Lifted)-1, location)
}

func (b *Binder) constant(c *pg.A_Const, s *scope) (*expr.Expr, error) {
	// Whether a shard can be sent a condition may depend on its having an infinite numeric.
	if s.allows&lifting != 0 && b.view == nil && !spellsInfinity(c.GetSval().GetSval()) {
		if e := b.Params.lift(c.Location); e != nil {
			return constrain(e, e.Type)
		}
	}
	switch v := c.Val.(type) {
	case *pg.A_Const_Ival:
		return expr.NewConst(vector.IntValue(int64(v.Ival.Ival)), types.Int4), nil
	case *pg.A_Const_Fval:
		return number(v.Fval.Fval)
	case *pg.A_Const_Boolval:
		return expr.NewBool(v.Boolval.Boolval), nil
	case *pg.A_Const_Sval:
		return expr.NewConst(vector.StringValue(v.Sval.Sval), types.Unknown).At(c.Location), nil
	case *pg.A_Const_Bsval:
		return nil, pgerr.Unsupported("a bit string")
	}
	return expr.NewNull(types.Unknown).At(c.Location), nil
}

func spellsInfinity(text string) bool {
	text = strings.TrimLeft(text, "+-")
	return strings.EqualFold(text, "infinity") || strings.EqualFold(text, "inf")
}

// number gives a numeric literal the narrowest of int4, int8 and numeric that holds it.
func number(text string) (*expr.Expr, error) {
	for _, t := range []types.Type{types.Int4, types.Int8} {
		if v, err := t.ParseText([]byte(text), nil); err == nil {
			return expr.NewConst(v, t), nil
		}
	}
	v, err := types.Numeric.ParseText([]byte(text), nil)
	return expr.NewConst(v, types.Numeric), err
}

// Argument binds what an EXECUTE gives for the parameter with the given index.
func (b *Binder) Argument(node *pg.Node, index int, t types.Type) (*expr.Expr, error) {
	e, err := b.Expression(node, nil, "EXECUTE parameter")
	if err != nil {
		return nil, err
	}
	if !typing.Castable(e.Type, t, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", index+1, e.Type, t).
			WithHint("You will need to rewrite or cast the expression.").At(syntax.Location(node))
	}
	return b.coerce(e, t, builtin.Assignment)
}
