package binder

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/typefuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func isDomain(t types.Type) bool { return t.Domain != nil }

// constrain gives e, which has the representation of type t, that type, and checks all the domains within it.
// Codecs know nothing of constraints, so whatever they have read passes through here.
func constrain(e *expr.Expr, t types.Type) (_ *expr.Expr, err error) {
	if !t.Has(isDomain) {
		return e, nil
	}
	checked := expr.New(expr.Constrain, t, e)
	checked.Inner, err = domainChecks(t, t)
	return checked, err
}

// domainChecks lists expressions that fail unless the InnerValue is valid for t. Errors name the type outermost.
func domainChecks(t, outermost types.Type) (checks []*expr.Expr, err error) {
	value := expr.InnerValue(t.Base()).Expr()
	switch {
	case t.Domain != nil:
		checks, err = domainChecks(t.Domain.Base, outermost)
		require := func(condition *expr.Expr, name string) *expr.Expr {
			text := func(s string) *expr.Expr { return expr.NewConst(vector.StringValue(s), types.Text) }
			return expr.NewCall(typefuncs.CheckDomain, condition, text(outermost.String()), text(name))
		}
		if t.Domain.NotNull {
			checks = slices.Insert(checks, 0, require(expr.New(expr.IsNotNull, types.Bool, value), ""))
		}
		for _, check := range slices.SortedFunc(slices.Values(t.Domain.Checks), func(a, b types.Check) int { return cmp.Compare(a.Name, b.Name) }) {
			condition, err := loadFormula(check.Formula, t.Domain.Base)
			if err != nil {
				return nil, err
			}
			checks = append(checks, require(condition, check.Name))
		}
	case !t.Has(isDomain):
	case t.Elem != nil:
		element, err := constrain(expr.New(expr.Subject, t.Element()), t.Element())
		return []*expr.Expr{expr.New(expr.MapArray, t, value, element)}, err
	default:
		fields := make([]*expr.Expr, len(t.Fields))
		for i := 0; i < len(fields) && err == nil; i++ {
			fields[i], err = constrain(fieldAt(value, i), t.Fields[i].Type)
		}
		checks = []*expr.Expr{mapRow(value, t, fields)}
	}
	return checks, err
}

func loadFormula(f types.Formula, value types.Type) (*expr.Expr, error) {
	return Load(&catalog.Expression{SQL: f.SQL, Types: f.Types}, (&catalog.Type{Base: &value}).AsTable())
}

// DomainDefault is the value of a column of a domain that has no default of its own.
func DomainDefault(t types.Type) (*expr.Expr, error) {
	if t.Domain.Default == nil {
		return constrain(expr.NewNull(t.Base()), t)
	}
	e, err := loadFormula(*t.Domain.Default, t.Domain.Base)
	if err != nil {
		return nil, err
	}
	return (&Binder{Format: &types.Format{}}).coerce(e, t, builtin.Assignment)
}

// checkedCall checks the domains within a value that came from a call, if the function read it from text.
func checkedCall(value, call *expr.Expr) (*expr.Expr, error) {
	if call.Op == expr.Call && call.Func.Populates {
		return constrain(value, call.Type)
	}
	return value, nil
}
