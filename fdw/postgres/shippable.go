package postgres

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/timefuncs"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// maxExpressionArgs leaves room in a Bind for the arguments of a query's other expressions.
const maxExpressionArgs = maxParameters / 4

// oldestVersion is that of the oldest PostgreSQL that can be a shard.
const oldestVersion = 13

// These give the same answers in every version from 13 on, on every platform. That rules out
// powers, logarithms and trigonometry, whose last digits vary, and extract, whose type changed.
var (
	shippedOperators = strings.Fields(`= <> < <= > >= + - * / % @ & | # << >> || ^@ ~ !~ ~* !~* ~~ !~~ ~~* !~~*
		@> <@ && -> ->> #> #>> ? ?| ?&`)
	shippedFunctions = strings.Fields(`abs ascii bit_length btrim ceil ceiling char_length character_length date_part date_trunc
		div floor get_bit get_byte initcap isfinite left length like_escape lower lpad ltrim make_date md5 mod octet_length
		position repeat replace reverse right round rpad rtrim scale sign similar_to_escape starts_with strpos substr substring
		to_hex translate trunc upper`)
)

func shippable(e *expr.Expr) bool {
	args := 0
	var visit func(e *expr.Expr) bool
	visit = func(e *expr.Expr) bool {
		switch {
		case !portable(e.Type):
			return false
		case e.Op == expr.Const:
			return !isInfiniteNumeric(e)
		case e.Fixed():
			args++
			return args <= maxExpressionArgs && !e.Has(isInfiniteNumeric)
		}
		return shippableNode(e) && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !visit(arg) })
	}
	return visit(e)
}

func shippableNode(e *expr.Expr) bool {
	if e.OwnVolatility() != builtin.Immutable {
		return e.Func == &timefuncs.ClockSince
	}
	if e.Func != nil && e.Func.Since > oldestVersion {
		return false
	}
	// Casts from jsonb differ between versions on a JSON null.
	if len(e.Args) > 0 && ordersByLocale(e.Args[0].Type) &&
		(e.Op == expr.Greatest || e.Op == expr.Least || e.Func != nil && (e.Func.Cast != builtin.NotACast || orders(e.Func.Compare))) {
		return false
	}
	switch e.Op {
	case expr.Column, expr.Subject, expr.Relabel, expr.And, expr.Or, expr.Not, expr.IsNull, expr.IsNotNull, expr.IsTrue,
		expr.Case, expr.Coalesce, expr.Greatest, expr.Least, expr.Array:
		return true
	case expr.CaseOf:
		// The printer takes the second argument of each test, which holds only for a plain equality.
		for tests := e.Args[1].Args; len(tests) > 1; tests = tests[2:] {
			if tests[0].Comparison() != builtin.Equal || tests[0].Args[1].HasOp(expr.Subject) {
				return false
			}
		}
		return e.Args[1].Op == expr.Case
	case expr.Fit: // it is printed as a cast, which would cut a string that an assignment refuses
		return (e.Explicit || e.Type.Category == types.CategoryNumeric) && !types.HasOutlyingScale(e.Type)
	case expr.ViaText: // newer versions read more spellings
		from := e.Args[0].Type
		return e.Type.Category == types.CategoryString && (isInteger(from) || from.Is(types.Numeric))
	case expr.In, expr.NullIf, expr.NotDistinct:
		return e.Func.Op == "="
	case expr.Call, expr.AnyOf, expr.AllOf:
		f := e.Func
		return f.Cast != builtin.NotACast || slices.Contains(shippedOperators, f.Op) ||
			f.Op == "" && slices.Contains(shippedFunctions, f.Name)
	}
	return false
}

func orders(c builtin.Comparison) bool { return c != 0 && c != builtin.Equal && c != builtin.NotEqual }

// ordersByLocale reports whether a server orders a type's values by its default collation, which no COLLATE overrides.
func ordersByLocale(t types.Type) bool {
	return t.Is(types.JSONB) || t.Elem != nil && ordersByLocale(t.Element())
}

// portable reports whether a type has one OID, and its values one meaning, on every server.
func portable(t types.Type) bool {
	if t = t.Base(); t.UserDefined() {
		return false
	} else if t.Elem != nil {
		return portable(t.Element())
	}
	switch _, builtIn := types.ByOID(t.OID); t.Category {
	case types.CategoryPseudo, types.CategoryUnknown, types.CategoryComposite:
		return false
	default:
		return builtIn && !t.IsReg()
	}
}

func collatable(t types.Type) bool {
	return t.Category == types.CategoryString || t.Elem != nil && collatable(t.Element())
}
