package scalar

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (b *Binder) param(ref *pg.ParamRef) (*expr.Expr, error) {
	p, n := b.Names.Params, int(ref.Number)
	if b.stored != nil {
		if i := slices.IndexFunc(b.stored.Columns, func(c scope.Column) bool { return int(c.Column) == n }); i >= 0 {
			return b.stored.Columns[i].Expr(), nil
		}
	}
	if b.Names.Variables() != nil {
		if v, found := b.Names.Variables().Numbered(n); found {
			return b.Names.Params.Read(v, ref.Location), nil
		}
	}
	p.Extend(n)
	if n < 1 || n > len(p.Types) || b.Names.Stored != nil {
		return nil, pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n)
	}
	return b.Coercer.Constrain(p.Ref(n-1, ref.Location), p.Types[n-1])
}

func (b *Binder) constant(c *pg.A_Const, s *scope.Scope) (*expr.Expr, error) {
	// Whether a shard can be sent a condition may depend on its having an infinite numeric.
	if s.Allows&scope.AllowLifting != 0 && b.Names.Stored == nil && !spellsInfinity(c.GetSval().GetSval()) {
		if e := b.Names.Params.Lift(c.Location); e != nil {
			return b.Coercer.Constrain(e, e.Type)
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
		bits, err := types.Bit.ParseText([]byte(v.Bsval.Bsval), nil)
		return expr.NewConst(bits, types.Bit), err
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
