package types

import (
	"bytes"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Text is a string of any length. Strings order by their bytes, unless their collation is linguistic.
var Text = define(Def{
	OID:       25,
	ArrayOID:  1009,
	Name:      "text",
	Kind:      vector.Bytes,
	Category:  CategoryString,
	Preferred: true,
	Size:      -1,
	Codec:     textCodec{},
})

// Refcursor is the name of a cursor.
var Refcursor = define(Def{
	OID:      1790,
	ArrayOID: 2201,
	Name:     "refcursor",
	Kind:     vector.Bytes,
	Category: CategoryUser,
	Size:     -1,
	Codec:    textCodec{},
})

type textCodec struct{ byteOrder }

func (textCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	return vector.BytesValue(text), nil
}

func (textCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return append(dst, v.Bytes...)
}

func (textCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := CheckEncoding(data); err != nil {
		return vector.Null, err
	}
	return t.ParseText(data, nil)
}

func (textCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

// CheckEncoding refuses text that is not UTF-8, or that holds a NUL.
func CheckEncoding(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, text[0])
		}
		text = text[size:]
	}
}
