package decimal

import (
	"math/big"
	"math/bits"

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
func Add(a, b vector.Value) (vector.Value, error) {
	if x, y, scale, ok := alignWords(a, b); ok {
		return New(x+y, scale), nil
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
func Sub(a, b vector.Value) (vector.Value, error) { return Add(a, Neg(b)) }

// Mul returns a * b, at the sum of their scales.
func Mul(a, b vector.Value) (vector.Value, error) {
	scale := Scale(a) + Scale(b)
	switch {
	case narrow(a) && narrow(b):
		if product, ok := mulWords(wordCoefficient(a), wordCoefficient(b)); ok {
			return New(product, scale), nil
		}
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
func Div(a, b vector.Value) (vector.Value, error) {
	if q, done, err := specialQuotient(a, b); done {
		return q, err
	}
	firstA, weightA := leadingGroup(a)
	firstB, weightB := leadingGroup(b)
	weight := weightA - weightB
	if firstA <= firstB {
		weight--
	}
	scale := inexactScale(minSignificantDigits-weight*groupDigits, max(Scale(a), Scale(b)))
	up := scale + Scale(b) - Scale(a)
	if narrow(a) && narrow(b) && up < len(powers) {
		hi, lo := bits.Mul64(magnitude(wordCoefficient(a)), uint64(powers[up]))
		if divisor := magnitude(wordCoefficient(b)); hi < divisor/4 || hi == 0 && lo < 1<<62 {
			q, r := bits.Div64(hi, lo, divisor)
			return New((int64(q)+vector.BoolWord(2*r >= divisor))*int64(Sign(a)*Sign(b)), scale), nil
		}
	}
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
