package types

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// NewComposite returns a named row type, whose fields are in the order of their IDs.
// Its rows hold each field's ID and not its name, so stored ones outlive the adding, dropping and renaming of fields.
func NewComposite(oid, arrayOID OID, name string, fields []Field) Type {
	def := &Def{OID: oid, Name: name, SQLName: quote.QuoteIdent(name), Kind: vector.Bytes, Category: CategoryComposite, Size: -1}
	def.Fields = append([]Field{}, fields...)
	def.Codec = recordCodec{def}
	return defineUser(def, name, arrayOID)
}

// namedFields yields every field of a named row type. Those that are newer than the row are NULL.
func (t Type) namedFields(row vector.Value, yield func(Field, vector.Value) bool) {
	fields, id := t.Fields, int64(0)
	for item := range Items(row.Bytes) {
		if id == 0 {
			id = item.Word
			continue
		}
		for ; len(fields) > 0 && int64(fields[0].ID) <= id; fields = fields[1:] {
			v := vector.Null
			if int64(fields[0].ID) == id {
				v = item
			}
			if !yield(fields[0], v) {
				return
			}
		}
		id = 0
	}
	for len(fields) > 0 && yield(fields[0], vector.Null) {
		fields = fields[1:]
	}
}

var errAnonymousInput = pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")

func (recordCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	if t.Is(Record) {
		return vector.Null, errAnonymousInput
	}
	malformed := func(detail string) (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).WithDetail("%s", detail)
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(string(text), whitespace), "(")
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	var row []byte
	for i, field := range t.Fields {
		if i > 0 {
			if rest, ok = strings.CutPrefix(rest, ","); !ok {
				return malformed("Too few columns.")
			}
		}
		part, length := unquoteField(rest, ",)")
		if length < 0 {
			return malformed("Unexpected end of input.")
		}
		v := vector.Null
		rest = rest[length:]
		if length > 0 {
			var err error
			if v, err = field.Type.ParseText(part, f); err != nil {
				return vector.Null, err
			}
		}
		row = AppendField(row, field, v)
	}
	if rest, ok = strings.CutPrefix(rest, ")"); !ok {
		return malformed("Too many columns.")
	}
	if strings.Trim(rest, whitespace) != "" {
		return malformed("Junk after right parenthesis.")
	}
	return vector.BytesValue(row), nil
}

// unquoteField reads up to the next of some delimiters that is not quoted. length is -1 if there is none.
func unquoteField(text, delimiters string) (field []byte, length int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !quoted && strings.IndexByte(delimiters, c) >= 0:
			return field, i
		case i+1 < len(text) && (c == '\\' || quoted && c == '"' && text[i+1] == '"'):
			i++
			field = append(field, text[i])
		case c == '"':
			quoted = !quoted
		default:
			field = append(field, c)
		}
	}
	return nil, -1
}

func (recordCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if t.Is(Record) {
		return vector.Null, errAnonymousInput
	}
	errFormat := pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	if len(data) < 4 {
		return vector.Null, errFormat
	}
	if count := int32(binary.BigEndian.Uint32(data)); int(count) != len(t.Fields) {
		return vector.Null, pgerr.New(pgerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(t.Fields))
	}
	var row []byte
	data = data[4:]
	for i, field := range t.Fields {
		var header struct {
			Type   OID
			Length int32
		}
		n, err := binary.Decode(data, binary.BigEndian, &header)
		if data = data[n:]; err != nil || header.Length < -1 || int(header.Length) > len(data) {
			return vector.Null, errFormat
		}
		if _, builtin := ByOID(header.Type); builtin && !field.Type.user && header.Type != field.Type.OID {
			return vector.Null, pgerr.New(pgerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s) in record column %d",
				header.Type, field.Type.OID, field.Type.Plain(), i+1)
		}
		v := vector.Null
		if header.Length >= 0 {
			if v, err = field.Type.ParseBinary(data[:header.Length]); err != nil {
				return vector.Null, err
			}
			data = data[header.Length:]
		}
		row = AppendField(row, field, v)
	}
	if len(data) > 0 {
		return vector.Null, errFormat
	}
	return vector.BytesValue(row), nil
}

// SameImage reports whether a row is stored like one of another type, which takes no equality of their fields' types.
func (t Type) SameImage(row vector.Value, other Type, otherRow vector.Value) bool {
	values := func(t Type, row vector.Value) (all []vector.Value) {
		for _, v := range t.FieldsOf(row) {
			all = append(all, v)
		}
		return all
	}
	return slices.EqualFunc(values(t, row), values(other, otherRow), vector.Value.Identical)
}
