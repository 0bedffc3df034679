package coerce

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

// IsDomain reports whether a type is itself a domain.
func IsDomain(t types.Type) bool { return t.Domain != nil }

// Constrain gives e, which has the representation of type t, that type, and checks all the domains within it.
// Codecs know nothing of constraints, so whatever they have read passes through here.
func (c *Coercer) Constrain(e *expr.Expr, t types.Type) (_ *expr.Expr, err error) {
	if !t.Has(IsDomain) {
		return e, nil
	}
	checked := expr.New(expr.Constrain, t, e)
	checked.Inner, err = c.domainChecks(t, t)
	return checked, err
}

// domainChecks lists expressions that fail unless the InnerValue is valid for t. Errors name the type outermost.
func (c *Coercer) domainChecks(t, outermost types.Type) (checks []*expr.Expr, err error) {
	value := expr.InnerValue(t.Base()).Expr()
	switch {
	case t.Domain != nil:
		checks, err = c.domainChecks(t.Domain.Base, outermost)
		require := func(condition *expr.Expr, name string) *expr.Expr {
			text := func(s string) *expr.Expr { return expr.NewConst(vector.StringValue(s), types.Text) }
			return expr.NewCall(typefuncs.CheckDomain, condition, text(outermost.String()), text(name))
		}
		if t.Domain.NotNull {
			checks = slices.Insert(checks, 0, require(expr.New(expr.IsNotNull, types.Bool, value), ""))
		}
		for _, check := range slices.SortedFunc(slices.Values(t.Domain.Checks), func(a, b types.Check) int { return cmp.Compare(a.Name, b.Name) }) {
			condition, err := c.loadFormula(check.Formula, t.Domain.Base)
			if err != nil {
				return nil, err
			}
			checks = append(checks, require(condition, check.Name))
		}
	case !t.Has(IsDomain):
	case t.Elem != nil:
		element, err := c.Constrain(expr.New(expr.Subject, t.Element()), t.Element())
		return []*expr.Expr{expr.New(expr.MapArray, t, value, element)}, err
	default:
		fields := make([]*expr.Expr, len(t.Fields))
		for i := 0; i < len(fields) && err == nil; i++ {
			fields[i], err = c.Constrain(FieldAt(value, i), t.Fields[i].Type)
		}
		checks = []*expr.Expr{mapRow(value, t, fields)}
	}
	return checks, err
}

func (c *Coercer) loadFormula(f types.Formula, value types.Type) (*expr.Expr, error) {
	return c.Load(&catalog.Expression{SQL: f.SQL, Types: f.Types, Locale: f.Locale}, (&catalog.Type{Base: &value}).AsTable())
}

// DomainDefault is the value of a column of a domain that has no default of its own.
func (c *Coercer) DomainDefault(t types.Type) (*expr.Expr, error) {
	if t.Domain.Default == nil {
		return c.Constrain(expr.NewNull(t.Base()), t)
	}
	e, err := c.loadFormula(*t.Domain.Default, t.Domain.Base)
	if err != nil {
		return nil, err
	}
	return c.Coerce(e, t, builtin.Assignment)
}

// CheckedCall checks the domains within a value that came from a call, if the function read it from text.
func (c *Coercer) CheckedCall(value, call *expr.Expr) (*expr.Expr, error) {
	if call.Op == expr.Call && call.Func.Populates {
		return c.Constrain(value, call.Type)
	}
	return value, nil
}
