package types

import (
	"encoding/hex"

	"github.com/tributarydb/tributary/sql/vector"
)

const uuidSize = 16

// UUID is held as its 16 bytes.
var UUID = define(Def{
	OID:      2950,
	ArrayOID: 2951,
	Name:     "uuid",
	Kind:     vector.Bytes,
	Category: CategoryUser,
	Size:     uuidSize,
	Codec:    uuidCodec{},
})

type uuidCodec struct{ textCodec }

// ParseText allows braces, and a hyphen after any group of four digits.
func (uuidCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	rest, id := text, make([]byte, 0, uuidSize)
	if n := len(rest); n > 1 && rest[0] == '{' && rest[n-1] == '}' {
		rest = rest[1 : n-1]
	}
	for len(id) < uuidSize && len(rest) >= 2 && hexDigit(rest[0])|hexDigit(rest[1]) < 16 {
		id = append(id, hexDigit(rest[0])<<4|hexDigit(rest[1]))
		rest = rest[2:]
		if len(id)%2 == 0 && len(id) < uuidSize && len(rest) > 0 && rest[0] == '-' {
			rest = rest[1:]
		}
	}
	if len(id) < uuidSize || len(rest) > 0 {
		return vector.Null, errInvalidText(t, text)
	}
	return vector.BytesValue(id), nil
}

func (uuidCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	start := 0
	for _, end := range [...]int{4, 6, 8, 10} {
		dst = append(hex.AppendEncode(dst, v.Bytes[start:end]), '-')
		start = end
	}
	return hex.AppendEncode(dst, v.Bytes[start:])
}

func (uuidCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	return vector.BytesValue(data), checkSize(data, t)
}
