package types

import (
	"strings"

	"github.com/tributarydb/tributary/sql/vector"
)

// Bool is the boolean type. Its words are 0 and 1.
var Bool = define(Def{
	OID:       16,
	ArrayOID:  1000,
	Name:      "bool",
	SQLName:   "boolean",
	Category:  CategoryBool,
	Preferred: true,
	Size:      1,
	Codec:     boolCodec{},
})

type boolCodec struct{ wordOrder }

// ParseBool reads any unambiguous start of true, false, yes, no, on or off, or 1 or 0.
func ParseBool(text string) (value, ok bool) {
	text = strings.ToLower(text)
	switch {
	case text == "":
		return false, false
	case text == "1", text == "on", strings.HasPrefix("true", text), strings.HasPrefix("yes", text):
		return true, true
	}
	return false, text == "0" || text == "of" || text == "off" || strings.HasPrefix("false", text) || strings.HasPrefix("no", text)
}

// whitespace is what input functions ignore around a value.
const whitespace = " \t\n\r\v\f"

func (boolCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	value, ok := ParseBool(strings.Trim(string(text), whitespace))
	if !ok {
		return vector.Null, errInvalidText(t, text)
	}
	return vector.BoolValue(value), nil
}

func (boolCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return append(dst, "ft"[v.Word])
}

func (boolCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	return vector.BoolValue(data[0] != 0), nil
}

func (boolCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, byte(v.Word))
}
