package types

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The MAC addresses, which are held as their 6 or 8 bytes.
var (
	Macaddr  = define(Def{OID: 829, ArrayOID: 1040, Name: "macaddr", Kind: vector.Bytes, Category: CategoryUser, Size: 6, Codec: macCodec{}})
	Macaddr8 = define(Def{OID: 774, ArrayOID: 775, Name: "macaddr8", Kind: vector.Bytes, Category: CategoryUser, Size: 8, Codec: macCodec{}})
)

// WidenMAC turns an address of 6 bytes into one of 8.
func WidenMAC(address []byte) vector.Value {
	return vector.BytesValue(slices.Concat(address[:3], []byte{0xff, 0xfe}, address[3:]))
}

type macCodec struct{ textCodec }

var (
	// Only where every octet stands apart may one have other than two digits.
	macOctets = regexp.MustCompile(`^(?:[[:xdigit:]]+(?::[[:xdigit:]]+){5}|[[:xdigit:]]+(?:-[[:xdigit:]]+){5})$`)
	macGroups = regexp.MustCompile(`^(?:[[:xdigit:]]{6}[:-]?[[:xdigit:]]{6}|[[:xdigit:]]{4}(?:(?:\.[[:xdigit:]]{4}){2}|(?:-[[:xdigit:]]{4}){2}))$`)
)

func isMACSeparator(r rune) bool { return r == ':' || r == '-' || r == '.' }

func (macCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	trimmed := bytes.Trim(text, whitespace)
	if t.Is(Macaddr) && macOctets.Match(trimmed) {
		var address []byte
		for digits := range bytes.FieldsFuncSeq(trimmed, isMACSeparator) {
			octet, err := strconv.ParseUint(string(digits), 16, 8)
			if err != nil {
				return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, `invalid octet value in "macaddr" value: "%s"`, text)
			}
			address = append(address, byte(octet))
		}
		return vector.BytesValue(address), nil
	}
	switch address := macPairs(trimmed); {
	case t.Is(Macaddr) && macGroups.Match(trimmed), t.Is(Macaddr8) && len(address) == 8:
		return vector.BytesValue(address), nil
	case t.Is(Macaddr8) && len(address) == 6:
		return WidenMAC(address), nil
	}
	return vector.Null, errInvalidText(t, text)
}

// macPairs reads pairs of digits, any of which the one separator may follow. It returns nil for anything else.
func macPairs(text []byte) (address []byte) {
	for separator := byte(0); len(text) > 0; {
		if len(text) < 2 || hexDigit(text[0])|hexDigit(text[1]) >= 16 {
			return nil
		}
		address, text = append(address, hexDigit(text[0])<<4|hexDigit(text[1])), text[2:]
		if len(text) > 0 && isMACSeparator(rune(text[0])) && (separator == 0 || separator == text[0]) {
			separator, text = text[0], text[1:]
		}
	}
	return address
}

func (macCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	for i := range v.Bytes {
		dst = append(hex.AppendEncode(dst, v.Bytes[i:i+1]), ':')
	}
	return dst[:len(dst)-1]
}

func (macCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if t.Is(Macaddr8) && len(data) == 6 {
		return WidenMAC(data), nil
	}
	return vector.BytesValue(data), checkSize(data, t)
}
