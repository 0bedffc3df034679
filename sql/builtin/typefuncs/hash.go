package typefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/pghash"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The hash functions, by which applications make the keys of advisory locks.
func init() {
	add := func(name string, t types.Type, hash func(v vector.Value, seed uint64) uint64) {
		builtin.Register(
			builtin.Scalar(name, types.Int4, builtin.MapValues(func(v vector.Value) vector.Value {
				return vector.IntValue(int64(int32(hash(v, 0))))
			}), t).NeverFails().WithCost(10),
			builtin.Scalar(name+"extended", types.Int8, builtin.MapPairs(func(v, seed vector.Value) vector.Value {
				return vector.IntValue(int64(hash(v, uint64(seed.Word))))
			}), t, types.Int8).NeverFails().WithCost(10),
		)
	}
	ofBytes := func(v vector.Value, seed uint64) uint64 { return pghash.Bytes(v.Bytes, seed) }
	ofWord := func(v vector.Value, seed uint64) uint64 { return pghash.ForWords(seed).Word(v.Word) }
	add("hashtext", types.Text, ofBytes)
	add("hashname", types.Name, ofBytes)
	add("hashint2", types.Int2, ofWord)
	add("hashint4", types.Int4, ofWord)
	add("hashint8", types.Int8, ofWord)
	add("hashoid", types.OIDType, ofWord)
}
