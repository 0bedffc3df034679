package types

import (
	"github.com/tributarydb/tributary/sql/internal/jsonpath"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// JSONPath is an SQL/JSON path, held as its canonical text.
var JSONPath = define(Def{
	OID:      4072,
	ArrayOID: 4073,
	Name:     "jsonpath",
	Kind:     vector.Bytes,
	Category: CategoryUser,
	Size:     -1,
	Codec:    jsonPathCodec{},
})

// jsonPathCodec's binary form is a version number and the text, as that of jsonb is.
type jsonPathCodec struct{ jsonCodec }

func (jsonPathCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	path, err := jsonpath.Parse(string(text))
	if err != nil {
		return vector.Null, err
	}
	return vector.BytesValue(path.Append(nil)), nil
}

func (jsonPathCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if len(data) == 0 || data[0] != jsonbVersion {
		return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonpath version number")
	}
	return textCodec{}.ParseBinary(data[1:], t)
}

func (jsonPathCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(append(dst, jsonbVersion), v.Bytes...)
}
