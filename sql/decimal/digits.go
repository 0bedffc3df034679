package decimal

import (
	"bytes"
	"math/big"
	"strconv"

	"github.com/tributarydb/tributary/sql/vector"
)

const (
	// wordDigits is room for the coefficient of any word.
	wordDigits = 20
	// PostgreSQL holds numbers in groups of four digits, and some of its rules depend on that.
	groupDigits = 4
	// GroupBase is the base of the digits that Digits returns.
	GroupBase = 10000
)

// appendCoefficient appends the digits of a finite number, without its sign or point.
func appendCoefficient(dst []byte, v vector.Value) []byte {
	if narrow(v) {
		return strconv.AppendUint(dst, magnitude(wordCoefficient(v)), 10)
	}
	if n, ok := CompactOf(v); ok && n.high == 0 {
		return strconv.AppendUint(dst, n.low, 10)
	}
	return append(dst, new(big.Int).SetBytes(v.Bytes[headerSize:]).String()...)
}

// significant returns digits, with no zero at either end, such that |v| is 0.digits * 10^point.
func significant(buffer []byte, v vector.Value) (digits []byte, point int) {
	if Sign(v) == 0 {
		return nil, 0
	}
	digits = appendCoefficient(buffer, v)
	return bytes.TrimRight(digits, "0"), len(digits) - Scale(v)
}

// Digits appends to dst the base-10000 digits of a finite number's magnitude, with no zero
// at either end. The first counts units of 10000^weight. Zero has no digits, and weight 0.
func Digits(dst []int16, v vector.Value) (groups []int16, weight int) {
	var buffer [wordDigits]byte
	digits, point := significant(buffer[:0], v)
	if len(digits) == 0 {
		return dst, 0
	}
	weight = (point - 1) >> 2
	for start := point - (weight+1)*groupDigits; start < len(digits); start += groupDigits {
		var group int16
		for i := start; i < start+groupDigits; i++ {
			group *= 10
			if i >= 0 && i < len(digits) {
				group += int16(digits[i] - '0')
			}
		}
		dst = append(dst, group)
	}
	return dst, weight
}

// FromDigits is the reverse of Digits. It cuts off what lies beyond the scale.
func FromDigits(groups []int16, weight, scale int, negative bool) (vector.Value, error) {
	up := (weight+1-len(groups))*groupDigits + scale
	if len(groups) <= 4 && max(up, -up) < len(powers) {
		var n int64
		for _, group := range groups {
			n = n*GroupBase + int64(group)
		}
		if negative {
			n = -n
		}
		if n, ok := mulWords(n/powers[max(-up, 0)], powers[max(up, 0)]); ok {
			return New(n, scale), nil
		}
	}
	n, base, next := new(big.Int), big.NewInt(GroupBase), new(big.Int)
	for _, group := range groups {
		n.Add(n.Mul(n, base), next.SetInt64(int64(group)))
	}
	if negative {
		n.Neg(n)
	}
	return FromBig(n.Quo(shift(n, max(up, 0)), bigPower(max(-up, 0))), scale)
}

func leadingGroup(v vector.Value) (group, weight int) {
	var buffer [8]int16
	groups, weight := Digits(buffer[:0], v)
	if len(groups) == 0 {
		return 0, 0
	}
	return int(groups[0]), weight
}

// AppendKey appends bytes that compare as numbers do, whatever their scales: the class, the
// place of the point, and the digits in pairs, ended by a zero. A negative number's are inverted.
func AppendKey(dst []byte, v vector.Value) []byte {
	dst = append(dst, class(v))
	if !Finite(v) || Sign(v) == 0 {
		return dst
	}
	var buffer [wordDigits]byte
	digits, point := significant(buffer[:0], v)
	start, place := len(dst), point+1<<23
	dst = append(dst, byte(place>>16), byte(place>>8), byte(place))
	for i, digit := range digits {
		if i%2 == 0 {
			dst = append(dst, 1+(digit-'0')*10)
		} else {
			dst[len(dst)-1] += digit - '0'
		}
	}
	dst = append(dst, 0)
	if Sign(v) < 0 {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
