package decimal

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/sql/vector"
)

// Compact is a finite number whose coefficient is below 2^126, and whose scale a word could hold.
// A quotient has 16 digits or more and often outgrows a word, but nearly always fits this,
// whose arithmetic allocates nothing. Operations report false if math/big must take over.
type Compact struct {
	high, low uint64 // the magnitude
	scale     int32
	negative  bool
}

// Buffer has room for the bytes of a Compact.
type Buffer [headerSize + 16]byte

const highLimit = 1 << 62

// CompactOf converts a number, if it fits.
func CompactOf(v vector.Value) (n Compact, ok bool) {
	if narrow(v) {
		return Compact{low: magnitude(wordCoefficient(v)), scale: int32(v.Word & vector.ScaleMask), negative: v.Word < 0}, true
	}
	if len(v.Bytes) < headerSize || len(v.Bytes) > len(Buffer{}) {
		return n, false
	}
	if digits := v.Bytes[headerSize:]; len(digits) >= 8 {
		n.high, n.low = binary.BigEndian.Uint64(digits)>>(8*uint(16-len(digits))), binary.BigEndian.Uint64(digits[len(digits)-8:])
	} else {
		for _, b := range digits {
			n.low = n.low<<8 | uint64(b)
		}
	}
	n.scale, n.negative = int32(binary.BigEndian.Uint16(v.Bytes[1:])), v.Bytes[0] == classNegative
	return n, n.high < highLimit && n.scale < vector.WideScale
}

func compactPair(a, b vector.Value) (x, y Compact, ok bool) {
	if x, ok = CompactOf(a); ok {
		y, ok = CompactOf(b)
	}
	return x, y, ok
}

// FromInt128 converts a coefficient in two's complement, if it fits.
func FromInt128(high, low uint64, scale int) (n Compact, ok bool) {
	n = Compact{high, low, int32(scale), int64(high) < 0}
	if n.negative {
		n.high, n.low = negate128(high, low)
	}
	return n, n.high < highLimit && scale < vector.WideScale
}

// Int128 is the reverse of FromInt128.
func (n Compact) Int128() (high, low uint64, scale int) {
	if n.negative {
		n.high, n.low = negate128(n.high, n.low)
	}
	return n.high, n.low, int(n.scale)
}

func negate128(high, low uint64) (uint64, uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	return -high - borrow, low
}

// Value is the reverse of CompactOf. If the number needs bytes, they are in buffer, or are allocated if that is nil.
func (n Compact) Value(buffer *Buffer) vector.Value {
	if n.high == 0 && n.low <= 1<<(63-vector.ScaleBits) {
		_, coefficient, scale := n.Int128()
		if word := int64(coefficient) << vector.ScaleBits; word>>vector.ScaleBits == int64(coefficient) {
			return vector.Value{Word: word | int64(scale)}
		}
	}
	if buffer == nil {
		buffer = new(Buffer)
	}
	binary.BigEndian.PutUint64(buffer[headerSize:], n.high)
	binary.BigEndian.PutUint64(buffer[headerSize+8:], n.low)
	zeros := bits.LeadingZeros64(n.high)
	if n.high == 0 {
		zeros += bits.LeadingZeros64(n.low)
	}
	data := buffer[zeros/8:]
	data[0] = classPositive
	if n.negative {
		data[0] = classNegative
	}
	binary.BigEndian.PutUint16(data[1:], uint16(n.scale))
	return vector.Value{Word: vector.WideScale, Bytes: data}
}

// uint192 holds intermediate results.
type uint192 struct{ top, high, low uint64 }

func (n Compact) widened() uint192 { return uint192{0, n.high, n.low} }

func (u uint192) compact(scale int, negative bool) (Compact, bool) {
	return Compact{u.high, u.low, int32(scale), negative}, u.top == 0 && u.high < highLimit && scale < vector.WideScale
}

func (u uint192) times(factor uint64) (product uint192, ok bool) {
	lowCarry, low := bits.Mul64(u.low, factor)
	highCarry, high := bits.Mul64(u.high, factor)
	lost, top := bits.Mul64(u.top, factor)
	high, carry := bits.Add64(high, lowCarry, 0)
	top, carry = bits.Add64(top, highCarry, carry)
	return uint192{top, high, low}, lost|carry == 0
}

// shifted returns u * 10^digits.
func (u uint192) shifted(digits int) (_ uint192, ok bool) {
	for ok = true; digits > 0 && ok; digits -= len(powers) - 1 {
		u, ok = u.times(uint64(powers[min(digits, len(powers)-1)]))
	}
	return u, ok
}

