package jsonb

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/decimal"
)

// AppendKey appends bytes that compare as documents do in PostgreSQL.
func (v Value) AppendKey(dst []byte) []byte {
	if v.Kind() == Array && v.Len() == 0 { // at the top, it comes before even null
		return append(dst, 0)
	}
	return v.appendInnerKey(dst)
}

func (v Value) appendInnerKey(dst []byte) []byte {
	switch v.Kind() {
	case Null, String, Bool:
		return append(append(dst, v...), 0)
	case Number:
		return decimal.AppendKey(append(dst, v[0]), v.Decimal())
	}
	dst = binary.BigEndian.AppendUint32(append(dst, v[0]), uint32(v.Len()))
	for i := range v.Len() {
		m := v.member(i)
		dst = m.Value.appendInnerKey(append(append(dst, m.Key...), 0))
	}
	return dst
}

// Contains is the operator @>. It stops, with an answer that means nothing, once ctx ends.
func (v Value) Contains(ctx context.Context, o Value) bool {
	if v.Kind() == Array && o.Kind().Scalar() {
		return v.hasElement(ctx, o)
	}
	return v.covers(ctx, o)
}

func (v Value) hasElement(ctx context.Context, o Value) bool {
	for i := range v.Len() {
		if v.part(i).covers(ctx, o) {
			return true
		}
	}
	return false
}

func (v Value) covers(ctx context.Context, o Value) bool {
	switch kind := v.Kind(); {
	case kind != o.Kind():
		return false
	case kind == Number:
		return decimal.Compare(v.Decimal(), o.Decimal()) == 0
	case kind.Scalar():
		return bytes.Equal(v, o)
	}
	for i := range o.Len() {
		if m := o.member(i); v.Kind() == Array {
			if ctx.Err() != nil || !v.hasElement(ctx, m.Value) {
				return false
			}
		} else if mine := v.Field(m.Key); mine == nil || !mine.covers(ctx, m.Value) {
			return false
		}
	}
	return true
}

// IsString reports whether v is the given string.
func (v Value) IsString(text []byte) bool { return v.Kind() == String && bytes.Equal(v[1:], text) }

// Has is the operator ?: it looks for a key of an object, or a string in an array or on its own.
func (v Value) Has(key []byte) bool {
	for i := 0; v.Kind() == Array && i < v.Len(); i++ {
		if v.part(i).IsString(key) {
			return true
		}
	}
	return v.IsString(key) || v.Field(key) != nil
}
