package ordering

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// compareValues orders two values in normal form, neither of them NULL.
func compareValues(kind vector.Kind, a, b vector.Value) int {
	switch {
	case kind == vector.Bytes:
		return bytes.Compare(a.Bytes, b.Bytes)
	case kind == vector.Float:
		return cmp.Compare(types.FloatRank(a.Word), types.FloatRank(b.Word))
	case kind == vector.Decimal && !sameScale(a.Word, b.Word):
		return decimal.Compare(a, b)
	}
	return cmp.Compare(a.Word, b.Word)
}

// sameScale reports whether two numerics order as their words do.
func sameScale(a, b int64) bool {
	return (a^b)&vector.ScaleMask == 0 && a&vector.ScaleMask != vector.WideScale
}

// compare says whether a row comes before or after a value.
func (c Column) compare(row int32, to vector.Value) int {
	value := c.Values.Value(row)
	switch {
	case value.Null && to.Null:
		return 0
	case value.Null && c.NullsFirst, to.Null && !c.NullsFirst:
		return -1
	case value.Null || to.Null:
		return 1
	case c.Descending:
		return compareValues(c.Values.Kind, to, value)
	}
	return compareValues(c.Values.Kind, value, to)
}

// compareRows sets signs[i], for each given row, to what compare would return.
func (c Column) compareRows(signs []int8, rows []int32, to vector.Value) {
	v, words, flip := c.Values, c.Values.Words, -vector.BoolWord(c.Descending)
	if v.HasNulls() || to.Null {
		c.compareNullableRows(signs, rows, to)
		return
	}
	switch {
	case v.Kind == vector.Int:
		for _, i := range rows {
			signs[i] = sign(words[i]^flip, to.Word^flip)
		}
	case v.Kind == vector.Float:
		limit := types.FloatRank(to.Word) ^ flip
		for _, i := range rows {
			signs[i] = sign(types.FloatRank(words[i])^flip, limit)
		}
	case v.Coded() && len(v.Entries) < len(rows):
		var byCode [256]int8
		entries := Column{&vector.Vector{Kind: v.Kind, Words: v.Entries, Heap: v.Heap}, c.Direction}
		for code := range int32(len(v.Entries)) {
			byCode[code] = int8(entries.compare(code, to))
		}
		for _, i := range rows {
			signs[i] = byCode[v.Codes[i]]
		}
	case v.Kind == vector.Bytes:
		limit := prefixWord(to.Bytes) ^ flip
		for _, i := range rows {
			if signs[i] = sign(prefixWord(v.Bytes(i))^flip, limit); signs[i] == 0 {
				signs[i] = int8(bytes.Compare(v.Bytes(i), to.Bytes)) * int8(flip|1)
			}
		}
	default:
		for _, i := range rows {
			if signs[i] = sign(words[i]^flip, to.Word^flip); !sameScale(words[i], to.Word) {
				signs[i] = int8(c.compare(i, to))
			}
		}
	}
}

func (c Column) compareNullableRows(signs []int8, rows []int32, to vector.Value) {
	nullSign := int8(1 - 2*vector.BoolWord(c.NullsFirst))
	if to.Null {
		for _, i := range rows {
			signs[i] = nullSign * int8(vector.BoolWord(c.Values.IsNull(i))-1)
		}
		return
	}
	var present [vector.MaxRows]int32
	n, values := 0, *c.Values
	for _, i := range rows {
		signs[i], present[n] = nullSign, i
		n += int(vector.BoolWord(!values.Nulls[i]))
	}
	values.Nulls = nil
	Column{&values, c.Direction}.compareRows(signs, present[:n], to)
}

func sign(a, b int64) int8 { return int8(vector.BoolWord(a > b) - vector.BoolWord(a < b)) }

// Tie reports whether two rows are equal in all of some keys.
func Tie(keys []Column, a, b int32) bool {
	return !slices.ContainsFunc(keys, func(key Column) bool { return key.compare(a, key.Values.Value(b)) != 0 })
}