func (u uint192) over(divisor uint64) (q uint192, remainder uint64) {
	if remainder = u.high; u.top != 0 || u.high >= divisor {
		q.top, remainder = u.top/divisor, u.top%divisor
		q.high, remainder = bits.Div64(remainder, u.high, divisor)
	}
	q.low, remainder = bits.Div64(remainder, u.low, divisor)
	return q, remainder
}

// roundedOver rounds half up.
func (u uint192) roundedOver(divisor uint64) uint192 {
	q, remainder := u.over(divisor)
	if remainder >= divisor-remainder {
		var carry uint64
		q.low, carry = bits.Add64(q.low, 1, 0)
		q.high, carry = bits.Add64(q.high, 0, carry)
		q.top += carry
	}
	return q
}

// padded returns n at a scale that is no less than its own.
func (n Compact) padded(scale int32) (Compact, bool) {
	u, ok := n.widened().shifted(int(scale - n.scale))
	n, fits := u.compact(int(scale), n.negative)
	return n, ok && fits
}

// Plus returns n + o, at the greater of their scales.
func (n Compact) Plus(o Compact) (_ Compact, ok bool) {
	if ok = true; n.scale < o.scale {
		n, ok = n.padded(o.scale)
	} else if o.scale < n.scale {
		o, ok = o.padded(n.scale)
	}
	xHigh, xLow, scale := n.Int128()
	yHigh, yLow, _ := o.Int128()
	low, carry := bits.Add64(xLow, yLow, 0)
	sum, fits := FromInt128(xHigh+yHigh+carry, low, scale)
	return sum, ok && fits
}

func (n Compact) negated() Compact {
	n.negative = !n.negative
	return n
}

func (n Compact) compare(o Compact) (order int, ok bool) {
	difference, ok := n.Plus(o.negated())
	if difference.negative {
		return -1, ok
	}
	return cmp.Compare(difference.high|difference.low, 0), ok
}

func (n Compact) times(o Compact) (Compact, bool) {
	if o.high != 0 {
		n, o = o, n
	}
	u, _ := n.widened().times(o.low) // 128 bits by 64 always fit
	product, fits := u.compact(int(n.scale+o.scale), n.negative != o.negative)
	return product, fits && o.high == 0
}

// over returns n / o, as Div does.
func (n Compact) over(o Compact) (Compact, bool) {
	if o.high != 0 || o.low == 0 {
		return n, false
	}
	first, weight := n.leadingGroup()
	firstBelow, weightBelow := o.leadingGroup()
	scale := quotientScale(first, firstBelow, weight-weightBelow, int(max(n.scale, o.scale)))
	u, ok := n.widened().shifted(scale + int(o.scale-n.scale))
	q, fits := u.roundedOver(o.low).compact(scale, n.negative != o.negative)
	return q, ok && fits
}

// leadingGroup returns the first of Digits, and its weight.
func (n Compact) leadingGroup() (group, weight int) {
	const cut = 15 // digits, which leaves at least a group of any number that needs two words
	u, point := n.widened(), -int(n.scale)
	for ; u.high != 0; point += cut {
		u, _ = u.over(uint64(powers[cut]))
	}
	if u.low >= uint64(powers[len(powers)-1]) {
		u.low, point = u.low/100, point+2
	} else if u.low == 0 {
		return 0, 0
	}
	digits := bits.Len64(u.low) * 1233 >> 12 // 1233/4096 is about log10(2), so this is exact or one short
	if u.low >= uint64(powers[digits]) {
		digits++
	}
	point += digits
	weight = (point - 1) >> 2
	extra := digits - (point - weight*groupDigits)
	if extra < 0 {
		return int(u.low) * int(powers[-extra]), weight
	}
	return int(u.low / uint64(powers[extra])), weight
}

// sqrt returns the square root of a number that is not negative, rounded to scale.
func (n Compact) sqrt(scale int) (Compact, bool) {
	up := 2*scale - int(n.scale)
	u, ok := n.widened().shifted(up)
	if n, fits := u.compact(scale, false); !ok || !fits || up < 0 || n.high|n.low == 0 {
		return n, ok && fits && up >= 0
	}
	// Newton's method comes down to the integer part of the root from any estimate above it.
	root := uint64(math.Sqrt(float64(u.high)*0x1p64+float64(u.low))*(1+0x1p-48)) + 1
	for {
		q, _ := bits.Div64(u.high, u.low, root)
		if q >= root {
			break
		}
		root = q + (root-q)/2
	}
	if u.low-root*root > root { // the difference fits a word, and (root + 1/2)^2 is root^2 + root + 1/4
		root++
	}
	return Compact{low: root, scale: int32(scale)}, true
}
