package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

func (b *Binder) callRoutine(r *catalog.Routine, args []*expr.Expr) (*expr.Expr, error) {
	call, _, err := b.Routines.RoutineCall(catalog.QualifiedName{}, []*catalog.Routine{r}, nil, routine.CallArguments{Values: args})
	if call == nil && err == nil {
		err = pgerr.New(pgerr.UndefinedFunction, "function %s does not take these arguments", b.Names.Resolver.RoutineSignature(r))
	}
	return call, err
}

// chooseOperator returns the user's operator that takes some operands best, or nil if a built-in one does.
func (b *Binder) chooseOperator(name catalog.QualifiedName, operands ...*expr.Expr) (*catalog.Operator, error) {
	overloads, _ := b.Names.Operators(name.String())
	overloads = slices.Clip(overloads)
	own, args := map[*builtin.Function]*catalog.Operator{}, expr.Types(operands)
	for _, o := range b.Names.UserOperators(name) {
		sameID := func(x, y types.Type) bool { return x.ID() == y.ID() }
		hidden := slices.ContainsFunc(overloads, func(f *builtin.Function) bool { return slices.EqualFunc(f.Args, o.Args, sameID) })
		if !hidden && slices.EqualFunc(o.Args, args, sameID) { // even if that is by a domain alone
			return o, nil
		} else if !hidden {
			f := &builtin.Function{Args: o.Args, Result: o.Result}
			overloads, own[f] = append(overloads, f), o
		}
	}
	f, err := typing.ChooseOperator(overloads, name.String(), args...)
	return own[f], err
}

// applyOperator resolves an operator among the built-in ones and the users'.
func (b *Binder) applyOperator(name catalog.QualifiedName, operands ...*expr.Expr) (*expr.Expr, error) {
	return b.Coercer.WithImplicitCasts(operands, func(operands []*expr.Expr) (*expr.Expr, error) {
		o, err := b.chooseOperator(name, operands...)
		if err != nil {
			return nil, err
		} else if o == nil {
			return b.Coercer.Operator(name.String(), operands...)
		}
		if b.Names.Stored == nil || b.Names.Stored.Recording {
			if err := b.Names.Resolver.CheckSchemaOf(name); err != nil {
				return nil, err
			}
		}
		b.Names.Stored.NoteChoice(name.String(), o)
		typed, err := b.Coercer.Apply(&builtin.Function{Args: o.Args, Result: types.Void}, operands)
		if err != nil {
			return nil, err
		}
		call, err := b.Coercer.CallStep(o.Function, typed.Args)
		if err != nil || o.Function.OID == 0 {
			return call, err
		}
		if call.Func.Operator = o.OID; b.Inlines {
			return b.Inline(call), nil
		}
		return call, nil
	})
}

// userOperation binds an operation whose name some user's operator has. It returns nil for one that it leaves to the built-in operators.
func (b *Binder) userOperation(n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	name, err := syntax.DottedName(syntax.Strings(n.Name))
	if err != nil || b.Names.UserOperators(name) == nil || n.Lexpr.GetRowExpr() != nil {
		return nil, err
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		operands, err := b.Exprs(slices.DeleteFunc([]*pg.Node{n.Lexpr, n.Rexpr}, func(n *pg.Node) bool { return n == nil }), s)
		if err != nil {
			return nil, err
		}
		return b.applyOperator(name, operands...)
	}
	return nil, nil
}

// usesUserOperator reports whether a bare name means a user's operator for some operands.
func (b *Binder) usesUserOperator(name string, operands ...*expr.Expr) bool {
	if bare := (catalog.QualifiedName{Name: name}); b.Names.UserOperators(bare) != nil {
		o, _ := b.chooseOperator(bare, operands...)
		return o != nil
	}
	return false
}

// builtinOperator is for the constructs that keep the operator's function, and so cannot take a user's.
func (b *Binder) builtinOperator(construct, name string, operands ...*expr.Expr) (*expr.Expr, error) {
	if b.usesUserOperator(name, operands...) {
		return nil, pgerr.Unsupported("a user-defined operator in %s", construct)
	}
	return b.Coercer.Operator(name, operands...)
}

// inByUserOperator spells IN out as a comparison with each item.
func (b *Binder) inByUserOperator(left *expr.Expr, items []*expr.Expr) (_ *expr.Expr, err error) {
	alternatives := make([]*expr.Expr, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		if alternatives[i], err = b.applyOperator(catalog.QualifiedName{Name: "="}, left, items[i]); err == nil {
			alternatives[i], err = b.Coercer.Require(alternatives[i], types.Bool, "IN")
		}
	}
	return expr.Join(expr.Or, alternatives...), err
}
