package types

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The signed integers.
var (
	Int2 = define(Def{OID: 21, ArrayOID: 1005, Name: "int2", SQLName: "smallint", Category: CategoryNumeric, Size: 2, Codec: intCodec{}})
	Int4 = define(Def{OID: 23, ArrayOID: 1007, Name: "int4", SQLName: "integer", Category: CategoryNumeric, Size: 4, Codec: intCodec{}})
	Int8 = define(Def{OID: 20, ArrayOID: 1016, Name: "int8", SQLName: "bigint", Category: CategoryNumeric, Size: 8, Codec: intCodec{}})
)

// The object identifiers, whose words are unsigned 32-bit numbers.
var (
	OIDType  = define(Def{OID: 26, ArrayOID: 1028, Name: "oid", Category: CategoryNumeric, Preferred: true, Size: 4, Codec: oidCodec{}})
	Regclass = define(Def{OID: 2205, ArrayOID: 2210, Name: "regclass", Category: CategoryNumeric, Size: 4, Codec: regCodec{}})
)

type intCodec struct{ wordOrder }

func (intCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	high := int64(math.MaxInt64) >> (64 - 8*t.Size)
	digits, negative := decimal.CutSign(text)
	if n, ok := plainDigits(digits); ok && n <= high {
		if negative {
			n = -n
		}
		return vector.IntValue(n), nil
	}
	digits, negative = decimal.CutSign(bytes.Trim(text, whitespace))
	digits, base := decimal.CutBase(digits)
	return parseInteger(text, t, digits, base, negative, -high-1, high)
}

// plainDigits reads decimal digits that are too few to overflow.
func plainDigits(digits []byte) (n int64, ok bool) {
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, len(digits) > 0 && len(digits) <= 18
}

// hexDigit returns the value of a digit, or 16 for any other character.
func hexDigit(c byte) byte {
	if c-'0' <= 9 {
		return c - '0'
	}
	return min(c|0x20-'a', 6) + 10
}

// parseInteger reads digits, which are part of text, as a number from low to high.
func parseInteger(text []byte, t Type, digits []byte, base int, negative bool, low, high int64) (vector.Value, error) {
	limit := uint64(high)
	if negative {
		limit = uint64(-low)
	}
	if len(digits) == 0 {
		return vector.Null, errInvalidText(t, text)
	}
	var n uint64
	for i, c := range digits {
		if c == '_' && (i > 0 || base != 10) && i+1 < len(digits) && digits[i+1] != '_' {
			continue
		}
		digit := uint64(hexDigit(c))
		if digit >= uint64(base) {
			return vector.Null, errInvalidText(t, text)
		}
		hi, lo := bits.Mul64(n, uint64(base))
		if n = lo + digit; hi != 0 || lo > limit || n > limit {
			return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t.SQLName)
		}
	}
	if negative {
		n = -n
	}
	return vector.IntValue(int64(n)), nil
}

func (intCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return strconv.AppendInt(dst, v.Word, 10)
}

func (intCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return vector.IntValue(n), nil
}

func (intCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	for shift := 8 * (int(t.Size) - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v.Word>>shift))
	}
	return dst
}

type oidCodec struct{ intCodec }

// ParseText follows C: a leading zero means octal, and a negative number wraps around.
func (oidCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	digits, negative := decimal.CutSign(bytes.Trim(text, whitespace))
	digits, base := decimal.CutBase(digits)
	if base != 10 && base != 16 || bytes.IndexByte(digits, '_') >= 0 {
		return vector.Null, errInvalidText(t, text)
	}
	if base == 10 && len(digits) > 0 && digits[0] == '0' {
		base = 8
	}
	v, err := parseInteger(text, t, digits, base, negative, math.MinInt32, math.MaxUint32)
	v.Word &= math.MaxUint32
	return v, err
}

func (c oidCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	v, err := c.intCodec.ParseBinary(data, t)
	v.Word &= math.MaxUint32
	return v, err
}
