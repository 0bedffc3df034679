package decimal

import (
	"math/big"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Round rounds half away from zero, or pads, to the given scale, which may be negative.
func Round(v vector.Value, scale int) (vector.Value, error) { return rescale(v, scale, true) }

// Trunc is Round toward zero.
func Trunc(v vector.Value, scale int) (vector.Value, error) { return rescale(v, scale, false) }

func rescale(v vector.Value, scale int, round bool) (vector.Value, error) {
	scale = min(max(scale, -MaxIntDigits-1), MaxScale)
	drop := Scale(v) - scale
	if drop == 0 || !Finite(v) {
		return v, nil
	}
	if n := wordCoefficient(v); narrow(v) && scale >= 0 && max(drop, -drop) < len(powers) {
		if drop > 0 {
			if round {
				n += int64(Sign(v)) * powers[drop] / 2
			}
			return New(n/powers[drop], scale), nil
		}
		if padded, ok := mulWords(n, powers[-drop]); ok {
			return New(padded, scale), nil
		}
	}
	if n, ok := CompactOf(v); ok && scale >= 0 && drop > 0 && drop < len(powers) { // as a quotient often is
		rest, _ := n.widened().over(uint64(powers[drop]))
		if round {
			rest = n.widened().roundedOver(uint64(powers[drop]))
		}
		n, _ = rest.compact(scale, n.negative) // it has only shrunk
		return n.Value(nil), nil
	}
	n, _ := ToBig(v)
	if round || drop < 0 {
		return FromBig(shift(n, -drop), scale)
	}
	return FromBig(n.Quo(n, bigPower(drop)), scale)
}

// Ceil returns the least integer that is not below v.
func Ceil(v vector.Value) (vector.Value, error) { return integerToward(v, 1) }

// Floor returns the greatest integer that is not above v.
func Floor(v vector.Value) (vector.Value, error) { return integerToward(v, -1) }

func integerToward(v vector.Value, direction int) (vector.Value, error) {
	whole, err := Trunc(v, 0)
	if err != nil || Compare(v, whole) != direction {
		return whole, err
	}
	return Add(whole, FromInt64(int64(direction)))
}

// MinScale is the least scale that holds a finite number exactly.
func MinScale(v vector.Value) int {
	var buffer [wordDigits]byte
	digits, point := significant(buffer[:0], v)
	return max(len(digits)-point, 0)
}

// ToInt64 rounds v to an integer, and reports whether that is in range.
func ToInt64(v vector.Value) (int64, bool) {
	v, err := Round(v, 0)
	switch {
	case err != nil || !Finite(v):
		return 0, false
	case narrow(v):
		return wordCoefficient(v), true
	}
	n, _ := ToBig(v)
	return n.Int64(), n.IsInt64()
}

// Fit rounds v to a value of numeric(precision, scale), or refuses it.
func Fit(v vector.Value, precision, scale int) (vector.Value, error) {
	v, err := Round(v, scale)
	if err != nil || IsNaN(v) {
		return v, err
	}
	problem := "cannot hold an infinite value"
	if Finite(v) {
		if fewerDigits(v, precision-min(scale, 0)) {
			return v, nil
		}
		problem = "must round to an absolute value less than 1"
		if precision != scale {
			problem += "0^" + strconv.Itoa(precision-scale)
		}
	}
	return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, problem)
}

// fewerDigits reports whether v's coefficient has at most limit digits.
func fewerDigits(v vector.Value, limit int) bool {
	if narrow(v) {
		return limit >= len(powers) || magnitude(wordCoefficient(v)) < uint64(powers[limit])
	}
	return new(big.Int).SetBytes(v.Bytes[headerSize:]).Cmp(bigPower(limit)) < 0
}
