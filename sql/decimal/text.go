package decimal

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Append appends v's text form.
func Append(dst []byte, v vector.Value) []byte {
	if Sign(v) < 0 {
		dst = append(dst, '-')
	}
	switch {
	case IsNaN(v):
		return append(dst, "NaN"...)
	case !Finite(v):
		return append(dst, "Infinity"...)
	}
	var buffer [wordDigits]byte
	digits, scale := appendCoefficient(buffer[:0], v), Scale(v)
	whole := max(len(digits)-scale, 0)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
	}
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

// CutSign removes a leading + or -.
func CutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// CutBase removes a leading 0x, 0o or 0b.
func CutBase(text []byte) (rest []byte, base int) {
	if len(text) > 2 && text[0] == '0' {
		switch text[1] | 0x20 {
		case 'x':
			return text[2:], 16
		case 'o':
			return text[2:], 8
		case 'b':
			return text[2:], 2
		}
	}
	return text, 10
}

// Parse reads a number as numeric input does.
func Parse(text []byte) (vector.Value, error) {
	if v, ok := parsePlain(text); ok {
		return v, nil
	}
	v, err := parse(bytes.Trim(text, " \t\n\r\v\f"))
	if err == nil && v.Null {
		return v, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
	}
	return v, err
}

// parsePlain reads a short run of digits with at most a sign and a point.
func parsePlain(text []byte) (v vector.Value, ok bool) {
	text, negative := CutSign(text)
	if len(text) >= len(powers) {
		return v, false
	}
	n, scale, pointed := int64(0), 0, false
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			n, ok = n*10+int64(c-'0'), true
		case c == '.' && !pointed:
			scale, pointed = len(text)-i-1, true
		default:
			return v, false
		}
	}
	if negative {
		n = -n
	}
	return New(n, scale), ok
}

// cutDigits moves the digits that start text to dst. An underscore may stand between two.
func cutDigits(dst, text []byte) (digits, rest []byte) {
	for i, c := range text {
		if c-'0' <= 9 {
			dst = append(dst, c)
		} else if c != '_' || i == 0 || i+1 == len(text) || text[i+1]-'0' > 9 {
			return dst, text[i:]
		}
	}
	return dst, nil
}

// parse returns NULL for bad syntax.
func parse(signed []byte) (vector.Value, error) {
	text, negative := CutSign(signed)
	var v vector.Value
	var err error
	switch digits, base := CutBase(text); {
	case bytes.EqualFold(signed, []byte("nan")):
		return NaN, nil
	case bytes.EqualFold(text, []byte("inf")), bytes.EqualFold(text, []byte("infinity")):
		v = Inf
	case base == 10:
		v, err = parseScientific(text)
	case len(digits) > 4*MaxIntDigits:
		err = errOverflow
	default:
		n, ok := new(big.Int).SetString(string(text), 0)
		if !ok {
			return vector.Null, nil
		}
		v, err = FromBig(n, 0)
	}
	if negative && err == nil && !v.Null {
		v = Neg(v)
	}
	return v, err
}

func parseScientific(text []byte) (vector.Value, error) {
	var buffer [2 * wordDigits]byte
	digits, text := cutDigits(buffer[:0], text)
	whole := len(digits)
	if len(text) > 0 && text[0] == '.' {
		digits, text = cutDigits(digits, text[1:])
	}
	scale := len(digits) - whole
	if len(text) > 0 && text[0]|0x20 == 'e' {
		unsigned, negative := CutSign(text[1:])
		var room [wordDigits]byte
		var written []byte
		if written, text = cutDigits(room[:0], unsigned); len(written) == 0 {
			return vector.Null, nil
		}
		exponent, err := strconv.Atoi(string(written))
		if err != nil || exponent > math.MaxInt32/2 {
			return vector.Null, errOverflow
		}
		if negative {
			exponent = -exponent
		}
		scale -= exponent
	}
	if len(text) > 0 || len(digits) == 0 {
		return vector.Null, nil
	}
	for len(digits) > 1 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) > MaxIntDigits+MaxScale || scale > MaxScale {
		return vector.Null, errOverflow
	}
	if len(digits) < len(powers) && -scale < len(powers) {
		small, _ := strconv.ParseInt(string(digits), 10, 64) // too few digits to fail
		if n, ok := mulWords(small, powers[max(-scale, 0)]); ok {
			return New(n, max(scale, 0)), nil
		}
	}
	n, _ := new(big.Int).SetString(string(digits), 10)
	return FromBig(n, scale)
}

// ToFloat64 returns the nearest float, which is infinite or zero if v is out of range.
func ToFloat64(v vector.Value) float64 {
	if n := wordCoefficient(v); narrow(v) && magnitude(n) < 1<<53 && Scale(v) < len(powers) {
		return float64(n) / float64(powers[Scale(v)])
	}
	f, _ := strconv.ParseFloat(string(Append(nil, v)), 64) // a range error still gives the nearest
	return f
}

// FromFloat64 returns f rounded to the given number of significant digits.
func FromFloat64(f float64, digits int) (vector.Value, error) {
	var buffer [32]byte
	return parse(strconv.AppendFloat(buffer[:0], f, 'g', digits, 64))
}
