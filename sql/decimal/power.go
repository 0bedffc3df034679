package decimal

import (
	"math"
	"math/big"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The errors that the float functions share.
var (
	ErrNegativeRoot = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	ErrZeroPower    = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	ErrComplexPower = pgerr.New(pgerr.InvalidArgumentForPowerFunction,
		"a negative number raised to a non-integer power yields a complex result")
	ErrLogOfZero     = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	ErrLogOfNegative = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
)

// maxExpArgument bounds the powers of e that are computed.
const maxExpArgument = 6000

// Sqrt returns the square root.
func Sqrt(v vector.Value) (vector.Value, error) {
	if Sign(v) < 0 {
		return vector.Null, ErrNegativeRoot
	}
	if !Finite(v) {
		return v, nil
	}
	_, weight := leadingGroup(v)
	return SqrtTo(v, inexactScale(minSignificantDigits-weight*groupDigits/2-1, Scale(v)))
}

// SqrtTo returns the square root of a finite number that is not negative, rounded to scale.
func SqrtTo(v vector.Value, scale int) (vector.Value, error) {
	if n, ok := CompactOf(v); ok {
		if root, ok := n.sqrt(scale); ok {
			return root.Value(nil), nil
		}
	}
	n, have := ToBig(v)
	n = shift(n, 2*(scale+1))
	return FromBig(shift(n.Sqrt(n.Quo(n, bigPower(have))), -1), scale)
}

// Exp returns e to the power v.
func Exp(v vector.Value) (vector.Value, error) {
	x := ToFloat64(v)
	switch {
	case class(v) == classNegInf:
		return zero, nil
	case !Finite(v):
		return v, nil
	case x >= maxExpArgument:
		return vector.Null, errOverflow
	case x <= -maxExpArgument:
		return New(0, maxInexactScale), nil
	}
	weight := int(x * math.Log10E)
	scale := inexactScale(minSignificantDigits-weight, Scale(v))
	return roundFloat(exp(toFloat(v, weight+scale)), scale)
}

func checkLogArgument(v vector.Value) error {
	return [...]error{ErrLogOfNegative, ErrLogOfZero, nil}[Sign(v)+1]
}

// log10 estimates the logarithm of a finite number's magnitude, even beyond the range of floats.
func log10(v vector.Value) float64 {
	groups, weight := Digits(nil, v)
	leading, unit := 0.0, 1.0
	for _, group := range groups[:min(len(groups), 4)] {
		leading, unit = leading+float64(group)*unit, unit/GroupBase
	}
	if leading == 10 || leading == 100 || leading == 1000 { // math.Log10 is inexact even here
		return math.Round(math.Log10(leading)) + float64(weight*groupDigits)
	}
	return math.Log10(leading) + float64(weight*groupDigits)
}

// lnWeight estimates the power of ten of ln(v).
func lnWeight(v vector.Value) int {
	if Compare(v, New(9, 1)) < 0 || Compare(v, New(11, 1)) > 0 {
		return int(math.Log10(math.Abs(log10(v) * math.Ln10)))
	}
	distance, err := Sub(v, one)
	if err != nil || Sign(distance) == 0 {
		return 0
	}
	_, point := significant(nil, distance)
	return point - 1
}

// Ln returns the natural logarithm.
func Ln(v vector.Value) (vector.Value, error) {
	if err := checkLogArgument(v); err != nil || !Finite(v) {
		return v, err
	}
	scale := inexactScale(minSignificantDigits-lnWeight(v), Scale(v))
	return roundFloat(ln(toFloat(v, scale)), scale)
}

// Log returns the logarithm of v to the given base.
func Log(base, v vector.Value) (vector.Value, error) {
	if IsNaN(base) || IsNaN(v) {
		return NaN, nil
	}
	switch {
	case Sign(base) <= 0:
		return vector.Null, checkLogArgument(base)
	case Sign(v) <= 0:
		return vector.Null, checkLogArgument(v)
	case !Finite(base) && !Finite(v):
		return NaN, nil
	case !Finite(base):
		return zero, nil
	case !Finite(v):
		return Inf, nil
	case Compare(base, one) == 0:
		return vector.Null, errDivisionByZero
	}
	scale := inexactScale(minSignificantDigits-lnWeight(v)+lnWeight(base), max(Scale(base), Scale(v)))
	digits := scale + 2*max(-lnWeight(base), 0)
	logarithm := ln(toFloat(v, digits))
	return roundFloat(logarithm.Quo(logarithm, ln(toFloat(base, digits))), scale)
}

// Power returns base to the power exponent.
func Power(base, exponent vector.Value) (vector.Value, error) {
	switch {
	case IsNaN(base) && Sign(exponent) == 0, IsNaN(exponent) && Compare(base, one) == 0:
		return one, nil
	case IsNaN(base) || IsNaN(exponent):
		return NaN, nil
	case Sign(base) == 0 && Sign(exponent) < 0:
		return vector.Null, ErrZeroPower
	case Sign(base) < 0 && Finite(exponent) && MinScale(exponent) > 0:
		return vector.Null, ErrComplexPower
	}
	power := finitePower
	if !Finite(base) || !Finite(exponent) {
		power = infinitePower
	}
	result, err := power(Abs(base), exponent)
	if err != nil || Sign(base) >= 0 {
		return result, err
	}
	parity, err := Mod(exponent, FromInt64(2))
	if Finite(parity) && Sign(parity) != 0 {
		result = Neg(result)
	}
	return result, err
}

func infinitePower(base, exponent vector.Value) (vector.Value, error) {
	return [...]vector.Value{zero, one, Inf}[Compare(base, one)*Sign(exponent)+1], nil
}

// finitePower raises a base that is not negative.
func finitePower(base, exponent vector.Value) (vector.Value, error) {
	n, integral := ToInt64(exponent)
	integral = integral && MinScale(exponent) == 0 && n == int64(int32(n))
	least := max(Scale(base), Scale(exponent))
	switch {
	case Sign(base) == 0 && !integral:
		return New(0, minSignificantDigits), nil
	case Sign(base) == 0 || Sign(exponent) == 0:
		return Round(FromInt64(vector.BoolWord(Sign(exponent) == 0)), inexactScale(minSignificantDigits, least))
	}
	// An error in the logarithm is multiplied by the exponent.
	spare := max(int(log10(exponent)), 0)
	natural := func(digits int) *big.Float {
		logarithm := ln(toFloat(base, digits+min(spare, Scale(base))))
		return logarithm.Mul(logarithm, toFloat(exponent, digits))
	}
	weight, limit := float64(n)*log10(base), float64(MaxIntDigits)
	if !integral {
		weight, limit = powerWeight(base, exponent), maxExpArgument*math.Log10E
	}
	switch {
	case weight > limit:
		return vector.Null, errOverflow
	case weight+1 < -maxInexactScale:
		return New(0, maxInexactScale), nil
	}
	scale := inexactScale(minSignificantDigits-int(weight), least)
	const maxExactBits = 1 << 20
	top, baseScale := ToBig(base)
	if times := max(n, -n); integral && int64(top.BitLen()+3*baseScale)*times < maxExactBits {
		top, bottom := top.Exp(top, big.NewInt(times), nil), bigPower(baseScale*int(times))
		if n < 0 {
			top, bottom = bottom, top
		}
		return FromBig(roundedQuotient(shift(top, scale), bottom), scale)
	}
	if integral {
		return roundFloat(raise(toFloat(base, int(weight)+scale), n), scale)
	}
	return roundFloat(exp(natural(int(weight)+scale)), scale)
}

// powerWeight estimates the power of ten of a result from a logarithm of about 8 digits.
// That is as rough as PostgreSQL's estimate, which decides the scale of a result that is an exact power of ten.
func powerWeight(base, exponent vector.Value) float64 {
	const digits, log10e = 8, 0.434294481903252
	scale := max(digits-lnWeight(base), 0)
	logarithm, err := roundFloat(ln(toFloat(base, scale)), scale)
	if err != nil {
		return math.Inf(1)
	}
	product := toFloat(logarithm, scale)
	product.Mul(product, toFloat(exponent, scale))
	if rounded, err := roundFloat(new(big.Float).Copy(product), scale); err == nil {
		product = toFloat(rounded, 0)
	}
	natural, _ := product.Float64()
	return natural * log10e
}

// raise squares and multiplies, which for a result of many digits is far quicker than ln and exp. It overwrites x.
func raise(x *big.Float, n int64) *big.Float {
	result := new(big.Float).SetPrec(x.Prec()).SetInt64(1)
	if n < 0 {
		x, n = x.Quo(result, x), -n
	}
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, x)
		}
		x.Mul(x, x)
	}
	return result
}

