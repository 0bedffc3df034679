package numformat

import (
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// reader is a run of to_number.
type reader struct {
	*Template
	rest            string
	sign            byte // a space until one is read
	whole, fraction []byte
	pastPoint       bool
}

// Read reads a number as to_number does.
func (t *Template) Read(text string) (vector.Value, error) {
	if t.roman || t.scientific {
		return vector.Null, pgerr.Unsupported(`"RN" or "EEEE" for input`)
	}
	r := reader{Template: t, rest: text, sign: ' '}
	for i := 0; i < len(t.parts) && r.rest != ""; i++ {
		r.part(t.parts[i])
	}
	number := string(r.sign) + string(r.whole)
	if len(r.fraction) > 0 {
		number += "." + string(r.fraction)
	}
	v, err := decimal.Parse([]byte(number))
	if err == nil {
		v, err = decimal.Fit(v, t.before+t.shift+len(r.fraction), len(r.fraction))
	}
	if err != nil || !t.shifted {
		return v, err
	}
	factor, err := decimal.Power(decimal.FromInt64(10), decimal.FromInt64(int64(-t.shift)))
	if err != nil {
		return v, err
	}
	return decimal.Mul(v, factor)
}

// accept takes the next character if it is one of some, and returns it, or else 0.
func (r *reader) accept(some string) (c byte) {
	if r.rest != "" && strings.IndexByte(some, r.rest[0]) >= 0 {
		c, r.rest = r.rest[0], r.rest[1:]
	}
	return c
}

func (r *reader) skip() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

// skipFiller passes over a character that could be no part of a number.
func (r *reader) skipFiller() {
	if r.rest != "" && strings.IndexByte("0123456789.,+-", r.rest[0]) < 0 {
		r.skip()
	}
}

func (r *reader) part(p part) {
	switch p.pattern {
	case "9", "0", ".", "D":
		r.position(p.pattern == "9" || p.pattern == "0")
	case ",", "G":
		r.accept(",")
	case "L":
		r.skipFiller()
	case "TH":
		if r.sign != '-' && !r.point {
			r.skipFiller()
			r.skipFiller()
		}
	case "MI", "PL", "SG":
		if c := r.accept(map[string]string{"MI": "-", "PL": "+", "SG": "+-"}[p.pattern]); c != 0 {
			r.sign = c
		} else {
			r.skipFiller()
		}
	case "":
		if utf8.RuneStart(p.text[0]) {
			r.skip()
		}
	}
}

// position reads a digit or the point, with any sign beside it. It uses up a character even if that is neither.
func (r *reader) position(isDigit bool) {
	r.accept(" ")
	if r.sign == ' ' && isDigit && len(r.whole)+len(r.fraction) == 0 {
		if c := r.accept("+-"); c != 0 {
			r.sign = c
		} else if r.brackets && r.accept("<") != 0 {
			r.sign = '-'
		}
	}
	if r.rest == "" {
		return
	}
	c, read := r.rest[0], true
	switch digit := '0' <= c && c <= '9'; {
	case digit && !r.pastPoint:
		r.whole = append(r.whole, c)
	case digit && len(r.fraction) < r.after:
		r.fraction = append(r.fraction, c)
	case c == '.' && r.point && !r.pastPoint:
		r.pastPoint = true
	default:
		read = false
	}
	r.skip()
	if r.sign != ' ' || len(r.whole)+len(r.fraction) == 0 {
		return
	}
	if read && r.anchored {
		c = r.accept("+-")
	} else if read || r.anchored || !r.plus && !r.minus {
		return
	}
	if c == '+' || c == '-' {
		r.sign = c
	}
}
