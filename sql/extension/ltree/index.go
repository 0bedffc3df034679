package ltree

import (
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// indexSupport makes a path its own term, so that its descendants are the terms that start with it.
func indexSupport() index.Support {
	return index.Support{
		Terms: func(_ types.Type, path vector.Value, add func([]byte)) { add(path.Bytes) },
		Strategies: []index.Strategy{
			{Op: "=", Commutator: "=", Query: func(s index.Search) (term.Query, error) { return term.Exact(s.Operand.Bytes), nil }},
			{Op: "<@", Commutator: "@>", Query: func(s index.Search) (term.Query, error) { return term.Prefix(s.Operand.Bytes), nil }},
			{Op: "@>", Commutator: "<@", Query: func(s index.Search) (term.Query, error) {
				path := s.Operand.Bytes
				ancestors := []term.Query{term.Exact(nil), term.Exact(path)}
				for end, b := range path {
					if b == '.' {
						ancestors = append(ancestors, term.Exact(path[:end]))
					}
				}
				return term.Any(ancestors...), nil
			}},
		},
	}
}
