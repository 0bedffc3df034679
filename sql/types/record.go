package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"sync"

	"github.com/tributarydb/tributary/sql/vector"
)

// Record is the type of rows. A row describes itself, since the branches of a UNION or a CASE may have
// different fields: each field is two items, one of its type's OID and its name, and one of its value.
var Record = define(Def{
	OID:      2249,
	ArrayOID: 2287,
	Name:     "record",
	Kind:     vector.Bytes,
	Category: CategoryPseudo,
	Size:     -1,
	Codec:    recordCodec{},
})

// RecordOf returns the type of the rows that have the given fields.
func RecordOf(fields []Field) Type {
	def := *Record.Def
	def.Fields, def.Codec = make([]Field, len(fields)), recordCodec{&def}
	for i, field := range fields {
		def.Fields[i] = Field{Name: field.Name, Type: field.Type}
	}
	return Type{Def: &def, Mod: NoMod}
}

// AppendField appends one field to a row.
func AppendField(row []byte, field Field, v vector.Value) []byte {
	header := vector.IntValue(int64(field.ID))
	if field.ID == 0 {
		header = vector.Value{Word: int64(field.Type.OID), Bytes: vector.ViewString(field.Name)}
	}
	return AppendItem(AppendItem(row, header), v)
}

// FieldsOf yields the fields of a row of type t that is not NULL.
// A field of a user-defined type must be among t's Fields, since the row holds only its OID.
func (t Type) FieldsOf(row vector.Value) iter.Seq2[Field, vector.Value] {
	return func(yield func(Field, vector.Value) bool) {
		if t.Category == CategoryComposite {
			t.namedFields(row, yield)
			return
		}
		field, i := Field{}, 0
		for item := range Items(row.Bytes) {
			if field.Type.Def == nil {
				field = Field{Name: item.Text(), Type: t.fieldType(i, OID(item.Word))}
			} else if yield(field, item) {
				field, i = Field{}, i+1
			} else {
				return
			}
		}
	}
}

func (t Type) fieldType(i int, oid OID) Type {
	if i < len(t.Fields) && t.Fields[i].Type.OID == oid {
		return t.Fields[i].Type
	}
	if builtin, ok := byOID[oid]; ok {
		return builtin
	}
	return Void
}

// recordCodec has its type, if the fields of that are known.
type recordCodec struct{ def *Def }

func (recordCodec) AppendText(dst []byte, row vector.Value, t Type, f *Format) []byte {
	dst, separator := append(dst, '('), ""
	for field, v := range t.FieldsOf(row) {
		dst, separator = append(dst, separator...), ","
		if v.Null {
			continue
		}
		start := len(dst)
		if dst = field.Type.AppendText(dst, v, f); len(dst) == start || bytes.ContainsAny(dst[start:], `(),"\`+whitespace) {
			dst = quoteTail(dst, start, true)
		}
	}
	return append(dst, ')')
}

// quoteTail puts dst[start:] in double quotes. A quote or a backslash within is doubled, or else follows a backslash.
func quoteTail(dst []byte, start int, doubling bool) []byte {
	text := bytes.Clone(dst[start:])
	dst = append(dst[:start], '"')
	for _, c := range text {
		if c == '"' && doubling {
			dst = append(dst, c)
		} else if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (recordCodec) AppendBinary(dst []byte, row vector.Value, t Type) []byte {
	start, count := len(dst), uint32(0)
	dst = append(dst, 0, 0, 0, 0)
	for field, v := range t.FieldsOf(row) {
		dst = appendCounted(binary.BigEndian.AppendUint32(dst, uint32(field.Type.ID())), v, field.Type)
		count = count + 1
	}
	binary.BigEndian.PutUint32(dst[start:], count)
	return dst
}

// appendCounted appends the length of a value's binary form, which for NULL is -1, and that form.
func appendCounted(dst []byte, v vector.Value, t Type) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32)
	if !v.Null {
		dst = t.AppendBinary(dst, v)
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	}
	return dst
}

func (c recordCodec) Compare(a, b vector.Value) int { return compareByKeys(c, a, b) }

// AppendKey orders by the fields, NULL last. A field with no order, which the binder could not see, counts as its bytes.
// The key of a named row leaves out the NULLs at its end, so adding a field does not change it.
func (c recordCodec) AppendKey(dst []byte, row vector.Value) []byte {
	t, end := Type{Def: cmp.Or(c.def, Record.Def)}, len(dst)
	for field, v := range t.FieldsOf(row) {
		order := field.Type.Order()
		if order == nil {
			order = byteOrder{}
		}
		dst = (Direction{}).AppendKey(dst, order, v)
		if !v.Null {
			end = len(dst)
		}
	}
	if t.Category == CategoryComposite {
		return append(dst[:end], KeyNullLast+1)
	}
	return append(dst, KeyNullFirst)
}

var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

func compareByKeys(order Ordered, a, b vector.Value) int {
	buffer := keyBuffers.Get().(*[]byte)
	defer keyBuffers.Put(buffer)
	first := order.AppendKey((*buffer)[:0], a)
	*buffer = order.AppendKey(first, b)
	return bytes.Compare(first, (*buffer)[len(first):])
}
