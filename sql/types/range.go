package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Ranges lists the range types.
var Ranges = []Type{
	defineRange(3904, "int4range", Int4), defineRange(3926, "int8range", Int8), defineRange(3906, "numrange", Numeric),
	defineRange(3912, "daterange", Date), defineRange(3908, "tsrange", Timestamp), defineRange(3910, "tstzrange", Timestamptz),
}

func defineRange(oid OID, name string, subtype Type) Type {
	return define(Def{
		OID:      oid,
		ArrayOID: oid + 1,
		Name:     name,
		Kind:     vector.Bytes,
		Category: CategoryRange,
		Size:     -1,
		Codec:    RangeOf{subtype},
	})
}

// Bound is one end of a range: a place just before a value, or just after it.
type Bound struct {
	// Value is NULL if there is no bound: then it is before, or after, everything.
	Value vector.Value
	After bool
}

// Range is a range value taken apart. Its stored form is its flags as in the binary form, and then its bounds as items.
type Range struct {
	Lower, Upper Bound
	Empty        bool
}

// The flags of a range.
const (
	rangeEmpty = 1 << iota
	lowerInclusive
	upperInclusive
	noLower
	noUpper
)

// NewRange returns the range between two values, either of which may be NULL for no bound.
func NewRange(lower, upper vector.Value, withLower, withUpper bool) Range {
	return Range{Lower: Bound{lower, !withLower && !lower.Null}, Upper: Bound{upper, withUpper || upper.Null}}
}

// ReadRange takes apart a range that is not NULL.
func ReadRange(v vector.Value) Range {
	flags := v.Bytes[0]
	if flags == rangeEmpty {
		return Range{Empty: true}
	}
	bounds := slices.Collect(Items(v.Bytes[1:]))
	return NewRange(bounds[0], bounds[1], flags&lowerInclusive != 0, flags&upperInclusive != 0)
}

func (r Range) flags() (flags byte) {
	if r.Empty {
		return rangeEmpty
	}
	if r.Lower.Value.Null {
		flags |= noLower
	} else if !r.Lower.After {
		flags |= lowerInclusive
	}
	if r.Upper.Value.Null {
		flags |= noUpper
	} else if r.Upper.After {
		flags |= upperInclusive
	}
	return flags
}

// RangeOf is the codec of the ranges of a subtype.
type RangeOf struct{ Subtype Type }

// CompareBounds returns -1, 0 or +1.
func (c RangeOf) CompareBounds(a, b Bound) int {
	side := func(b Bound) int64 { return 2*vector.BoolWord(b.After) - 1 }
	if a.Value.Null || b.Value.Null {
		return cmp.Compare(side(a)*vector.BoolWord(a.Value.Null), side(b)*vector.BoolWord(b.Value.Null))
	}
	return cmp.Or(c.Subtype.Order().Compare(a.Value, b.Value), cmp.Compare(side(a), side(b)))
}

// canonical moves a bound of a discrete subtype from after one value to before the next.
func (c RangeOf) canonical(b Bound) (Bound, error) {
	t := c.Subtype
	switch {
	case !b.After || b.Value.Null || !t.Is(Int4) && !t.Is(Int8) && (!t.Is(Date) || !datetime.FiniteDate(b.Value.Word)):
		return b, nil
	case b.Value.Word == math.MaxInt64 || t.Is(Int4) && b.Value.Word == math.MaxInt32:
		return b, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
	case t.Is(Date) && !datetime.ValidDate(b.Value.Word+1):
		return b, pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range")
	}
	return Bound{Value: vector.IntValue(b.Value.Word + 1)}, nil
}

// Value puts a range together, in its canonical form. It is empty unless its lower bound is before its upper.
func (c RangeOf) Value(r Range) (_ vector.Value, err error) {
	if !r.Empty && c.CompareBounds(r.Lower, r.Upper) < 0 {
		if r.Lower, err = c.canonical(r.Lower); err == nil {
			r.Upper, err = c.canonical(r.Upper)
		}
	}
	if r.Empty || c.CompareBounds(r.Lower, r.Upper) >= 0 {
		return vector.BytesValue([]byte{rangeEmpty}), err
	}
	return vector.BytesValue(AppendItem(AppendItem([]byte{r.flags()}, r.Lower.Value), r.Upper.Value)), err
}

