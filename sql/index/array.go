package index

import (
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	elements := func(s Search) []term.Query {
		return Each(func(add func([]byte)) { elementTerms(s.Key, s.Operand, add) })
	}
	// An array with no element but NULLs has only the empty term.
	within := func(s Search) (term.Query, error) { return term.Any(append(elements(s), term.Exact(nil))...), nil }
	holding := func(s Search) (term.Query, error) { return term.All(elements(s)...), nil }
	Register(Class{Name: "array_ops", Method: "gin", Type: types.AnyArray, Default: true, Support: Support{elementTerms, []Strategy{
		{Op: "@>", Commutator: "<@", Query: holding},
		{Op: "=", Commutator: "=", Query: holding},
		{Op: "<@", Commutator: "@>", Query: within},
		{Op: "&&", Commutator: "&&", Query: func(s Search) (term.Query, error) { return term.Any(elements(s)...), nil }},
	}}})
}

func elementTerms(t types.Type, array vector.Value, add func([]byte)) {
	order, key := t.Element().Order(), []byte(nil)
	for v := range types.Elements(array) {
		if !v.Null {
			key = order.AppendKey(key[:0], v)
			add(key)
		}
	}
}
