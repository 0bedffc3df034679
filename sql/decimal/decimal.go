// Package decimal is exact arithmetic with the scale rules of PostgreSQL's numeric.
//   - A number is a vector.Value: a coefficient and a scale, which is never negative.
//   - A number that fits a Decimal word is always held in one, so each has one representation.
//   - Any other is held in Bytes: its class and then, if finite, a 16-bit scale and the
//     magnitude, both big-endian. That form is stored on disk.
//
// It is not offered as API.
package decimal

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The most digits after and before the point.
const (
	MaxScale     = 16383
	MaxIntDigits = 131072
)

// The classes, in sort order.
const (
	classNegInf byte = iota
	classNegative
	classZero
	classPositive
	classInf
	classNaN
)

// The numbers that are not finite.
var (
	NaN    = vector.Value{Word: vector.WideScale, Bytes: []byte{classNaN}}
	Inf    = vector.Value{Word: vector.WideScale, Bytes: []byte{classInf}}
	NegInf = vector.Value{Word: vector.WideScale, Bytes: []byte{classNegInf}}
)

var (
	zero = FromInt64(0)
	one  = FromInt64(1)

	errOverflow       = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	errDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")
)

var powers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

func bigPower(n int) *big.Int {
	if n < len(powers) {
		return big.NewInt(powers[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// New returns coefficient / 10^scale, for a scale from 0 to MaxScale.
func New(coefficient int64, scale int) vector.Value {
	if word := coefficient << vector.ScaleBits; word>>vector.ScaleBits == coefficient && scale < vector.WideScale {
		return vector.Value{Word: word | int64(scale)}
	}
	return encode(big.NewInt(coefficient), scale)
}

// FromInt64 returns n with scale 0.
func FromInt64(n int64) vector.Value { return New(n, 0) }

// FromBig returns coefficient / 10^scale. A negative scale becomes 0.
func FromBig(coefficient *big.Int, scale int) (vector.Value, error) {
	switch {
	case scale < 0 && coefficient.Sign() == 0:
		return zero, nil
	case scale > MaxScale || scale < -MaxIntDigits:
		return vector.Null, errOverflow
	case scale < 0:
		coefficient, scale = shift(coefficient, -scale), 0
	}
	if coefficient.IsInt64() {
		return New(coefficient.Int64(), scale), nil
	}
	if limit := MaxIntDigits + scale; coefficient.BitLen() > 3*limit && coefficient.CmpAbs(bigPower(limit)) >= 0 {
		return vector.Null, errOverflow
	}
	return encode(coefficient, scale), nil
}

const headerSize = 3

func encode(coefficient *big.Int, scale int) vector.Value {
	data := make([]byte, headerSize+(coefficient.BitLen()+7)/8)
	data[0] = byte(int(classZero) + coefficient.Sign())
	binary.BigEndian.PutUint16(data[1:], uint16(scale))
	coefficient.FillBytes(data[headerSize:])
	return vector.Value{Word: vector.WideScale, Bytes: data}
}

// ToBig returns the coefficient, which the caller owns, and the scale of a finite number.
func ToBig(v vector.Value) (coefficient *big.Int, scale int) {
	if narrow(v) {
		return big.NewInt(wordCoefficient(v)), Scale(v)
	}
	coefficient = new(big.Int).SetBytes(v.Bytes[headerSize:])
	if v.Bytes[0] == classNegative {
		coefficient.Neg(coefficient)
	}
	return coefficient, Scale(v)
}

func narrow(v vector.Value) bool { return v.Word&vector.ScaleMask != vector.WideScale }

func wordCoefficient(v vector.Value) int64 { return v.Word >> vector.ScaleBits }

func class(v vector.Value) byte {
	if narrow(v) {
		return byte(int(classZero) + cmp.Compare(wordCoefficient(v), 0))
	}
	return v.Bytes[0]
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v vector.Value) bool { return narrow(v) || len(v.Bytes) > 1 }

// IsNaN reports whether v is NaN.
func IsNaN(v vector.Value) bool { return !narrow(v) && v.Bytes[0] == classNaN }

// Sign is -1, 0 or +1. NaN counts as positive.
func Sign(v vector.Value) int { return cmp.Compare(class(v), classZero) }

// Scale is the number of digits shown after the point.
func Scale(v vector.Value) int {
	switch {
	case narrow(v):
		return int(v.Word & vector.ScaleMask)
	case !Finite(v):
		return 0
	}
	return int(binary.BigEndian.Uint16(v.Bytes[1:]))
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// mulWords multiplies, and reports whether the product is below 2^62, so that two can be added.
func mulWords(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, hi == 0 && lo < 1<<62
}

// shift returns n * 10^digits, rounded half away from zero.
func shift(n *big.Int, digits int) *big.Int {
	if digits >= 0 {
		return new(big.Int).Mul(n, bigPower(digits))
	}
	return roundedQuotient(n, bigPower(-digits))
}

func roundedQuotient(n, d *big.Int) *big.Int {
	q, r := new(big.Int).QuoRem(n, d, new(big.Int))
	if r.Lsh(r, 1).CmpAbs(d) >= 0 {
		q.Add(q, big.NewInt(int64(n.Sign()*d.Sign())))
	}
	return q
}

// alignWords returns the coefficients of a and b at the greater of their scales, if words hold them.
func alignWords(a, b vector.Value) (x, y int64, scale int, ok bool) {
	sa, sb := int(a.Word&vector.ScaleMask), int(b.Word&vector.ScaleMask)
	scale = max(sa, sb)
	if scale == vector.WideScale || scale-min(sa, sb) >= len(powers) {
		return 0, 0, 0, false
	}
	x, okX := mulWords(wordCoefficient(a), powers[scale-sa])
	y, okY := mulWords(wordCoefficient(b), powers[scale-sb])
	return x, y, scale, okX && okY
}

// align is alignWords for any finite numbers.
func align(a, b vector.Value) (x, y *big.Int, scale int) {
	x, sa := ToBig(a)
	y, sb := ToBig(b)
	if sa < sb {
		return shift(x, sb-sa), y, sb
	}
	return x, shift(y, sa-sb), sa
}

// Compare returns -1, 0 or +1. NaN equals itself and is greater than all else.
func Compare(a, b vector.Value) int {
	if x, y, _, ok := alignWords(a, b); ok {
		return cmp.Compare(x, y)
	}
	if x, y, ok := compactPair(a, b); ok {
		if order, ok := x.compare(y); ok {
			return order
		}
	}
	if order := cmp.Compare(class(a), class(b)); order != 0 || !Finite(a) {
		return order
	}
	x, y, _ := align(a, b)
	return x.Cmp(y)
}
