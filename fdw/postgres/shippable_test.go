package postgres

import (
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// concrete gives an instance of a polymorphic type.
func concrete(t types.Type) types.Type {
	integers, _ := types.ArrayOf(types.Int4)
	switch {
	case t.Is(types.AnyArray), t.Is(types.AnyCompatibleArray):
		return integers
	case t.Is(types.AnyRange):
		return types.Ranges[0]
	case t.Is(types.AnyElement), t.Is(types.AnyCompatible):
		return types.Int4
	}
	return t
}

func TestEveryVersionHasWhatIsSent(t *testing.T) {
	printer := expr.Printer{Custom: func(e *expr.Expr) string {
		return choose(e.Op == expr.Column, "NULL::"+expr.TypeName(e.Type), "")
	}}
	for _, major := range []int{pgtest.Oldest(), pgtest.Newest()} {
		f, sent := newFixture(t, pgtest.New(t, pgtest.Config{Major: major})), 0
		for _, function := range builtin.All() {
			call := expr.NewCall(function).WithType(concrete(function.Result))
			for i, arg := range function.Args {
				call.Args = append(call.Args, expr.Var{ID: expr.ColumnID(i + 1), Type: concrete(arg)}.Expr())
			}
			needs, ok := shippable.Expr(call)
			if len(call.Args) == 0 || !ok || needs.Version > major {
				continue
			}
			sent++
			text := printer.SQL(call) + choose(function.Window != nil, " OVER ()", "")
			if last := len(call.Args) - 1; function.Aggregate != nil && function.Aggregate.WithinGroup {
				text = printer.SQL(expr.NewCall(function, call.Args[:last]...)) + " WITHIN GROUP (ORDER BY " + printer.SQL(call.Args[last]) + ")"
			}
			described, err := f.admin.Prepare(t.Context(), "", "SELECT "+text, nil)
			if err != nil || types.OID(described.Fields[0].DataTypeOID) != call.Type.OID {
				t.Errorf("version %d has no %s that gives %s: %v", major, printer.SQL(call), call.Type, err)
			}
		}
		if sent < 100 {
			t.Errorf("only %d functions are sent", sent)
		}
	}
}
