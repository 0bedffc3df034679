package types

import (
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// A JSON value is its text as written. A JSONB value is a jsonb.Value.
var (
	JSON  = define(Def{OID: 114, ArrayOID: 199, Name: "json", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: jsonCodec{}})
	JSONB = define(Def{OID: 3802, ArrayOID: 3807, Name: "jsonb", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: jsonbCodec{}})
)

type jsonCodec struct{}

func (jsonCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	return vector.BytesValue(text), jsonb.Validate(text)
}

func (jsonCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return append(dst, v.Bytes...)
}

func (jsonCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	return textCodec{}.ParseBinary(data, t)
}

func (jsonCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

// jsonbCodec's binary form is a version number and the text.
type jsonbCodec struct{}

const jsonbVersion = 1

func (jsonbCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	v, err := jsonb.Parse(nil, text)
	if err == nil && len(v) > vector.MaxBytes {
		err = pgerr.New(pgerr.ProgramLimitExceeded, "jsonb value is too large")
	}
	return vector.BytesValue(v), err
}

func (jsonbCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return jsonb.Value(v.Bytes).AppendText(dst)
}

func (jsonbCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	switch {
	case len(data) == 0:
		return vector.Null, checkLength(data, 1)
	case data[0] != jsonbVersion:
		return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonb version number %d", data[0])
	}
	return textCodec{}.ParseBinary(data[1:], t)
}

func (jsonbCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return jsonb.Value(v.Bytes).AppendText(append(dst, jsonbVersion))
}

func (c jsonbCodec) Compare(a, b vector.Value) int { return compareByKeys(c, a, b) }

func (jsonbCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return jsonb.Value(v.Bytes).AppendKey(dst)
}
