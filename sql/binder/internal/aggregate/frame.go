package aggregate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/timefuncs"
	"github.com/tributarydb/tributary/sql/builtin/windowfuncs"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// The parser's bits for a frame clause.
const (
	frameWritten        = 0x1
	frameRows           = 0x4
	frameGroups         = 0x8
	frameStartUnbounded = 0x20
	frameEndUnbounded   = 0x100
	frameStartPreceding = 0x800
	frameEndPreceding   = 0x1000
	frameExcludeRow     = 0x8000
	frameExcludeGroup   = 0x10000
	frameExcludeTies    = 0x20000
)

func sameFrame(a, b plan.Frame) bool {
	same := func(a, b plan.FrameBound) bool {
		return a.Unbounded == b.Unbounded && a.Preceding == b.Preceding && a.Offset.Equal(b.Offset)
	}
	return a.Unit == b.Unit && a.Exclude == b.Exclude && same(a.Start, b.Start) && same(a.End, b.End)
}

func (b *Binder) frame(def *pg.WindowDef, order []plan.SortKey, s *scope.Scope) (f plan.Frame, err error) {
	has := func(bit int32) bool { return def.FrameOptions&bit != 0 }
	word := "RANGE"
	if has(frameRows) {
		f.Unit, word = plan.RowsUnit, "ROWS"
	} else if has(frameGroups) {
		f.Unit, word = plan.GroupsUnit, "GROUPS"
	}
	for bit, exclusion := range frameExclusions {
		if has(bit) {
			f.Exclude = exclusion
		}
	}
	if f.Unit == plan.GroupsUnit && len(order) == 0 {
		return f, errWindowing("GROUPS mode requires an ORDER BY clause")
	}
	f.Start = plan.FrameBound{Unbounded: has(frameStartUnbounded), Preceding: has(frameStartPreceding)}
	f.End = plan.FrameBound{Unbounded: has(frameEndUnbounded), Preceding: has(frameEndPreceding)}
	s = s.In(word, scope.AllowSubqueries)
	if err = b.frameOffset(&f.Start, false, def.StartOffset, order, s); err == nil {
		err = b.frameOffset(&f.End, true, def.EndOffset, order, s)
	}
	return f, err
}

// rangeTypes gives, for the type of a RANGE's key, the type of its offsets, and one in which adding them cannot overflow.
var rangeTypes = map[types.OID]struct{ offset, wide types.Type }{
	types.Int2.OID:        {types.Int8, types.Numeric},
	types.Int4.OID:        {types.Int8, types.Numeric},
	types.Int8.OID:        {types.Int8, types.Numeric},
	types.Float4.OID:      {types.Float8, types.Float8},
	types.Float8.OID:      {types.Float8, types.Float8},
	types.Numeric.OID:     {types.Numeric, types.Numeric},
	types.Date.OID:        {types.Interval, types.Timestamp},
	types.Timestamp.OID:   {types.Interval, types.Timestamp},
	types.Timestamptz.OID: {types.Interval, types.Timestamptz},
	types.Time.OID:        {types.Interval, types.Interval},
	types.Interval.OID:    {types.Interval, types.Interval},
}

func (b *Binder) frameOffset(bound *plan.FrameBound, isEnd bool, node *pg.Node, order []plan.SortKey, s *scope.Scope) (err error) {
	switch {
	case node == nil:
		return nil
	case s.Clause != "RANGE":
		bound.Offset, err = b.Scalar.Typed(node, s, types.Int8, s.Clause)
	case len(order) != 1:
		return errWindowing("RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	default:
		err = b.rangeOffset(bound, node, order[0], s)
	}
	if err != nil {
		return err
	}
	if bound.Offset.HasOp(expr.Column) {
		return pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", s.Clause).At(syntax.Location(node))
	}
	bound.Negative, err = b.Coercer.Operator("<", bound.Offset, quoted("0"))
	if err != nil || bound.Offset.Type.Kind == vector.Int || bound.Offset.Type.Is(types.Interval) {
		return err
	}
	return b.allowForNaN(bound, isEnd != order[0].Descending)
}

func quoted(text string) *expr.Expr { return expr.NewConst(vector.StringValue(text), types.Unknown) }

// allowForNaN refuses NaN as an offset, and reads the NaN of infinity less infinity as no limit at all.
func (b *Binder) allowForNaN(bound *plan.FrameBound, upper bool) (err error) {
	isNaN := func(e *expr.Expr) (test *expr.Expr) {
		if err == nil {
			test, err = b.Coercer.Operator("=", e, quoted("NaN"))
		}
		return test
	}
	bound.Negative = expr.Join(expr.Or, bound.Negative, isNaN(bound.Offset))
	undefined := expr.Join(expr.And, isNaN(bound.Limit), expr.NewNot(isNaN(bound.Key)))
	widest := quoted("-Infinity")
	if upper {
		widest = quoted("Infinity")
	}
	if err == nil {
		widest, err = b.Coercer.Cast(widest, bound.Limit.Type)
	}
	bound.Limit = expr.New(expr.Case, bound.Limit.Type, undefined, widest, bound.Limit)
	return err
}

func (b *Binder) rangeOffset(bound *plan.FrameBound, node *pg.Node, key plan.SortKey, s *scope.Scope) error {
	offset, err := b.Scalar.Expr(node, s)
	if err != nil {
		return err
	}
	t, ok := rangeTypes[key.Expr.Type.OID]
	if !ok || !typing.Castable(offset.Type, t.offset, builtin.Implicit) {
		return pgerr.Unsupported("RANGE with offset PRECEDING/FOLLOWING for column type %s and offset type %s",
			key.Expr.Type.Plain(), offset.Type.Plain())
	}
	if bound.Offset, err = b.Coercer.Coerce(offset, t.offset, builtin.Implicit); err != nil {
		return err
	}
	if bound.Key, err = b.Coercer.Cast(key.Expr, t.wide); err != nil {
		return err
	}
	if key.Expr.Type.Is(types.Time) {
		bound.Offset = expr.NewCall(&timefuncs.FrameTimeOffset, bound.Offset)
	}
	op, unbounded := "+", &windowfuncs.FrameAbove
	if bound.Preceding != key.Descending {
		op, unbounded = "-", &windowfuncs.FrameBelow
	}
	if t.wide.Is(types.Float8) {
		bound.Limit = expr.NewCall(unbounded, bound.Key, bound.Offset)
		return nil
	}
	bound.Limit, err = b.Coercer.Operator(op, bound.Key, bound.Offset)
	return err
}

var frameExclusions = map[int32]plan.Exclusion{
	frameExcludeRow:   plan.ExcludeRow,
	frameExcludeGroup: plan.ExcludeGroup,
	frameExcludeTies:  plan.ExcludeTies,
}
