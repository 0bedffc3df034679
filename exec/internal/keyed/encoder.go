package keyed

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Encoder turns rows into bytes that compare as the rows do under some sort keys.
type Encoder struct {
	Exprs      *eval.List
	Directions []types.Direction
	orders     []types.Ordered
	// Values are the keys' own values, for the rows last encoded.
	Values  []*vector.Vector
	out     vector.Vector
	session builtin.Session
}

func NewEncoder(compiler eval.Compiler, keys []plan.SortKey) *Encoder {
	k := &Encoder{session: compiler.Session, Exprs: compiler.CompileList(plan.KeyExprs(keys)), out: vector.Vector{Kind: vector.Bytes}}
	for _, key := range keys {
		k.Directions, k.orders = append(k.Directions, key.Direction), append(k.orders, key.Expr.Type.Order())
	}
	return k
}

// NewValueEncoder returns one that has no expressions, for Values of some types in ascending order.
func NewValueEncoder(session builtin.Session, valueTypes []types.Type) *Encoder {
	k := &Encoder{session: session, Directions: make([]types.Direction, len(valueTypes)), out: vector.Vector{Kind: vector.Bytes}}
	for _, t := range valueTypes {
		k.orders = append(k.orders, t.Order())
	}
	return k
}

// Encode returns a vector that has the key of each given row. It is valid until the next call.
func (k *Encoder) Encode(cols []*vector.Vector, rows []int32) (_ *vector.Vector, err error) {
	if k.Values, err = k.Exprs.Eval(cols, rows); err != nil {
		return nil, err
	}
	return k.EncodeValues(rows)
}

// EncodeValues is the second half of Encode.
func (k *Encoder) EncodeValues(rows []int32) (*vector.Vector, error) {
	k.out.Reset(vector.Extent(rows))
	if size := vector.SizeOf(k.Values, rows); size >= int64(vector.Large) && size > int64(cap(k.out.Heap)) {
		if err := k.session.Reserve(size); err != nil {
			return nil, err
		}
		k.out.Heap = make([]byte, 0, size)
	}
	if !slices.ContainsFunc(k.Values, func(v *vector.Vector) bool { return v.Kind != vector.Int && v.Kind != vector.Float || v.HasNulls() }) {
		k.encodeWords(rows)
		return &k.out, nil
	}
	for _, i := range rows {
		key := k.out.Heap
		for c, v := range k.Values {
			if v.Kind == vector.Int && !v.IsNull(i) {
				key = k.Directions[c].AppendWordKey(key, v.Words[i])
			} else {
				key = k.Directions[c].AppendKey(key, k.orders[c], v.Value(i))
			}
		}
		k.out.SetTail(i, key)
	}
	return &k.out, nil
}

// encodeWords goes a column at a time, as the keys all have one length.
func (k *Encoder) encodeWords(rows []int32) {
	const width = 1 + 8
	length := width * len(k.Values)
	heap := slices.Grow(k.out.Heap, length*len(rows))[:length*len(rows)]
	for c, v := range k.Values {
		direction, at := k.Directions[c], width*c
		for _, i := range rows {
			word := v.Words[i]
			if v.Kind == vector.Float {
				word = types.FloatRank(word)
			}
			direction.AppendWordKey(heap[at:at], word)
			at += length
		}
	}
	for n, i := range rows {
		k.out.Words[i] = vector.Span(n*length, length)
	}
	k.out.Heap = heap
}
