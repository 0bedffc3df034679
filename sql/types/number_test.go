package types

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/vector"
)

func randomNumber(t *testing.T, r *rand.Rand, of Type) vector.Value {
	text := fmt.Sprint(r.Int64() >> r.IntN(64) * int64(1-2*r.IntN(2)))
	if !of.Is(Int8) {
		text += fmt.Sprintf("e%d", r.IntN(40)-25)
	}
	v, err := of.ParseText([]byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestNumbersKeepTheirValueAndOrderInEveryForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, of := range []Type{Int8, Float4, Float8, Numeric} {
		for range 2000 {
			a, b, order := randomNumber(t, r, of), randomNumber(t, r, of), of.Order()
			text := of.AppendText(nil, a, nil)
			if back, err := of.ParseText(text, nil); err != nil || !back.Identical(a) {
				t.Fatalf("%s %s changed as text: %v", of, text, err)
			}
			if back, err := of.ParseBinary(of.AppendBinary(nil, a)); err != nil || !back.Identical(a) {
				t.Fatalf("%s %s changed as binary: %v", of, text, err)
			}
			if bytes.Compare(order.AppendKey(nil, a), order.AppendKey(nil, b)) != order.Compare(a, b) {
				t.Fatalf("%s keys misorder %s and %s", of, text, of.AppendText(nil, b, nil))
			}
		}
	}
}

func TestNumericArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	rational := func(v vector.Value) *big.Rat {
		x, _ := new(big.Rat).SetString(string(decimal.Append(nil, v)))
		return x
	}
	ours := []func(a, b vector.Value) (vector.Value, error){decimal.Add, decimal.Sub, decimal.Mul, decimal.Div}
	exact := []func(z, x, y *big.Rat) *big.Rat{(*big.Rat).Add, (*big.Rat).Sub, (*big.Rat).Mul, (*big.Rat).Quo}
	for i := range 8000 {
		a, b := randomNumber(t, r, Numeric), randomNumber(t, r, Numeric)
		if decimal.Sign(b) == 0 {
			continue
		}
		got, err := ours[i%4](a, b)
		want, _ := new(big.Rat).SetString(exact[i%4](new(big.Rat), rational(a), rational(b)).FloatString(decimal.Scale(got)))
		if err != nil || rational(got).Cmp(want) != 0 {
			t.Fatalf("operation %d of %v and %v: want %v, error %v", i%4, rational(a), rational(b), want, err)
		}
	}
}