// Checked is Value for bounds that a user gave, which must be in order.
func (c RangeOf) Checked(r Range) (vector.Value, error) {
	if !r.Lower.Value.Null && !r.Upper.Value.Null && c.Subtype.Order().Compare(r.Lower.Value, r.Upper.Value) > 0 {
		return vector.Null, pgerr.New(pgerr.DataException, "range lower bound must be less than or equal to range upper bound")
	}
	return c.Value(r)
}

// ParseText implements Codec.
func (c RangeOf) ParseText(text []byte, _ Type, f *Format) (_ vector.Value, err error) {
	malformed := func(detail string) (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `malformed range literal: "%s"`, text).WithDetail("%s", detail)
	}
	whole := strings.Trim(string(text), whitespace)
	if strings.EqualFold(whole, "empty") {
		return c.Value(Range{Empty: true})
	} else if whole == "" || whole[0] != '[' && whole[0] != '(' {
		return malformed("Missing left parenthesis or bracket.")
	}
	lower, n := unquoteField(whole[1:], ",)]")
	if n < 0 {
		return malformed("Unexpected end of input.")
	} else if whole[1+n] != ',' {
		return malformed("Missing comma after lower bound.")
	}
	upper, m := unquoteField(whole[n+2:], ",)]")
	switch end := n + 2 + m; {
	case m < 0:
		return malformed("Unexpected end of input.")
	case whole[end] == ',':
		return malformed("Too many commas.")
	case end+1 < len(whole):
		return malformed("Junk after right parenthesis or bracket.")
	}
	low, high := vector.Null, vector.Null
	if n > 0 {
		low, err = c.Subtype.ParseText(lower, f)
	}
	if m > 0 && err == nil {
		high, err = c.Subtype.ParseText(upper, f)
	}
	if err != nil {
		return vector.Null, err
	}
	return c.Checked(NewRange(low, high, whole[0] == '[', whole[len(whole)-1] == ']'))
}

// AppendText implements Codec.
func (c RangeOf) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	r := ReadRange(v)
	if r.Empty {
		return append(dst, "empty"...)
	}
	bound := func(dst []byte, b Bound) []byte {
		start := len(dst)
		if b.Value.Null {
			return dst
		}
		if dst = c.Subtype.AppendText(dst, b.Value, f); bytes.ContainsAny(dst[start:], `()[],"\`+whitespace) {
			return quoteTail(dst, start, true)
		}
		return dst
	}
	flags := r.flags()
	dst = bound(append(dst, "(["[flags/lowerInclusive&1]), r.Lower)
	return append(bound(append(dst, ','), r.Upper), ")]"[flags/upperInclusive&1])
}

// ParseBinary implements Codec.
func (c RangeOf) ParseBinary(data []byte, _ Type) (_ vector.Value, err error) {
	if len(data) == 0 || data[0]&rangeEmpty != 0 {
		return vector.BytesValue([]byte{rangeEmpty}), checkLength(data, 1)
	}
	flags, data, bounds := data[0], data[1:], [2]vector.Value{vector.Null, vector.Null}
	for i, absent := range []byte{noLower, noUpper} {
		if flags&absent != 0 {
			continue
		}
		if len(data) < 4 || int(binary.BigEndian.Uint32(data)) > len(data)-4 {
			return vector.Null, checkLength(nil, 1)
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		if bounds[i], err = c.Subtype.ParseBinary(data[4:end]); err != nil {
			return vector.Null, err
		}
		data = data[end:]
	}
	if err := checkLength(data, 0); err != nil {
		return vector.Null, err
	}
	return c.Checked(NewRange(bounds[0], bounds[1], flags&lowerInclusive != 0, flags&upperInclusive != 0))
}

// AppendBinary implements Codec.
func (c RangeOf) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	dst = append(dst, v.Bytes[0])
	for bound := range Items(v.Bytes[1:]) {
		if !bound.Null {
			dst = appendCounted(dst, bound, c.Subtype)
		}
	}
	return dst
}

// Compare implements Ordered.
func (c RangeOf) Compare(a, b vector.Value) int { return compareByKeys(c, a, b) }

// AppendKey orders by the bounds, after the empty range.
func (c RangeOf) AppendKey(dst []byte, v vector.Value) []byte {
	r := ReadRange(v)
	dst = append(dst, byte(vector.BoolWord(!r.Empty)))
	if r.Empty {
		return dst
	}
	for _, b := range []Bound{r.Lower, r.Upper} {
		dst = append(Direction{NullsFirst: !b.After}.AppendKey(dst, c.Subtype.Order(), b.Value), byte(vector.BoolWord(b.After)))
	}
	return dst
}
