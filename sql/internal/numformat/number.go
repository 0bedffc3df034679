package numformat

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/vector"
)

// AppendDecimal appends an exact number.
func (t *Template) AppendDecimal(dst []byte, v vector.Value) (_ []byte, err error) {
	switch {
	case t.scientific && !decimal.Finite(v):
		return t.appendNoExponent(dst), nil
	case t.scientific:
		return t.appendExponent(dst, v)
	case t.roman:
		var n int64
		if decimal.Finite(v) {
			n, _ = decimal.ToInt64(v)
		}
		return t.layOut(dst, romanNumeral(n), t.after)
	}
	for i := 0; i < t.shift && err == nil; i++ {
		v, err = decimal.Mul(v, decimal.FromInt64(10))
	}
	if err == nil {
		v, err = decimal.Round(v, t.after)
	}
	if err != nil {
		return nil, err
	}
	return t.layOut(dst, string(decimal.Append(nil, v)), t.after)
}

// AppendFloat appends a float of which only so many digits are significant.
func (t *Template) AppendFloat(dst []byte, f float64, digits int) ([]byte, error) {
	switch {
	case t.scientific && (math.IsNaN(f) || math.IsInf(f, 0)):
		return t.appendNoExponent(dst), nil
	case t.scientific:
		return fmt.Appendf(dst, "% .*e", t.after, f), nil
	case t.roman:
		return t.layOut(dst, romanNumeral(int64(math.RoundToEven(f))), t.after)
	}
	f *= math.Pow10(t.shift)
	after := max(0, min(t.after, digits-len(floatText(math.Abs(f), 0))))
	return t.layOut(dst, floatText(f, after), after)
}

func floatText(f float64, after int) string {
	return strings.TrimPrefix(strings.Replace(strconv.FormatFloat(f, 'f', after, 64), "Inf", "Infinity", 1), "+")
}

func overflow(before, after int) string {
	return strings.Repeat("#", before) + "." + strings.Repeat("#", after)
}

func (t *Template) appendNoExponent(dst []byte) []byte {
	return append(append(dst, ' '), overflow(t.before, t.after+len("e+00"))...)
}

func (t *Template) appendExponent(dst []byte, v vector.Value) ([]byte, error) {
	coefficient, scale := decimal.ToBig(v)
	digits := coefficient.Abs(coefficient).String()
	places := len(digits) - 1
	mantissa, err := decimal.Parse([]byte(digits[:1] + "." + digits[1:min(len(digits), t.after+2)]))
	if err == nil {
		mantissa, err = decimal.Round(mantissa, t.after)
	}
	if err != nil {
		return nil, err
	}
	if decimal.Sign(v) == 0 {
		scale = places
	}
	sign := byte(' ')
	if decimal.Sign(v) < 0 {
		sign = '-'
	}
	return fmt.Appendf(decimal.Append(append(dst, sign), mantissa), "e%+03d", places-scale), nil
}

const romanWidth = 15

func romanNumeral(n int64) (numeral string) {
	if n < 1 || n > 3999 {
		return strings.Repeat("#", romanWidth)
	}
	shapes := [...]string{"", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"}
	for letters := "IVXLCDM"; n > 0; n, letters = n/10, letters[min(2, len(letters)):] {
		numeral = strings.Map(func(r rune) rune { return rune(letters[r-'a']) }, shapes[n%10]) + numeral
	}
	return numeral
}