// toFloat returns v with enough precision to compute the given number of digits from it.
func toFloat(v vector.Value, digits int) *big.Float {
	const guardBits = 160
	precision := float64(max(digits, 0))*math.Ln10/math.Ln2 + guardBits
	n, scale := ToBig(v)
	f := new(big.Float).SetPrec(uint(precision + math.Sqrt(precision))) // exp and ln lose a bit a halving
	return f.Quo(new(big.Float).SetInt(n), new(big.Float).SetInt(bigPower(scale)))
}

// roundFloat rounds twice, so that a tie that was computed a little short is still a tie.
func roundFloat(f *big.Float, scale int) (vector.Value, error) {
	const guardDigits = 12
	n, _ := f.Mul(f, new(big.Float).SetInt(bigPower(scale+guardDigits+1))).Int(nil)
	return FromBig(shift(shift(n, -1), -guardDigits), scale)
}

// halvings is how small, in bits, the argument of a series is made first.
func halvings(x *big.Float) int { return int(math.Sqrt(float64(x.Prec()))) / 2 }

func negligible(term *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < -int(term.Prec())
}

// exp halves x, sums the Taylor series, and squares the sum back. It overwrites x.
func exp(x *big.Float) *big.Float {
	squarings := max(x.MantExp(nil)+halvings(x), 0)
	x.SetMantExp(x, -squarings)
	sum := new(big.Float).SetPrec(x.Prec()).SetInt64(1)
	for k, term := 1.0, new(big.Float).Copy(sum); !negligible(term); k++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), big.NewFloat(k)))
	}
	for range squarings {
		sum.Mul(sum, sum)
	}
	return sum
}

// ln takes square roots until x is near 1, where ln x = 2 atanh((x-1)/(x+1)) converges fast. It overwrites x.
func ln(x *big.Float) *big.Float {
	unit, z, roots := big.NewFloat(1), new(big.Float).SetPrec(x.Prec()), 0
	for ; z.Sub(x, unit).Sign() != 0 && z.MantExp(nil) > -halvings(x); roots++ {
		x.Sqrt(x)
	}
	z.Quo(z, x.Add(x, unit))
	sum, square := new(big.Float).Copy(z), new(big.Float).Mul(z, z)
	for k := 3.0; !negligible(z); k += 2 {
		sum.Add(sum, x.Quo(z.Mul(z, square), big.NewFloat(k)))
	}
	return sum.SetMantExp(sum, roots+1)
}
