package keyed

import (
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// verbatim reports whether normalising leaves keys of some types as they are.
func verbatim(keyTypes []types.Type) bool {
	return !slices.ContainsFunc(keyTypes, func(t types.Type) bool { return t.Kind != vector.Int && !t.EqualsBytewise() })
}

// normalise gives keys a form in which equal values are identical.
func (p *Probe) normalise(keys []*vector.Vector, rows []int32) {
	for c, t := range p.types {
		key := keys[c]
		p.normal[c] = key
		if t.Kind == vector.Int || t.EqualsBytewise() {
			continue
		}
		out, order, padded := &p.own[c], t.Order(), t.Is(types.Bpchar) && t.Collation.Deterministic()
		out.Kind, p.normal[c] = vector.Bytes, out
		out.Reset(vector.Extent(rows))
		if padded {
			out.Borrow(key.Heap)
		}
		for _, i := range rows {
			switch {
			case key.IsNull(i):
				out.SetNull(i)
			case padded: // the length is the low part of the word
				s := key.Bytes(i)
				out.Words[i] = key.Words[i] - int64(len(s)-len(types.TrimPadding(s)))
			case t.Kind == vector.Decimal && key.Words[i]&vector.ScaleMask != vector.WideScale:
				out.SetTail(i, appendDecimalWord(out.Heap, key.Words[i]))
			case t.Kind == vector.Decimal:
				out.SetTail(i, appendWideDecimal(out.Heap, key.Value(i)))
			default:
				out.SetTail(i, order.AppendKey(out.Heap, key.Value(i)))
			}
		}
	}
}

// appendDecimalWord appends the word of the least scale that has the same value.
func appendDecimalWord(dst []byte, word int64) []byte {
	coefficient, scale := word>>vector.ScaleBits, word&vector.ScaleMask
	for ; scale > 0 && coefficient%10 == 0; scale-- {
		coefficient /= 10
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(coefficient<<vector.ScaleBits|scale))
}

// appendWideDecimal does the same if any word has the value. Otherwise it appends more bytes than a word has.
func appendWideDecimal(dst []byte, v vector.Value) []byte {
	if decimal.Finite(v) {
		if least, err := decimal.Round(v, decimal.MinScale(v)); err == nil && least.Word&vector.ScaleMask != vector.WideScale {
			return appendDecimalWord(dst, least.Word)
		}
	}
	return decimal.AppendKey(binary.LittleEndian.AppendUint64(dst, 0), v)
}
