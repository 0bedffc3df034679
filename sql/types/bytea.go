package types

import (
	"bytes"
	"encoding/hex"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Bytea is a string of any bytes.
var Bytea = define(Def{OID: 17, ArrayOID: 1001, Name: "bytea", Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: byteaCodec{}})

type byteaCodec struct{ textCodec }

func (byteaCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	decode := DecodeEscaped
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		decode, text = DecodeHex, digits
	}
	data, err := decode(make([]byte, 0, len(text)), text)
	return vector.BytesValue(data), err
}

// ByteaOutput is how bytea is shown.
type ByteaOutput uint8

// The ways.
const (
	ByteaHex ByteaOutput = iota
	ByteaEscape
)

func (byteaCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	if f != nil && f.ByteaOutput == ByteaEscape {
		for _, c := range v.Bytes {
			switch {
			case c == '\\':
				dst = append(dst, c, c)
			case c < ' ' || c > '~':
				dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
			default:
				dst = append(dst, c)
			}
		}
		return dst
	}
	return hex.AppendEncode(append(dst, `\x`...), v.Bytes)
}

func (byteaCodec) ParseBinary(data []byte, _ Type) (vector.Value, error) {
	return vector.BytesValue(data), nil
}

// DecodeHex appends the bytes that pairs of digits stand for. White space may separate the pairs.
func DecodeHex(dst, text []byte) ([]byte, error) {
	high, half := byte(0), false
	for i, c := range text {
		switch digit := hexDigit(c); {
		case digit < 16 && half:
			dst, half = append(dst, high<<4|digit), false
		case digit < 16:
			high, half = digit, true
		case half || c != ' ' && c != '\t' && c != '\n' && c != '\r':
			r, _ := utf8.DecodeRune(text[i:])
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
		}
	}
	if half {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

const octalEscapeLength = len(`\000`)

// octalEscape reads a backslash and three octal digits at the start of text.
func octalEscape(text []byte) (byte, bool) {
	if len(text) < octalEscapeLength || text[0] != '\\' {
		return 0, false
	}
	a, b, c := text[1]-'0', text[2]-'0', text[3]-'0'
	return a<<6 | b<<3 | c, a < 4 && b < 8 && c < 8
}

// DecodeEscaped appends the bytes that bytea's escape format stands for.
func DecodeEscaped(dst, text []byte) ([]byte, error) {
	for len(text) > 0 {
		switch b, octal := octalEscape(text); {
		case octal:
			dst, text = append(dst, b), text[octalEscapeLength:]
		case text[0] != '\\':
			dst, text = append(dst, text[0]), text[1:]
		case len(text) > 1 && text[1] == '\\':
			dst, text = append(dst, '\\'), text[2:]
		default:
			return nil, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
	return dst, nil
}
