package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// The faults of input. explain turns them into errors that quote it.
var (
	errSyntax   = errors.New("syntax")
	errField    = errors.New("field out of range")
	errMonthDay = errors.New("month or day out of range")
	errOffset   = errors.New("offset out of range")
)

func explain(err error, text, typeName string) error {
	switch err {
	case errSyntax:
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case errField:
		return errRange(`date/time field value out of range: "%s"`, text)
	case errMonthDay:
		return pgerr.From(explain(errField, text, typeName)).WithHint(`Perhaps you need a different "datestyle" setting.`)
	case errOffset:
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	case ErrDateRange, ErrTimestampRange:
		return errRange(`%v: "%s"`, err, text)
	}
	return err
}

type tokenKind uint8

const (
	numberToken   tokenKind = iota // 12, 1.5, .5
	clockToken                     // 12:30
	compoundToken                  // 2001-02-03, feb-03-2001, europe/rome
	signedToken                    // -08:00, +3
	wordToken                      // monday, -infinity
)

// token is a piece of input, in lower case.
type token struct {
	kind tokenKind
	text string
}

const (
	maxTokens     = 25
	maxTokenBytes = 256
)

// tokenize splits input at spaces and at punctuation that joins nothing.
func tokenize(text string, tokens []token) ([]token, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return nil, errSyntax
	}
	size := 0
	for s := strings.ToLower(text); s != ""; {
		var t token
		switch c := s[0]; {
		case isDigit(c):
			t = scanNumeric(s)
		case isLetter(c):
			t = scanWord(s)
		case c == '.':
			t = token{numberToken, s[:1+span(s[1:], isDigit)]}
		case c == '+' || c == '-':
			s = s[1+span(s[1:], isSpace):]
			t = (token{wordToken, s[:span(s, isLetter)]})
			if s != "" && isDigit(s[0]) {
				t = token{signedToken, s[:spanDigitsAnd(s, ":.-")]}
			}
			if t.text == "" {
				return nil, errSyntax
			}
			s = string(c) + s
			t.text = s[:len(t.text)+1]
		case c > ' ' || isSpace(c):
			s = s[1:]
			continue
		default:
			return nil, errSyntax
		}
		if size += len(t.text) + 1; len(tokens) == maxTokens || size > maxTokenBytes {
			return nil, errSyntax
		}
		tokens, s = append(tokens, t), s[len(t.text):]
	}
	return tokens, nil
}

func spanDigitsAnd(s, others string) int {
	return span(s, func(c byte) bool { return isDigit(c) || strings.IndexByte(others, c) >= 0 })
}

func spanAlphanumericAnd(s, others string) int {
	return span(s, func(c byte) bool { return isDigit(c) || isLetter(c) || strings.IndexByte(others, c) >= 0 })
}

func scanNumeric(s string) token {
	n := span(s, isDigit)
	if n == len(s) || !strings.Contains(":-/.", s[n:n+1]) {
		return token{numberToken, s[:n]}
	}
	separator := s[n : n+1]
	second := n + 1 + span(s[n+1:], isDigit)
	switch {
	case separator == ":":
		return token{clockToken, s[:spanDigitsAnd(s, ":.")]}
	case second == n+1:
		return token{compoundToken, s[:spanAlphanumericAnd(s, separator)]}
	case separator == "." && !strings.HasPrefix(s[second:], "."):
		return token{numberToken, s[:second]}
	}
	return token{compoundToken, s[:spanDigitsAnd(s, separator)]}
}

// scanWord keeps a zone such as utc+3 whole, but splits a keyword from what follows, as in j2451187.
func scanWord(s string) token {
	n := span(s, isLetter)
	if n < len(s) {
		_, known := keywords[s[:n]]
		if c := s[n]; c == '-' || c == '/' || c == '.' || !known && (c == '+' || isDigit(c)) {
			return token{compoundToken, s[:spanAlphanumericAnd(s, "+-/_.:")]}
		}
	}
	return token{wordToken, s[:n]}
}

// cutInteger reads an optionally signed integer of the given width. With no digits, it reads nothing as 0.
func cutInteger(s string, bits int) (n int64, rest string, err error) {
	sign := 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		sign = 1
	}
	end := sign + span(s[sign:], isDigit)
	if end == sign {
		return 0, s, nil
	}
	if n, err = strconv.ParseInt(s[:end], 10, bits); err != nil {
		return 0, s[end:], errField
	}
	return n, s[end:], nil
}

// parseFraction reads all of s, which is empty or a point and any digits.
func parseFraction(s string) (float64, error) {
	if s == "" || s == "." {
		return 0, nil
	}
	if s[0] != '.' || span(s[1:], isDigit) != len(s)-1 {
		return 0, errSyntax
	}
	return strconv.ParseFloat(s, 64)
}

func parseMicros(s string) (int64, error) {
	fraction, err := parseFraction(s)
	return int64(math.RoundToEven(fraction * 1e6)), err
}

// clock is a time as it was written, before its fields are known to make sense together.
type clock struct{ hour, minute, second, micro int64 }

func clockOf(time int64) clock {
	return clock{time / Hour, time / Minute % 60, time / Second % 60, time % Second}
}

func (c clock) time() int64 { return c.hour*Hour + c.minute*Minute + c.second*Second + c.micro }

// valid allows a leap second, and 24:00:00.
func (c clock) valid() bool {
	return min(c.hour, c.minute, c.second, c.micro) >= 0 &&
		c.hour <= 24 && c.minute < 60 && c.second <= 60 && c.micro <= Second && c.time() <= Day
}

// parseClock reads h:m, h:m:s.f or m:s.f. With minutesFirst, two fields are always m:s.
func parseClock(s string, minutesFirst bool) (c clock, err error) {
	if c.hour, s, err = cutInteger(s, 64); err != nil {
		return c, err
	}
	if !strings.HasPrefix(s, ":") {
		return c, errSyntax
	}
	if c.minute, s, err = cutInteger(s[1:], 32); err != nil {
		return c, err
	}
	if strings.HasPrefix(s, ":") {
		if c.second, s, err = cutInteger(s[1:], 32); err != nil {
			return c, err
		}
	} else if s != "" || minutesFirst {
		c = clock{minute: c.hour, second: c.minute}
	}
	if c.micro, err = parseMicros(s); err != nil {
		return c, err
	}
	if min(c.hour, c.minute, c.second) < 0 || c.minute > 59 || c.second > 60 {
		return c, errField
	}
	return c, nil
}

const maxOffsetHours = 15

// parseOffset reads +h, +hhmm, +h:m or +h:m:s.
func parseOffset(text string) (int, error) {
	if text == "" || text[0] != '+' && text[0] != '-' {
		return 0, errSyntax
	}
	var parts [3]int64
	n, rest := 0, text
	for ; n == 0 || n < len(parts) && strings.HasPrefix(rest, ":"); n++ {
		var err error
		if parts[n], rest, err = cutInteger(rest[1:], 32); err != nil {
			return 0, errOffset
		}
	}
	hours, minutes, seconds := parts[0], parts[1], parts[2]
	if n == 1 && rest == "" && len(text) > 3 {
		hours, minutes = hours/100, hours%100
	}
	switch offset := int(hours*3600 + minutes*60 + seconds); {
	case min(hours, minutes, seconds) < 0 || hours > maxOffsetHours || minutes > 59 || seconds > 59:
		return 0, errOffset
	case rest != "":
		return 0, errSyntax
	case text[0] == '-':
		return -offset, nil
	default:
		return offset, nil
	}
}
