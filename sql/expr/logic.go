package expr

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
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
