package expr

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Versus reads a comparison as "key Compare other", for a side that is accepted by isKey.
func (e *Expr) Versus(isKey func(*Expr) bool) (compare builtin.Comparison, other *Expr) {
	switch compare = e.Comparison(); {
	case compare == 0:
	case isKey(e.Args[0].Bare()):
		return compare, e.Args[1]
	case isKey(e.Args[1].Bare()):
		return compare.Commuted(), e.Args[0]
	}
	return 0, nil
}

// NullIfAny reports whether e is sure to be NULL when all the nodes that isNull accepts are.
func (e *Expr) NullIfAny(isNull func(*Expr) bool) bool {
	null := func(arg *Expr) bool { return arg.NullIfAny(isNull) }
	if isNull(e) {
		return true
	}
	switch e.Op {
	case Call:
		return !e.Func.CalledOnNull && slices.ContainsFunc(e.Args, null)
	case Relabel, ViaText, Fit, MapArray, Not, In, NullIf, Field, Subscript:
		return null(e.Args[0])
	}
	return false
}

// Rejects reports whether a condition cannot be true when all the nodes that isNull accepts are NULL.
func (e *Expr) Rejects(isNull func(*Expr) bool) bool {
	switch e.Op {
	case And:
		return slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Rejects(isNull) })
	case Or:
		return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.Rejects(isNull) })
	case IsNotNull, IsTrue, AnyOf:
		return e.Args[0].NullIfAny(isNull) && (e.Func == nil || !e.Func.CalledOnNull)
	}
	return e.NullIfAny(isNull)
}

// Implies reports whether claim is sure to be true where all the facts are. It may miss that it is.
func Implies(facts []*Expr, claim *Expr) bool {
	implied := func(part *Expr) bool { return Implies(facts, part) }
	switch {
	case slices.ContainsFunc(facts, claim.Equal):
		return true
	case claim.Op == And:
		return !slices.ContainsFunc(claim.Args, func(part *Expr) bool { return !implied(part) })
	case claim.Op == Or:
		return slices.ContainsFunc(claim.Args, implied)
	case claim.Op == IsNotNull:
		return slices.ContainsFunc(facts, func(fact *Expr) bool { return fact.Rejects(claim.Args[0].Equal) })
	}
	return slices.ContainsFunc(facts, func(fact *Expr) bool { return narrower(fact, claim) })
}

// narrower reports whether fact and claim compare one key with constants, and fact lets through no more than claim.
func narrower(fact, claim *Expr) bool {
	if claim.Comparison() == 0 {
		return false
	}
	key := claim.Args[0].Bare()
	wanted, limit := claim.Versus(key.Equal)
	known, value := fact.Versus(key.Equal)
	if known == 0 || limit.Op != Const || value.Op != Const || limit.Value.Null || value.Value.Null {
		return false
	}
	switch order := limit.Type.Order().Compare(value.Value, limit.Value); {
	case order == 0:
		return known&^wanted == 0
	case order < 0:
		return known&builtin.Greater == 0 && wanted&builtin.Less != 0
	}
	return known&builtin.Less == 0 && wanted&builtin.Greater != 0
}

// Conjuncts flattens a list of conditions that must all hold.
func Conjuncts(conditions ...*Expr) (parts []*Expr) {
	for _, e := range conditions {
		parts = append(parts, Split(And, e)...)
	}
	return parts
}

// Equated reads a condition as the equality of an expression of each of two sets of columns, or returns nils.
// Its two sides can be the keys of a join.
func (e *Expr) Equated(left, right Set) (leftKey, rightKey *Expr) {
	if e.Comparison() != builtin.Equal {
		return nil, nil
	}
	return e.Sides(left, right)
}

// Sides is Equated for any node that compares two arguments.
func (e *Expr) Sides(left, right Set) (leftKey, rightKey *Expr) {
	if e.Volatile() || e.Args[0].Type.Order() == nil {
		return nil, nil
	}
	switch a, b := Columns(e.Args[0]), Columns(e.Args[1]); {
	case a.Empty() || b.Empty():
	case a.Within(left) && b.Within(right):
		return e.Args[0], e.Args[1]
	case b.Within(left) && a.Within(right):
		return e.Args[1], e.Args[0]
	}
	return nil, nil
}

// AllExact reports whether equal values of these expressions are identical. 1.0 and 1.00 are equal, yet a query can tell them apart.
func AllExact(exprs ...*Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *Expr) bool {
		return e.Type.Kind != vector.Int && !e.Type.EqualsBytewise() && e.Type.Mod == types.NoMod || !e.Type.Collation.Deterministic()
	})
}

// SameForEqual reports whether a condition reads only some columns, and cannot tell their equal values apart.
// It then holds for all the rows of a group or for none, and so may filter them before they are grouped.
func (e *Expr) SameForEqual(keys []Var) bool {
	if len(keys) == 0 || e.Volatile() || !Columns(e).Within(SetOf(keys)) {
		return false
	}
	return !e.Has(func(n *Expr) bool {
		compares := n.Func != nil && n.Func.Compare != 0 && n.Op != NullIf || n.Op == IsNull || n.Op == IsNotNull
		return !compares && slices.ContainsFunc(n.Args, func(arg *Expr) bool { return arg.Op == Column && !AllExact(arg) })
	})
}
