package ordering

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Column is one key of some rows, in normal form.
type Column struct {
	Values *vector.Vector
	types.Direction
}

// IsNormal reports whether a type's values are their own normal form. That of any other is bytes.
func IsNormal(t types.Type) bool { return t.Kind != vector.Bytes || t.Bytewise() }

// NormalType returns a type that orders as the normal form of another does.
func NormalType(t types.Type) types.Type {
	if IsNormal(t) {
		return t
	}
	return types.Bytea
}

// Keys computes sort keys in normal form.
type Keys struct {
	exprs   *eval.List
	session builtin.Session
	// orders is nil for each key that is normal already. encoded has the forms of the others.
	orders  []types.Ordered
	encoded []vector.Vector
	columns []Column
}

// NewKeys compiles some.
func NewKeys(compiler eval.Compiler, keys []plan.SortKey) *Keys {
	k := &Keys{
		exprs: compiler.CompileList(plan.KeyExprs(keys)), session: compiler.Session,
		orders: make([]types.Ordered, len(keys)), encoded: make([]vector.Vector, len(keys)), columns: make([]Column, len(keys)),
	}
	for c, key := range keys {
		k.columns[c].Direction, k.encoded[c].Kind = key.Direction, vector.Bytes
		if !IsNormal(key.Expr.Type) {
			k.orders[c] = key.Expr.Type.Order()
		}
	}
	return k
}

// Eval returns the keys of the given rows. They are valid until the next call.
func (k *Keys) Eval(cols []*vector.Vector, rows []int32) ([]Column, error) {
	values, err := k.exprs.Eval(cols, rows)
	if err != nil {
		return nil, err
	}
	for c, v := range values {
		if k.columns[c].Values = v; k.orders[c] == nil {
			continue
		}
		if err := k.session.Reserve(vector.SizeOf(values[c:c+1], rows)); err != nil {
			return nil, err
		}
		out := &k.encoded[c]
		out.Reset(vector.Extent(rows))
		for _, i := range rows {
			if v.IsNull(i) {
				out.SetNull(i)
			} else {
				out.SetTail(i, k.orders[c].AppendKey(out.Heap, v.Value(i)))
			}
		}
		k.columns[c].Values = out
	}
	return k.columns, nil
}
