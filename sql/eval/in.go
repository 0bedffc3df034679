package eval

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ValueSet answers "x IN (...)" for values of one order.
type ValueSet struct {
	t       types.Type
	order   types.Ordered
	words   map[int64]struct{}
	keys    map[string]struct{}
	hasNull bool
	key     []byte
}

// NewValueSet returns an empty set.
func NewValueSet(t types.Type) *ValueSet {
	return &ValueSet{t: t, order: t.Order(), words: map[int64]struct{}{}, keys: map[string]struct{}{}}
}

func (s *ValueSet) keyOf(v vector.Value) []byte {
	s.key = s.order.AppendKey(s.key[:0], v)
	return s.key
}

// Add puts a value, which may be NULL, in the set.
func (s *ValueSet) Add(v vector.Value) {
	switch {
	case v.Null:
		s.hasNull = true
	case s.t.Kind == vector.Int:
		s.words[v.Word] = struct{}{}
	default:
		s.keys[string(s.keyOf(v))] = struct{}{}
	}
}

// Has returns true, false or NULL, as IN does.
func (s *ValueSet) Has(v vector.Value) vector.Value {
	var found bool
	switch {
	case v.Null:
		return vector.Value{Null: s.hasNull || len(s.words)+len(s.keys) > 0}
	case s.t.Kind == vector.Int:
		_, found = s.words[v.Word]
	default:
		_, found = s.keys[string(s.keyOf(v))]
	}
	return vector.Value{Word: vector.BoolWord(found), Null: !found && s.hasNull}
}

func (c Compiler) in(e *expr.Expr) Evaluator {
	items := e.Args[1:]
	const fewItems = 4 // up to here, comparing with each is cheaper than hashing
	if e.Func.Compare == builtin.Equal && len(items) > fewItems && !slices.ContainsFunc(items, func(item *expr.Expr) bool { return item.Op != expr.Const }) {
		set := NewValueSet(items[0].Type)
		for _, item := range items {
			set.Add(item.Value)
		}
		return c.mapping(e.WithArgs(e.Args[0]), func(v vector.Value) (vector.Value, error) { return set.Has(v), nil })
	}
	compare, equal := c.operator(e, e.Args[0].Type, items[0].Type), vector.New(vector.Int)
	pair := make([]*vector.Vector, 2)
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		clear(out.Words)
		for _, item := range args[1:] {
			pair[0], pair[1] = args[0], item
			equal.Reset(out.Len())
			if err := compare(equal, pair, rows); err != nil {
				return err
			}
			for _, i := range rows {
				if equal.IsNull(i) {
					out.SetNull(i)
				} else {
					out.Words[i] |= equal.Words[i]
				}
			}
		}
		for i := 0; i < len(out.Nulls); i++ {
			out.Nulls[i] = out.Nulls[i] && out.Words[i] == 0
		}
		return nil
	})
}
