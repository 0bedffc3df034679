package index

import (
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	support := Support{Terms: func(_ types.Type, v vector.Value, add func([]byte)) {
		for lexeme := range textsearch.Vector(v.Bytes).Lexemes() {
			add(lexeme)
		}
	}}
	for _, op := range []string{"@@", "@@@"} {
		support.Strategies = append(support.Strategies, Strategy{Op: op, Commutator: op, Takes: Operand(types.TSQuery),
			Query: func(s Search) (term.Query, error) { return requiredLexemes(types.ReadTSQuery(s.Operand)), nil },
			Exact: func(s Search) bool { return onlyLexemes(types.ReadTSQuery(s.Operand)) }})
	}
	Register(
		Class{Name: "tsvector_ops", Method: "gin", Type: types.TSVector, Default: true, Support: support},
		Class{Name: "tsvector_ops", Method: "gist", Type: types.TSVector, Default: true, Support: support},
		Class{Name: "tsquery_ops", Method: "gist", Type: types.TSQuery, Default: true},
	)
}

// requiredLexemes leaves weights, positions and what must be absent to the test of each row.
func requiredLexemes(q *textsearch.Query) term.Query {
	switch {
	case q == nil:
		return term.Query{}
	case q.Op == textsearch.Not:
		return term.Everything
	case q.Op == textsearch.Operand && q.Prefix:
		return term.Prefix(q.Lexeme)
	case q.Op == textsearch.Operand:
		return term.Exact(q.Lexeme)
	}
	// A chain of one operator is one node, so that a long list of words needs no more than one cursor.
	var args []term.Query
	for pending := []*textsearch.Query{q}; len(pending) > 0; {
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; next.Op == q.Op {
			pending = append(pending, next.Left, next.Right)
		} else {
			args = append(args, requiredLexemes(next))
		}
	}
	if q.Op == textsearch.Or {
		return term.Any(args...)
	}
	return term.All(args...)
}

// onlyLexemes reports whether requiredLexemes leaves nothing of a query to the test.
func onlyLexemes(q *textsearch.Query) bool {
	for pending := []*textsearch.Query{q}; len(pending) > 0; {
		next := pending[len(pending)-1]
		switch pending = pending[:len(pending)-1]; {
		case next == nil:
		case next.Op == textsearch.And || next.Op == textsearch.Or:
			pending = append(pending, next.Left, next.Right)
		case next.Op != textsearch.Operand || next.Weights != 0 || len(next.Lexeme) == 0 || len(next.Lexeme) >= term.MaxLength:
			return false
		}
	}
	return true
}
