// Package typing has PostgreSQL's rules for types: which casts exist, what the branches of a CASE or a UNION have
// in common, and which overload a call means. It only decides; the binder builds the expressions.
// It is not offered as API.
package typing

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

func unknown(t types.Type) bool { return t.Is(types.Unknown) }

// Castable reports whether there is a cast between two types in a context.
func Castable(from, to types.Type, context builtin.CastContext) bool {
	if from.Is(to) || unknown(from) {
		return true
	}
	if cast := builtin.FindCast(from, to); cast != nil {
		return cast.Cast <= context
	}
	if from.IsRow() && to.IsRow() {
		return from.Is(types.Record) || to.Is(types.Record)
	}
	if from.Elem != nil && to.Elem != nil {
		return Castable(from.Element(), to.Element(), context)
	}
	return to.Category == types.CategoryString && context >= builtin.Assignment ||
		from.Category == types.CategoryString && context == builtin.Explicit
}

// Common picks the type for the branches of a construct, such as CASE or UNION.
func Common(construct string, ts []types.Type) (types.Type, error) {
	if len(ts) > 0 && ts[0].Domain != nil && !slices.ContainsFunc(ts, func(t types.Type) bool { return t.ID() != ts[0].ID() }) {
		return ts[0], nil
	}
	best := types.Unknown
	for _, t := range ts {
		switch t = t.Base(); {
		case unknown(t) || t.Is(best):
		case unknown(best):
			best = t
		case t.Category != best.Category:
			return best, pgerr.New(pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, best.Plain(), t.Plain())
		case !best.Preferred && Castable(best, t, builtin.Implicit) && !Castable(t, best, builtin.Implicit):
			best = t
		}
	}
	if unknown(best) {
		return types.Text, nil
	}
	for _, t := range ts {
		if !Castable(t, best, builtin.Implicit) {
			return best, pgerr.New(pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, t.Plain(), best.Plain())
		}
		if err := CheckSameFields(best, t); err != nil {
			return best, err
		}
		if !t.Same(best) {
			best = best.Plain()
		}
	}
	return best, nil
}

// CheckSameFields refuses to take anonymous rows of type other for rows of type t, if t would not explain
// their fields of user-defined types.
func CheckSameFields(t, other types.Type) error {
	if t.Elem != nil && other.Elem != nil {
		return CheckSameFields(t.Element(), other.Element())
	}
	for i := 0; i < len(other.Fields) && other.Is(types.Record); i++ {
		field := other.Fields[i].Type
		if i < len(t.Fields) && t.Fields[i].Type.Is(field) {
			if err := CheckSameFields(t.Fields[i].Type, field); err != nil {
				return err
			}
		} else if field.Has(func(t types.Type) bool { return t.Base().UserDefined() }) {
			return pgerr.Unsupported("mixing anonymous rows whose fields are of different user-defined types")
		}
	}
	return nil
}

// CheckComparable refuses to compare arrays or rows whose parts cannot be compared.
func CheckComparable(a, b types.Type) error {
	switch {
	case a.Elem != nil && b.Elem != nil:
		return CheckComparable(a.Element(), b.Element())
	case a.Fields == nil || b.Fields == nil:
		if a.Order() == nil {
			return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", a.Plain())
		}
		return nil
	case len(a.Fields) != len(b.Fields):
		return pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	for i, field := range a.Fields {
		other := b.Fields[i].Type
		if !field.Type.Is(other) {
			return pgerr.New(pgerr.DatatypeMismatch,
				"cannot compare dissimilar column types %s and %s at record column %d", field.Type.Plain(), other.Plain(), i+1)
		}
		if err := CheckComparable(field.Type, other); err != nil {
			return err
		}
	}
	return nil
}

// ArrayOf returns the type of an array of t, or refuses t.
func ArrayOf(t types.Type) (types.Type, error) {
	array, found := types.ArrayOf(t)
	if !found {
		return t, pgerr.Unsupported("an array of type %s", t.Plain())
	}
	return array, nil
}
