package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
)

// randomNumber favours coefficients beside powers of two and of ten, where representations and scales change.
func randomNumber(r *rand.Rand) vector.Value {
	n := new(big.Int).SetUint64(r.Uint64())
	switch r.IntN(4) {
	case 0:
		n.Lsh(big.NewInt(1), []uint{0, 57, 63, 64, 125, 126, 127, 128}[r.IntN(8)]).Add(n, big.NewInt(r.Int64N(3)-1))
	case 1:
		n.Add(bigPower(r.IntN(40)), big.NewInt(r.Int64N(3)-1))
	default:
		n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(r.Uint64())).Rsh(n, r.UintN(129))
	}
	if r.IntN(2) == 0 {
		n.Neg(n)
	}
	return exactly(n, []int{0, 0, 2, 16, 20, r.IntN(66)}[r.IntN(6)])
}

// exactly encodes a number without the help of Compact.
func exactly(n *big.Int, scale int) vector.Value {
	if word := new(big.Int).Lsh(n, vector.ScaleBits); word.IsInt64() && scale < vector.WideScale {
		return vector.Value{Word: word.Int64() | int64(scale)}
	}
	return encode(n, scale)
}

func TestCompactArithmeticAgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		a, b := randomNumber(r), randomNumber(r)
		check := func(name string, f func(a, b vector.Value) (vector.Value, error), want *big.Int, scale int) {
			if got, err := f(a, b); err != nil || !got.Identical(exactly(want, scale)) {
				t.Fatalf("%s of %s and %s: got %s, %v, want %se-%d", name, Append(nil, a), Append(nil, b), Append(nil, got), err, want, scale)
			}
		}
		x, y, scale := align(a, b)
		n, _ := ToBig(a)
		m, _ := ToBig(b)
		check("sum", Add, new(big.Int).Add(x, y), scale)
		check("difference", Sub, new(big.Int).Sub(x, y), scale)
		check("product", Mul, new(big.Int).Mul(n, m), Scale(a)+Scale(b))
		check("order", func(a, b vector.Value) (vector.Value, error) { return FromInt64(int64(Compare(a, b))), nil }, big.NewInt(int64(x.Cmp(y))), 0)
		if y.Sign() != 0 {
			first, weight := leadingGroup(a)
			firstBelow, weightBelow := leadingGroup(b)
			scale = quotientScale(first, firstBelow, weight-weightBelow, scale)
			check("quotient", Div, roundedQuotient(shift(x, scale), y), scale)
		}
		square := shift(n.Abs(n), 2*(Scale(b)+1))
		root := shift(square.Sqrt(square.Quo(square, bigPower(Scale(a)))), -1)
		check("root", func(a, b vector.Value) (vector.Value, error) { return SqrtTo(Abs(a), Scale(b)) }, root, Scale(b))
	}
}
