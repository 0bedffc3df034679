// Package index is the kinds of index, and their operator classes.
//   - btree and hash are ordered indexes, whose keys come from the order of their types.
//   - gin, gist and spgist are inverted indexes. A class turns a value into terms, and a condition into a query over those.
//   - brin stores nothing, since every page's header already has its bounds.
//
// A query may find too many rows, but never too few: each row that is found is tested again, unless the strategy says that it is exact.
// Terms are stored, so what a class makes of a value never changes.
//
// It is not offered as API.
package index

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Method is an access method, with what PostgreSQL lets it do.
type Method struct {
	Name string
	OID  types.OID
	// Ordered is set if it needs no class of this package.
	Ordered                                        bool
	Unique, Sorts, Multicolumn, Includes, Excludes bool
}

// Methods lists them all.
var Methods = []Method{
	{Name: "btree", OID: 403, Ordered: true, Unique: true, Sorts: true, Multicolumn: true, Includes: true, Excludes: true},
	{Name: "hash", OID: 405, Ordered: true, Excludes: true},
	{Name: "gist", OID: 783, Multicolumn: true, Includes: true, Excludes: true},
	{Name: "gin", OID: 2742, Multicolumn: true},
	{Name: "spgist", OID: 4000, Includes: true, Excludes: true},
	{Name: "brin", OID: 3580, Multicolumn: true},
}

// MethodNamed returns nil if there is none.
func MethodNamed(name string) *Method {
	if i := slices.IndexFunc(Methods, func(m Method) bool { return m.Name == name }); i >= 0 {
		return &Methods[i]
	}
	return nil
}

// Class is an operator class.
type Class struct {
	Name, Method string
	// Type is what it accepts, and may be polymorphic.
	Type    types.Type
	Default bool
	// Extension names the one that it is a member of.
	Extension string
	Support
}

// Support is how a class indexes values. The zero Support gives each the same term, and so finds rows only by reading them all.
type Support struct {
	// Terms passes on those of a value that is not NULL. Each lasts until add returns.
	Terms      func(t types.Type, v vector.Value, add func(term []byte))
	Strategies []Strategy
}

// Strategy is how an index serves "key Op operand", and "operand Commutator key".
type Strategy struct {
	Op, Commutator string
	// Takes reports whether it is for an operand of a type. If it is nil, that must be the key's.
	Takes func(key, operand types.Type) bool
	Query func(Search) (term.Query, error)
	// Exact, if set, reports whether the query finds no row that fails the condition.
	Exact func(Search) bool

	// compare takes the place of Op for the comparisons of a type's order.
	compare builtin.Comparison
}

// Search is one use of a strategy.
type Search struct {
	Session builtin.Session
	// Key is the type of the indexed values. Operand is not NULL.
	Key     types.Type
	Operand vector.Value
}

// Operand returns a Strategy.Takes for one type.
func Operand(t types.Type) func(key, operand types.Type) bool {
	return func(_, operand types.Type) bool {
		return operand.Is(t) || operand.Elem != nil && t.Elem != nil && operand.Element().Is(t.Element())
	}
}

var classes []*Class

// Register adds classes. Only an init function may call it.
func Register(all ...Class) {
	for i := range all {
		classes = append(classes, &all[i])
	}
}

// Classes lists those of a method.
func Classes(method string) []*Class {
	return slices.DeleteFunc(slices.Clone(classes), func(c *Class) bool { return c.Method != method })
}

// Find returns a method's class of a name, or with no name its default for a type. It returns nil if there is none.
func Find(method, name string, t types.Type) *Class {
	var found *Class
	for _, c := range classes {
		if c.Method == method && (name == c.Name || name == "" && c.Default && c.Accepts(t)) {
			if c.Type.Is(t) {
				return c
			} else if found == nil {
				found = c
			}
		}
	}
	return found
}

// Accepts reports whether a class can index a type.
func (c *Class) Accepts(t types.Type) bool {
	switch of := c.Type; {
	case of.Is(types.AnyArray):
		return t.Elem != nil && t.Element().Order() != nil
	case of.Is(types.AnyRange):
		return t.Category == types.CategoryRange
	case of.Is(types.AnyEnum):
		return t.Category == types.CategoryEnum
	default:
		return of.Is(t) || of.Is(types.Text) && (t.Is(types.Varchar) || t.Extension != "" && t.Category == types.CategoryString) ||
			of.Is(types.Inet) && t.Is(types.CIDR)
	}
}

// Strategy returns the one that serves a call whose first or second argument is the key, or nil.
func (s *Support) Strategy(f *builtin.Function, keyFirst bool, key, operand types.Type) *Strategy {
	if f.Op == "" || f.Routine != 0 {
		return nil
	}
	for i := range s.Strategies {
		strategy := &s.Strategies[i]
		op, compare := strategy.Op, strategy.compare
		if !keyFirst {
			op, compare = strategy.Commutator, compare.Commuted()
		}
		switch {
		case strategy.compare != 0 && f.Compare == compare:
		case op != f.Op:
			continue
		case strategy.Takes == nil && !key.Is(operand) || strategy.Takes != nil && !strategy.Takes(key, operand):
			continue
		}
		return strategy
	}
	return nil
}

// Each returns a query for each term that some function passes on.
func Each(terms func(add func([]byte))) (queries []term.Query) {
	terms(func(t []byte) { queries = append(queries, term.Exact(t)) })
	return queries
}
