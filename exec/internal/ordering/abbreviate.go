package ordering

import (
	"math"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Abbreviator makes one word of a key. A row whose word is less comes first, and equal words tell nothing.
type Abbreviator struct {
	words   []int64
	encoded []byte
}

// Abbreviate returns a word for each row, by its number. They are valid until the next call.
func (a *Abbreviator) Abbreviate(key Column, rows []int32) []int64 {
	a.words = resized(a.words, int32(vector.Extent(rows)))
	v, flip := key.Values, -vector.BoolWord(key.Descending)
	null := math.MaxInt64 ^ -vector.BoolWord(key.NullsFirst)
	for _, i := range rows {
		switch {
		case v.IsNull(i):
			a.words[i] = null
		case v.Kind == vector.Int:
			a.words[i] = v.Words[i] ^ flip
		case v.Kind == vector.Float:
			a.words[i] = types.FloatRank(v.Words[i]) ^ flip
		case v.Kind == vector.Bytes:
			a.words[i] = prefixWord(v.Bytes(i)) ^ flip
		default:
			a.encoded = decimal.AppendKey(a.encoded[:0], v.Value(i))
			a.words[i] = prefixWord(a.encoded) ^ flip
		}
	}
	return a.words
}

// prefixWord is prefixOf for comparisons that are signed.
func prefixWord(text []byte) int64 { return int64(prefixOf(text) ^ 1<<63) }
