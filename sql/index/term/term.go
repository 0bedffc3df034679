// Package term is the keys of inverted indexes, and the queries over them.
// It is not offered as API.
package term

import (
	"encoding/binary"
	"iter"
	"slices"
)

// MaxLength is where a term is cut. An index then finds more rows than match, which it always may.
const MaxLength = 200

// appendStem appends what a term's key starts with, and so do those of all longer terms that start with it.
func appendStem(dst []byte, column int, term []byte) []byte {
	dst = append(dst, byte(column))
	for _, b := range term[:min(len(term), MaxLength)] {
		if dst = append(dst, b); b == 0 {
			dst = append(dst, 0xff)
		}
	}
	return dst
}

// appendKey appends bytes that sort as the terms of a column do. No key is a prefix of another.
func appendKey(dst []byte, column int, term []byte) []byte {
	return append(appendStem(dst, column, term), 0, 1)
}

// AppendToSet adds a term of one of an index's columns to a set, which is a list of keys with their lengths. It may repeat some.
func AppendToSet(set []byte, column int, term []byte) []byte {
	start := len(set)
	set = appendKey(append(set, 0, 0), column, term)
	binary.BigEndian.PutUint16(set[start:], uint16(len(set)-start-2))
	return set
}

// Keys yields those of a set.
func Keys(set []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(set) >= 2 {
			end := min(2+int(binary.BigEndian.Uint16(set)), len(set))
			if !yield(set[2:end:end]) {
				return
			}
			set = set[end:]
		}
	}
}

// Query finds the rows that have some terms. It is a leaf if it has no Args. The zero Query finds none.
type Query struct {
	// A row must satisfy at least Least of Args.
	Args  []Query
	Least int

	kind         kind
	lower, upper []byte
	column       int
}

type kind uint8

const (
	nothing kind = iota
	exact
	prefix
	between
)

// Everything finds each row whose value is not NULL, since every such value has a term.
var Everything = Prefix(nil)

// Exact finds the rows that have a term.
func Exact(term []byte) Query {
	return Query{kind: exact, lower: slices.Clone(term[:min(len(term), MaxLength)])}
}

// Prefix finds those that have a term which starts so.
func Prefix(start []byte) Query { return Query{kind: prefix, lower: slices.Clone(start)} }

// Between finds those that have a term from lower to upper, inclusive. A nil upper is after every term.
func Between(lower, upper []byte) Query {
	return Query{kind: between, lower: slices.Clone(lower), upper: slices.Clone(upper)}
}

// IsEverything reports whether the query narrows nothing.
func (q Query) IsEverything() bool { return q.kind == prefix && len(q.lower) == 0 }

// All finds the rows that every query does.
func All(queries ...Query) Query {
	narrowing := slices.DeleteFunc(slices.Clone(queries), Query.IsEverything)
	if len(narrowing) == 0 {
		return append(slices.Clip(queries), Everything)[0]
	}
	return AtLeast(len(narrowing), narrowing...)
}

// Any finds the rows that some query does.
func Any(queries ...Query) Query { return AtLeast(1, queries...) }

// AtLeast finds the rows that n of the queries do.
func AtLeast(n int, queries ...Query) Query {
	switch {
	case n <= 0:
		return Everything
	case n > len(queries):
		return Query{}
	case len(queries) == 1:
		return queries[0]
	case n == 1:
		i := slices.IndexFunc(queries, Query.IsEverything)
		if i >= 0 && !slices.ContainsFunc(queries, func(q Query) bool { return q.column != queries[i].column || q.Args != nil }) {
			return queries[i]
		}
	}
	return Query{Args: queries, Least: n}
}

// In returns the query for one of an index's columns. Until then it is for the first.
func (q Query) In(column int) Query {
	q.column, q.Args = column, slices.Clone(q.Args)
	for i := range q.Args {
		q.Args[i] = q.Args[i].In(column)
	}
	return q
}

// Key returns that of the one term that a leaf asks for, or nil if it asks for several.
func (q Query) Key() []byte {
	if q.kind != exact {
		return nil
	}
	return appendKey(nil, q.column, q.lower)
}

// Bounds returns the keys that a leaf covers, from lower up to upper. Whatever starts with one of those keys is within them too.
func (q Query) Bounds() (lower, upper []byte) {
	lower = appendStem(nil, q.column, q.lower)
	switch {
	case q.kind == nothing:
		return lower, lower
	case q.kind == exact:
		return appendKey(nil, q.column, q.lower), append(lower, 0, 2)
	case q.kind == between && q.upper != nil:
		return lower, append(appendStem(nil, q.column, q.upper), 0, 2)
	case q.kind == between:
		return lower, []byte{byte(q.column + 1)}
	}
	upper = slices.Clone(lower)
	for upper[len(upper)-1] == 0xff { // the column's byte never is
		upper = upper[:len(upper)-1]
	}
	upper[len(upper)-1]++
	return lower, upper
}
