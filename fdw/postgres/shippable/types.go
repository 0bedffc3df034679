package shippable

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Type reports whether a type has one OID, and its values one meaning, on every server.
func Type(t types.Type) bool {
	if t = t.Base(); t.Created() || !t.Collation.Deterministic() {
		return false
	} else if t.Elem != nil {
		return Type(t.Element())
	}
	switch _, builtIn := types.ByOID(t.OID); t.Category {
	case types.CategoryPseudo, types.CategoryUnknown, types.CategoryComposite:
		return false
	default:
		return builtIn && !t.IsReg()
	}
}

// OrdersByLocale reports whether the order of a type's values depends on a locale, in which a server need not agree with us.
// A linguistic collation has editions. A server orders jsonb by its default collation, which no COLLATE overrides.
func OrdersByLocale(t types.Type) bool {
	return t.Collation.Linguistic() || t.Is(types.JSONB) || t.Elem != nil && OrdersByLocale(t.Element())
}

// printsAlike reports whether a type's text form is ours on every server, given the time zone and DateStyle.
func printsAlike(t types.Type) bool {
	return t.Category == types.CategoryDateTime || t.Category == types.CategoryEnum ||
		slices.ContainsFunc([]types.Type{types.Int2, types.Int4, types.Int8, types.Numeric, types.UUID}, t.Is)
}

// readsAlikeSince returns, for a cast from a string, the first version that reads just the spellings that we do. Otherwise it is 0.
func readsAlikeSince(e *expr.Expr) int {
	switch {
	case e.Op != expr.ViaText || e.Args[0].Type.Category != types.CategoryString:
	case slices.ContainsFunc([]types.Type{types.Int2, types.Int4, types.Int8, types.Numeric}, e.Type.Is):
		return 16 // it added underscores and bases
	case e.Type.Is(types.Bool) || e.Type.Is(types.UUID):
		return 13
	}
	return 0
}

// HasNumerics reports whether a type is numeric, or is made of it.
func HasNumerics(t types.Type) bool {
	t = t.Base()
	if bounds, isRange := t.Codec.(types.RangeOf); isRange {
		t = bounds.Subtype
	}
	return t.Is(types.Numeric) || t.Elem != nil && HasNumerics(t.Element())
}

// HasInfiniteNumeric reports whether a value is one that version 13 cannot read.
func HasInfiniteNumeric(v vector.Value, t types.Type) bool {
	return !v.Null && HasNumerics(t) && bytes.Contains(t.AppendText(nil, v, &types.Format{}), []byte("Infinity"))
}

func isInfiniteNumeric(e *expr.Expr) bool {
	return e.Op == expr.Const && HasInfiniteNumeric(e.Value, e.Type)
}
