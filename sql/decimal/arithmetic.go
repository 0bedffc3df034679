package decimal

import (
	"math/big"

	"github.com/tributarydb/tributary/sql/vector"
)

// The bounds on the scale of an inexact result.
const (
	minSignificantDigits = 16
	maxInexactScale      = 1000
)

func inexactScale(wanted, least int) int { return min(max(wanted, least, 0), maxInexactScale) }

// infinity returns the infinity of the given sign, or NaN if there is no sign.
func infinity(sign int) vector.Value { return [...]vector.Value{NegInf, NaN, Inf}[sign+1] }

// Neg returns -v.
func Neg(v vector.Value) vector.Value {
	switch {
	case narrow(v):
		return New(-wordCoefficient(v), Scale(v))
	case IsNaN(v):
		return v
	case !Finite(v):
		return infinity(-Sign(v))
	}
	if n, ok := CompactOf(v); ok {
		return n.negated().Value(nil)
	}
	n, scale := ToBig(v)
	if n.Neg(n).IsInt64() {
		return New(n.Int64(), scale)
	}
	return encode(n, scale)
}

// Abs returns |v|.
func Abs(v vector.Value) vector.Value {
	if Sign(v) < 0 {
		return Neg(v)
	}
	return v
}

// Add returns a + b, at the greater of their scales.
func Add(a, b vector.Value) (vector.Value, error) { return (*Buffer)(nil).Add(a, b) }

// Add is the function Add, with a result that may last only until the buffer's next use.
func (buffer *Buffer) Add(a, b vector.Value) (vector.Value, error) {
	if x, y, ok := compactPair(a, b); ok {
		if sum, ok := x.Plus(y); ok {
			return sum.Value(buffer), nil
		}
	}
	switch {
	case Finite(a) && Finite(b):
		x, y, scale := align(a, b)
		return FromBig(x.Add(x, y), scale)
	case Finite(a):
		return b, nil
	case Finite(b) || class(a) == class(b):
		return a, nil
	}
	return NaN, nil
}

// Sub returns a - b, at the greater of their scales.
func Sub(a, b vector.Value) (vector.Value, error) { return (*Buffer)(nil).Sub(a, b) }

// Sub is the function Sub, with a result that may last only until the buffer's next use.
func (buffer *Buffer) Sub(a, b vector.Value) (vector.Value, error) {
	if x, y, ok := compactPair(a, b); ok {
		if difference, ok := x.Plus(y.negated()); ok {
			return difference.Value(buffer), nil
		}
	}
	return Add(a, Neg(b))
}

// Mul returns a * b, at the sum of their scales.
func Mul(a, b vector.Value) (vector.Value, error) { return (*Buffer)(nil).Mul(a, b) }

// Mul is the function Mul, with a result that may last only until the buffer's next use.
func (buffer *Buffer) Mul(a, b vector.Value) (vector.Value, error) {
	if x, y, ok := compactPair(a, b); ok {
		if product, ok := x.times(y); ok {
			return product.Value(buffer), nil
		}
	}
	scale := Scale(a) + Scale(b)
	switch {
	case IsNaN(a) || IsNaN(b):
		return NaN, nil
	case !Finite(a) || !Finite(b):
		return infinity(Sign(a) * Sign(b)), nil
	}
	x, _ := ToBig(a)
	y, _ := ToBig(b)
	x.Mul(x, y)
	if scale > MaxScale {
		x, scale = shift(x, MaxScale-scale), MaxScale
	}
	return FromBig(x, scale)
}

// specialQuotient divides unless both numbers are finite and b is not zero.
func specialQuotient(a, b vector.Value) (q vector.Value, done bool, err error) {
	switch {
	case IsNaN(a) || IsNaN(b) || !Finite(a) && !Finite(b):
		return NaN, true, nil
	case Sign(b) == 0:
		return vector.Null, true, errDivisionByZero
	case !Finite(a):
		return infinity(Sign(a) * Sign(b)), true, nil
	}
	return zero, !Finite(b), nil
}

// Div returns a / b, rounded to at least 16 significant digits and no less than either scale.
func Div(a, b vector.Value) (vector.Value, error) { return (*Buffer)(nil).Div(a, b) }

// quotientScale takes the leading groups of the dividend and the divisor, and by how much the first's weight is greater.
func quotientScale(first, firstBelow, weight, least int) int {
	if first <= firstBelow {
		weight--
	}
	return inexactScale(minSignificantDigits-weight*groupDigits, least)
}

// Div is the function Div, with a result that may last only until the buffer's next use.
func (buffer *Buffer) Div(a, b vector.Value) (vector.Value, error) {
	if x, y, ok := compactPair(a, b); ok {
		if q, ok := x.over(y); ok {
			return q.Value(buffer), nil
		}
	}
	if q, done, err := specialQuotient(a, b); done {
		return q, err
	}
	first, weight := leadingGroup(a)
	firstBelow, weightBelow := leadingGroup(b)
	scale := quotientScale(first, firstBelow, weight-weightBelow, max(Scale(a), Scale(b)))
	x, y, _ := align(a, b)
	return FromBig(roundedQuotient(shift(x, scale), y), scale)
}

// DivTrunc returns the integer part of a / b.
func DivTrunc(a, b vector.Value) (vector.Value, error) {
	if q, done, err := specialQuotient(a, b); done {
		return q, err
	}
	x, y, _ := align(a, b)
	return FromBig(x.Quo(x, y), 0)
}

// Mod returns the remainder of DivTrunc.
func Mod(a, b vector.Value) (vector.Value, error) {
	if x, y, scale, ok := alignWords(a, b); ok && y != 0 {
		return New(x%y, scale), nil
	}
	q, done, err := specialQuotient(a, b)
	switch {
	case err != nil:
		return vector.Null, err
	case !Finite(q):
		return NaN, nil
	case done:
		return a, nil
	}
	x, y, scale := align(a, b)
	return FromBig(x.Rem(x, y), scale)
}

// GCD returns the greatest common divisor.
func GCD(a, b vector.Value) (vector.Value, error) {
	if !Finite(a) || !Finite(b) {
		return NaN, nil
	}
	x, y, scale := align(a, b)
	return FromBig(new(big.Int).GCD(nil, nil, x, y), scale)
}

// LCM returns the least common multiple.
func LCM(a, b vector.Value) (vector.Value, error) {
	if !Finite(a) || !Finite(b) {
		return NaN, nil
	}
	x, y, scale := align(a, b)
	if x.Sign() != 0 {
		x.Quo(x, new(big.Int).GCD(nil, nil, x, y))
	}
	return FromBig(x.Abs(x.Mul(x, y)), scale)
}
