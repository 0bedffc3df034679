package types

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/vector"
)

// The types of full-text search. Package textsearch says how the first two are held.
var (
	TSVector = define(Def{OID: 3614, ArrayOID: 3643, Name: "tsvector", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: tsvectorCodec{}})
	TSQuery  = define(Def{OID: 3615, ArrayOID: 3645, Name: "tsquery", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: tsqueryCodec{}})

	Regconfig     = defineReg(3734, 3735, "regconfig")
	Regdictionary = defineReg(3769, 3770, "regdictionary")
)

// TSVectorValue makes a tsvector of what a function has returned.
func TSVectorValue(v textsearch.Vector, err error) (vector.Value, error) {
	return vector.BytesValue(v), err
}

// TSQueryValue makes a tsquery of what a function has returned.
func TSQueryValue(q *textsearch.Query, err error) (vector.Value, error) {
	if err != nil {
		return vector.Null, err
	}
	data, err := q.Encode()
	return vector.BytesValue(data), err
}

// ReadTSQuery returns the tree of a tsquery, which shares memory with it.
func ReadTSQuery(v vector.Value) *textsearch.Query {
	q, _ := textsearch.DecodeQuery(v.Bytes) // Encode wrote it
	return q
}

type tsvectorCodec struct{}

func (tsvectorCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	return TSVectorValue(textsearch.ParseVector(text))
}

func (tsvectorCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return textsearch.Vector(v.Bytes).AppendText(dst)
}

func (tsvectorCodec) ParseBinary(data []byte, _ Type) (vector.Value, error) {
	return TSVectorValue(textsearch.ParseBinaryVector(data))
}

func (tsvectorCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return textsearch.Vector(v.Bytes).AppendBinary(dst)
}

func (tsvectorCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return textsearch.Vector(v.Bytes).AppendKey(dst)
}

func (c tsvectorCodec) Compare(a, b vector.Value) int {
	return bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b))
}

type tsqueryCodec struct{}

func (tsqueryCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	return TSQueryValue(textsearch.ParseQuery(text, textsearch.Verbatim))
}

func (tsqueryCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return ReadTSQuery(v).AppendText(dst)
}

func (tsqueryCodec) ParseBinary(data []byte, _ Type) (vector.Value, error) {
	return TSQueryValue(textsearch.DecodeQuery(data))
}

func (tsqueryCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

func (tsqueryCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return ReadTSQuery(v).AppendKey(dst)
}

func (c tsqueryCodec) Compare(a, b vector.Value) int {
	return bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b))
}
