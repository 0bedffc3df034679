package types

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The floating-point types. NaN equals itself and sorts last, and -0 equals 0.
var (
	Float4 = define(Def{
		OID:      700,
		ArrayOID: 1021,
		Name:     "float4",
		SQLName:  "real",
		Kind:     vector.Float,
		Category: CategoryNumeric,
		Size:     4,
		Codec:    floatCodec{bits: 32, digits: 6, mantissa: 24},
	})
	Float8 = define(Def{
		OID:       701,
		ArrayOID:  1022,
		Name:      "float8",
		SQLName:   "double precision",
		Kind:      vector.Float,
		Category:  CategoryNumeric,
		Preferred: true,
		Size:      8,
		Codec:     floatCodec{bits: 64, digits: 15, mantissa: 53},
	})
)

type floatCodec struct {
	bits     int
	digits   int // decimal digits that always survive
	mantissa int
}

// quietNaN is the NaN that PostgreSQL sends; Go's own has another payload.
const quietNaN = 0x7ff8 << 48

// FloatRank maps the word of a float to an integer that orders as the float does.
func FloatRank(word int64) int64 {
	switch size := word & math.MaxInt64; {
	case size > 0x7ff<<52:
		return quietNaN
	case word < 0:
		return -size
	}
	return word
}

func (floatCodec) Compare(a, b vector.Value) int {
	return cmp.Compare(FloatRank(a.Word), FloatRank(b.Word))
}

func (floatCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return appendWordKey(dst, FloatRank(v.Word))
}

func (c floatCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	trimmed := bytes.Trim(text, whitespace)
	unsigned, _ := decimal.CutSign(trimmed)
	if bytes.EqualFold(unsigned, []byte("nan")) {
		return vector.Value{Word: quietNaN}, nil
	}
	number, exponent := vector.BytesValue(trimmed).Text(), "eE"
	if _, base := decimal.CutBase(unsigned); base == 16 {
		if exponent = "pP"; !strings.ContainsAny(number, exponent) {
			number += "p0"
		}
	}
	f, err := strconv.ParseFloat(number, c.bits)
	if errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(number, '_') >= 0 {
		return vector.Null, errInvalidText(t, text)
	}
	if f == 0 {
		if end := strings.IndexAny(number, exponent); end >= 0 {
			number = number[:end]
		}
	}
	if err != nil || f == 0 && strings.Trim(number, "+-0.xX") != "" {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimmed, t.SQLName)
	}
	return vector.FloatValue(f), nil
}

func (c floatCodec) AppendText(dst []byte, v vector.Value, _ Type, format *Format) []byte {
	f := v.Float()
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case format != nil && format.ExtraFloatDigits <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(c.digits+format.ExtraFloatDigits, 1), c.bits)
	case size >= float64(int64(1)<<c.mantissa):
		return c.appendLarge(dst, f)
	case size != 0 && size < c.narrow(1e-4) || size >= math.Pow10(c.digits):
		return strconv.AppendFloat(dst, f, 'e', -1, c.bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, c.bits)
}

func (c floatCodec) narrow(f float64) float64 {
	if c.bits == 32 {
		return float64(float32(f))
	}
	return f
}

// appendLarge writes the shortest digits that are nearer to f than to any other float.
// Go also accepts digits exactly halfway between two, as 1e23 is; PostgreSQL does not.
func (c floatCodec) appendLarge(dst []byte, f float64) []byte {
	text := strconv.AppendFloat(dst, f, 'e', -1, c.bits)
	for precision := 1; ; precision++ {
		digits := string(text[len(dst):])
		exact, _ := new(big.Rat).SetString(digits)
		n := exact.Num()
		halfway := n.BitLen()-int(n.TrailingZeroBits()) == c.mantissa+1
		if back, err := strconv.ParseFloat(digits, c.bits); err == nil && back == f && !halfway {
			return text
		}
		text = strconv.AppendFloat(dst, f, 'e', precision, c.bits)
	}
}

func (c floatCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	v, err := intCodec{}.ParseBinary(data, t)
	if c.bits == 32 && err == nil {
		v = vector.FloatValue(float64(math.Float32frombits(uint32(v.Word))))
	}
	return v, err
}

func (c floatCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	if math.IsNaN(v.Float()) {
		v.Word = quietNaN
	}
	if c.bits == 32 {
		v.Word = int64(math.Float32bits(float32(v.Float())))
	}
	return intCodec{}.AppendBinary(dst, v, t)
}
