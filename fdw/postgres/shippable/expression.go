package shippable

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
)

// Needs is what must hold for a server to give our answers.
type Needs struct {
	// Version is the oldest major version that does, or 0 for any.
	Version int
	// UTF8 is set if it looks inside strings. A server converts them to and from UTF8, but computes in its own
	// encoding: in SQL_ASCII, length counts bytes, and in LATIN1, md5 hashes other bytes than ours.
	UTF8 bool
	// Unicode is set if it must have the collation "C.utf8", for the cases and classes of characters.
	Unicode bool
	// TimeFormat is set if its session must have the time zone and the DateStyle of ours.
	TimeFormat bool
	// Zones has the time zones that it names. The server must have our rules for them.
	Zones []string
	// Enums has the user's own that it computes with. The server must have copies of them.
	Enums []types.OID
}

// HasEnums reports whether shard servers have the Enums.
func (n *Needs) HasEnums(c *catalog.Catalog) bool {
	return !slices.ContainsFunc(n.Enums, func(enum types.OID) bool { return !c.Object(enum).Head().OnShards })
}

// Expr reports whether a server can compute some expressions over its tables' columns.
func Expr(list ...*expr.Expr) (needs Needs, ok bool) {
	ok = needs.exprs(list)
	return needs, ok
}

// expr adds the needs of an expression, which may be nil, and reports whether it can be sent at all.
func (n *Needs) expr(e *expr.Expr) bool {
	switch {
	case e == nil, e.IsConst() && e.Type.Is(types.Unknown): // as among the arguments of concat
		return true
	case !n.typed(e.Type):
		return false
	case e.Fixed():
		return !e.Has(isInfiniteNumeric)
	case e.Op == expr.Nested:
		return n.subquery(e)
	}
	n.Version = max(n.Version, readsAlikeSince(e))
	n.UTF8 = n.UTF8 || looksInsideStrings(e)
	n.TimeFormat = n.TimeFormat || e.OwnVolatility() == builtin.Stable && (e.Func == nil || !e.Func.Prints)
	return (e.Func == nil || n.function(e)) && operation(e) && n.exprs(e.Args)
}

// typed adds the needs of a type, and reports whether a server can compute with it at all.
func (n *Needs) typed(t types.Type) bool {
	enum := t.Base()
	if enum.Elem != nil {
		enum = enum.Element()
	}
	if enum.Category != types.CategoryEnum || enum.Domain != nil {
		return Type(t)
	}
	if !slices.Contains(n.Enums, enum.OID) {
		n.Enums = append(n.Enums, enum.OID)
	}
	return true
}

func (n *Needs) exprs(list []*expr.Expr) bool {
	return !slices.ContainsFunc(list, func(e *expr.Expr) bool { return !n.expr(e) })
}

func (n *Needs) function(call *expr.Expr) bool {
	f := call.Func
	for i := 0; f.Prints && i < len(call.Args); i++ {
		t := call.Args[i].Type.Base()
		if t.Elem != nil {
			t = t.Element().Base()
		}
		if !printsAlike(t) && t.Category != types.CategoryString && !slices.ContainsFunc([]types.Type{types.Bool, types.JSON, types.JSONB, types.Unknown}, t.Is) {
			return false
		}
		n.TimeFormat = n.TimeFormat || t.Category == types.CategoryDateTime
	}
	if f.ZoneArgument > 0 && !n.zone(call.Args[f.ZoneArgument-1]) {
		return false
	}
	if f.Unsettled != nil && (!call.Args[0].IsConst() || slices.Contains(f.Unsettled, strings.ToLower(string(call.Args[0].Value.Bytes)))) {
		return false
	}
	n.Version = max(n.Version, int(f.Since))
	n.Unicode = n.Unicode || f.Ctype == locale.Unicode
	return f.Shippable && f.Ctype <= locale.Unicode
}

// zone judges the argument that gives a time zone. A name with no slash may be taken for an abbreviation, of which servers have their own lists.
func (n *Needs) zone(arg *expr.Expr) bool {
	if arg.Type.Is(types.Interval) {
		return true
	} else if !arg.IsConst() || arg.Value.Null {
		return false
	}
	name := string(arg.Value.Bytes)
	n.Zones = append(n.Zones, name)
	return strings.Contains(name, "/") || strings.EqualFold(name, "UTC")
}

// operation judges a node apart from its function and its arguments.
func operation(e *expr.Expr) bool {
	// Casts from jsonb differ between versions on a JSON null.
	if len(e.Args) > 0 && OrdersByLocale(e.Args[0].Type) &&
		(e.Op == expr.Greatest || e.Op == expr.Least || e.Func != nil && (e.Func.Cast != builtin.NotACast && !e.Args[0].Type.Collatable() || orders(e.Func.Compare))) {
		return false
	}
	switch e.Op {
	case expr.Column, expr.Subject, expr.Relabel, expr.And, expr.Or, expr.Not, expr.IsNull, expr.IsNotNull, expr.IsTrue,
		expr.Case, expr.Coalesce, expr.Greatest, expr.Least, expr.Array, expr.Call, expr.AnyOf, expr.AllOf:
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
	case expr.ViaText:
		return e.Type.Category == types.CategoryString && printsAlike(e.Args[0].Type) || readsAlikeSince(e) != 0
	case expr.Subscript:
		return true
	case expr.In, expr.NullIf, expr.NotDistinct:
		return e.Func.Op == "=" && (len(e.Inner) == 0 || !expr.EffectsOf(e.Inner...).Has(expr.ReadsSession))
	}
	return false
}

func orders(c builtin.Comparison) bool { return c != 0 && c != builtin.Equal && c != builtin.NotEqual }

// looksInsideStrings reports whether a node does more with a string than compare, join or copy it.
func looksInsideStrings(e *expr.Expr) bool {
	if !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return sqlgen.Collatable(arg.Type) }) {
		return false
	}
	f := e.Func
	return e.Op == expr.Fit || e.Type.Is(types.Name) && e.Op == expr.Call ||
		f != nil && f.Compare == 0 && f.Op != "||" && (f.Cast == builtin.NotACast || !sqlgen.Collatable(e.Type))
}
