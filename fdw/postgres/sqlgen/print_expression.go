package sqlgen

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
)

// Collatable reports whether a type's values are strings, or arrays of them.
func Collatable(t types.Type) bool {
	return t.Category == types.CategoryString || t.Elem != nil && Collatable(t.Element())
}

// spell writes the nodes that expr.Printer cannot.
func (p *printer) spell(e *expr.Expr) string {
	switch {
	case e.Type.Collation == inUnicode:
		return "(" + p.expr.SQL(e.Args[0]) + ` COLLATE "C.utf8")`
	case e.Type.Domain != nil: // the server may have no such type
		return p.expr.SQL(e.WithType(e.Type.Base()))
	case e.Op == expr.Const:
		return ""
	case e.Fixed() && !p.literal:
		return p.parameter(e)
	case p.comparesBeyondLatin1(e):
		return p.compareBytes(e)
	case Collatable(e.Type) && e != p.collating && !inheritsCollation(e):
		p.collating, p.out.Collates = e, true
		return "(" + p.expr.SQL(e) + ` COLLATE "C")`
	}
	p.collating = nil
	if e.Op == expr.Column {
		return p.reference(e.ID, false)
	} else if needsUnicode(e) && e.Args[0].Type.Collation != inUnicode {
		p.collating = e.MapArgs(func(arg *expr.Expr) *expr.Expr {
			if Collatable(arg.Type) {
				return expr.NewCollate(arg, inUnicode)
			}
			return arg
		})
		return p.expr.SQL(p.collating)
	}
	return ""
}

// inUnicode marks the arguments of a function that needs more than ASCII's cases and classes.
var inUnicode = types.NewCollation(0, locale.Locale{Ctype: locale.Unicode})

func needsUnicode(e *expr.Expr) bool { return e.Func != nil && e.Func.Ctype == locale.Unicode }

func inheritsCollation(e *expr.Expr) bool {
	return !needsUnicode(e) && (e.Op == expr.Call || e.Op == expr.Relabel) &&
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return Collatable(arg.Type) && !arg.Fixed() })
}

// lookup repeats a test of a string column for equality under the column's own collation, so that its index can be used.
// Strings with the same bytes are equal in any collation, so it drops no row. A shard's columns have the collation of the test already.
func (p *printer) lookup(e *expr.Expr) string {
	if p.out.Tables[0].Shard || e.Func == nil || e.Func.Compare != builtin.Equal || e.Op != expr.Call && e.Op != expr.In && e.Op != expr.AnyOf {
		return ""
	}
	varying := slices.DeleteFunc(slices.Clone(e.Args), (*expr.Expr).Fixed)
	if len(varying) != 1 || varying[0].Bare().Op != expr.Column || !Collatable(varying[0].Type) ||
		p.origin(varying[0].Bare().ID) < 0 || p.comparesBeyondLatin1(e) {
		return ""
	}
	return expr.Printer{Custom: func(n *expr.Expr) string {
		if n.Op == expr.Column {
			return p.reference(n.ID, false)
		} else if n.Fixed() {
			return p.spell(n)
		}
		return ""
	}}.SQL(e)
}
