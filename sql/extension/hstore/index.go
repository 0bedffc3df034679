package hstore

import (
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// terms are each key, and each key with its value.
func terms(_ types.Type, h vector.Value, add func([]byte)) {
	for key, value := range Pairs(h) {
		own := index.KeyTerm(key)
		add(own)
		add(append(append(own, 0), value.Bytes...))
	}
}

func indexSupport() index.Support {
	contains := index.Strategy{Op: "@>", Commutator: "<@", Query: func(s index.Search) (term.Query, error) {
		return term.All(index.Each(func(add func([]byte)) { terms(s.Key, s.Operand, add) })...), nil
	}}
	return index.Support{Terms: terms, Strategies: append(index.KeyStrategies(), contains)}
}
