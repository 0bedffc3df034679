package jsonb

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
)

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if i := strings.IndexByte(escaped, c); i >= 0 {
			dst = append(dst, '\\', escapes[i])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}

// AppendText appends the text form.
func (v Value) AppendText(dst []byte) []byte { return v.appendIndented(dst, -1) }

// AppendPretty appends the text form with a line for each member.
func (v Value) AppendPretty(dst []byte) []byte { return v.appendIndented(dst, 0) }

// AppendUnquoted appends a string's contents, or the text form of anything else. It never fails.
func (v Value) AppendUnquoted(dst []byte) ([]byte, error) {
	if v.Kind() == String {
		return append(dst, v[1:]...), nil
	}
	return v.AppendText(dst), nil
}

// brackets returns the bytes that open and close a container.
func (k Kind) brackets() (opening, closing byte) {
	if k == Object {
		return '{', '}'
	}
	return '[', ']'
}

// appendIndented keeps to one line if depth is negative.
func (v Value) appendIndented(dst []byte, depth int) []byte {
	switch v.Kind() {
	case Null:
		return append(dst, "null"...)
	case String:
		return AppendQuoted(dst, v[1:])
	case Number:
		return decimal.Append(dst, v.Decimal())
	case Bool:
		return strconv.AppendBool(dst, v.True())
	}
	inner := depth
	if depth >= 0 {
		inner++
	}
	opening, closing := v.Kind().brackets()
	dst = append(dst, opening)
	for i := range v.Len() {
		if i > 0 && depth < 0 {
			dst = append(dst, ", "...)
		} else if i > 0 {
			dst = append(dst, ',')
		}
		m := v.member(i)
		dst = appendLineBreak(dst, inner)
		if v.Kind() == Object {
			dst = append(AppendQuoted(dst, m.Key), ": "...)
		}
		dst = m.Value.appendIndented(dst, inner)
	}
	return append(appendLineBreak(dst, depth), closing)
}

func appendLineBreak(dst []byte, depth int) []byte {
	if depth >= 0 {
		dst = append(dst, '\n')
	}
	for range depth {
		dst = append(dst, "    "...)
	}
	return dst
}
