package types

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Every type has been defined by the time that init runs.
func init() {
	for _, t := range Builtins() {
		if t.ArrayOID != 0 {
			define(*arrayDef(t))
		}
	}
}

func arrayDef(t Type) *Def {
	return &Def{
		OID:       t.ArrayOID,
		Name:      "_" + t.Name,
		SQLName:   t.SQLName + "[]",
		Kind:      vector.Bytes,
		Category:  CategoryArray,
		Size:      -1,
		Elem:      t.Def,
		Codec:     arrayCodec{t},
		Extension: t.Extension,
	}
}

type arrayCodec struct{ element Type }

func (arrayCodec) AppendText(dst []byte, v vector.Value, t Type, f *Format) []byte {
	a := ReadArray(v)
	if len(a.Elements) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(a.Dimensions, func(d Dimension) bool { return d.Lower != 1 }) {
		dst = append(AppendBounds(dst, a.Dimensions), '=')
	}
	return appendNested(dst, a, t.Element(), f)
}

func appendNested(dst []byte, a Array, t Type, f *Format) []byte {
	if len(a.Dimensions) == 0 {
		return appendElement(dst, a.Elements[0], t, f)
	}
	separator := byte('{')
	for part := range slices.Chunk(a.Elements, len(a.Elements)/int(a.Dimensions[0].Length)) {
		dst = appendNested(append(dst, separator), Array{a.Dimensions[1:], part}, t, f)
		separator = ','
	}
	return append(dst, '}')
}

func appendElement(dst []byte, v vector.Value, t Type, f *Format) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	start := len(dst)
	dst = t.AppendText(dst, v, f)
	if text := dst[start:]; len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+whitespace) && !bytes.EqualFold(text, []byte("null")) {
		return dst
	}
	return quoteTail(dst, start, false)
}

func (arrayCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	a, put := ReadArray(v), binary.BigEndian.AppendUint32
	hasNull := slices.ContainsFunc(a.Elements, func(e vector.Value) bool { return e.Null })
	dst = put(put(put(dst, uint32(len(a.Dimensions))), uint32(vector.BoolWord(hasNull))), uint32(t.Elem.ID()))
	for _, d := range a.Dimensions {
		dst = put(put(dst, uint32(d.Length)), uint32(d.Lower))
	}
	for _, e := range a.Elements {
		dst = appendCounted(dst, e, t.Element())
	}
	return dst
}

func (arrayCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	errFormat := pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	var header struct{ Dimensions, Flags, Element uint32 }
	n, err := binary.Decode(data, binary.BigEndian, &header)
	switch {
	case err != nil || header.Dimensions > MaxDimensions || header.Flags > 1:
		return vector.Null, errFormat
	case OID(header.Element) != t.Elem.OID && !t.Created():
		return vector.Null, pgerr.New(pgerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", header.Element, t.Elem.OID, t.Elem.SQLName)
	}
	a := Array{Dimensions: make([]Dimension, header.Dimensions)}
	m, err := binary.Decode(data[n:], binary.BigEndian, a.Dimensions)
	data = data[n+m:]
	count := int64(min(len(a.Dimensions), 1))
	for _, d := range a.Dimensions {
		if count *= int64(d.Length); err != nil || count < 0 || count > int64(len(data)) || int64(d.Lower)+int64(d.Length) > math.MaxInt32 {
			return vector.Null, errFormat
		}
	}
	for range count {
		var length int32
		if _, err := binary.Decode(data, binary.BigEndian, &length); err != nil || length < -1 || int(length) > len(data)-4 {
			return vector.Null, errFormat
		}
		element := vector.Null
		data = data[4:]
		if length >= 0 {
			if element, err = t.Element().ParseBinary(data[:length]); err != nil {
				return vector.Null, err
			}
			data = data[length:]
		}
		a.Elements = append(a.Elements, element)
	}
	if len(data) > 0 {
		return vector.Null, errFormat
	}
	return a.Value(), nil
}

func (c arrayCodec) Compare(a, b vector.Value) int { return compareByKeys(c, a, b) }

// AppendKey orders by the elements, NULL last, and then by the shape.
func (c arrayCodec) AppendKey(dst []byte, v vector.Value) []byte {
	a, order := ReadArray(v), c.element.Order()
	for _, element := range a.Elements {
		dst = Direction{}.AppendKey(dst, order, element)
	}
	dst = append(dst, KeyNullFirst, byte(len(a.Dimensions)))
	for _, d := range a.Dimensions {
		dst = appendWordKey(dst, int64(d.Length))
	}
	for _, d := range a.Dimensions {
		dst = appendWordKey(dst, int64(d.Lower))
	}
	return dst
}
