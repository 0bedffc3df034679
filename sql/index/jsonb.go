package index

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// A document has a term for each scalar, which is a hash of it and of the keys that lead to it.
// In jsonb_ops it also has one for each key, or string, that the operator ? can find.
const (
	pathTerm = 'p'
	keyTerm  = 'k'
)

func init() {
	contains := Strategy{Op: "@>", Commutator: "<@", Query: func(s Search) (term.Query, error) {
		return term.All(Each(func(add func([]byte)) { pathTerms(s.Key, s.Operand, add) })...), nil
	}}
	Register(
		Class{Name: "jsonb_path_ops", Method: "gin", Type: types.JSONB, Support: Support{pathTerms, []Strategy{contains}}},
		Class{Name: "jsonb_ops", Method: "gin", Type: types.JSONB, Default: true, Support: Support{documentTerms, append(KeyStrategies(), contains)}},
	)
}

// KeyTerm is the term of a key that KeyStrategies look for.
func KeyTerm(key []byte) []byte { return append([]byte{keyTerm}, key...) }

// KeyStrategies serve the operators ?, ?| and ?&.
func KeyStrategies() []Strategy {
	listed := func(join func(...term.Query) term.Query) func(Search) (term.Query, error) {
		return func(s Search) (term.Query, error) {
			var keys []term.Query
			for key := range types.Elements(s.Operand) {
				if !key.Null {
					keys = append(keys, term.Exact(KeyTerm(key.Bytes)))
				}
			}
			return join(keys...), nil
		}
	}
	texts := func(_, operand types.Type) bool { return operand.Elem != nil && operand.Element().Is(types.Text) }
	return []Strategy{
		{Op: "?", Takes: Operand(types.Text), Query: func(s Search) (term.Query, error) { return term.Exact(KeyTerm(s.Operand.Bytes)), nil }},
		{Op: "?|", Takes: texts, Query: listed(term.Any)},
		{Op: "?&", Takes: texts, Query: listed(term.All)},
	}
}

func documentTerms(t types.Type, v vector.Value, add func([]byte)) {
	pathTerms(t, v, add)
	document := jsonb.Value(v.Bytes)
	if document.Kind() == jsonb.String {
		add(KeyTerm(document[1:]))
	} else if !document.Kind().Scalar() {
		for member := range document.Members() {
			if document.Kind() == jsonb.Object {
				add(KeyTerm(member.Key))
			} else if member.Value.Kind() == jsonb.String {
				add(KeyTerm(member.Value[1:]))
			}
		}
	}
}

func pathTerms(_ types.Type, v vector.Value, add func([]byte)) {
	var buffer []byte
	hash := func(path uint64, part func([]byte) []byte) uint64 {
		buffer = part(binary.BigEndian.AppendUint64(buffer[:0], path))
		return xxhash.Sum64(buffer)
	}
	var walk func(path uint64, part jsonb.Value)
	walk = func(path uint64, part jsonb.Value) {
		if part.Kind().Scalar() {
			sum := hash(path, part.AppendKey)
			buffer = binary.BigEndian.AppendUint64(append(buffer[:0], pathTerm), sum)
			add(buffer)
			return
		}
		for member := range part.Members() {
			if part.Kind() == jsonb.Object {
				walk(hash(path, func(dst []byte) []byte { return append(dst, member.Key...) }), member.Value)
			} else {
				walk(path, member.Value)
			}
		}
	}
	walk(0, v.Bytes)
}
