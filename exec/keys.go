package exec

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// keyEncoder turns rows into bytes that compare as the rows do under some sort keys.
type keyEncoder struct {
	exprs      *eval.List
	directions []types.Direction
	orders     []types.Ordered
	// values are the keys' own values, for the rows last encoded.
	values []*vector.Vector
	out    vector.Vector
}

func newKeyEncoder(compiler eval.Compiler, keys []plan.SortKey) *keyEncoder {
	k := &keyEncoder{exprs: compiler.CompileList(plan.KeyExprs(keys)), out: vector.Vector{Kind: vector.Bytes}}
	for _, key := range keys {
		k.directions, k.orders = append(k.directions, key.Direction), append(k.orders, key.Expr.Type.Order())
	}
	return k
}

// EncodeKeys returns the evaluator of byte strings that compare as rows do under some sort keys.
func EncodeKeys(compiler eval.Compiler, keys []plan.SortKey) eval.Evaluator {
	return newKeyEncoder(compiler, keys).encode
}

// encode returns a vector that has the key of each given row. It is valid until the next call.
func (k *keyEncoder) encode(cols []*vector.Vector, rows []int32) (_ *vector.Vector, err error) {
	if k.values, err = k.exprs.Eval(cols, rows); err != nil {
		return nil, err
	}
	return k.encodeValues(rows), nil
}

// encodeValues is the second half of encode.
func (k *keyEncoder) encodeValues(rows []int32) *vector.Vector {
	k.out.Reset(vector.Extent(rows))
	for _, i := range rows {
		key := k.out.Heap
		for c, v := range k.values {
			if v.Kind == vector.Int && !v.IsNull(i) {
				key = k.directions[c].AppendWordKey(key, v.Words[i])
			} else {
				key = k.directions[c].AppendKey(key, k.orders[c], v.Value(i))
			}
		}
		k.out.SetTail(i, key)
	}
	return &k.out
}
