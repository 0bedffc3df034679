package textfuncs

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that expose or undo an encoding of a value.

func init() {
	builtin.Register(builtin.Scalar("unistr", types.Text, builtin.TextInto(unescapeUnicode), types.Text))
	send := builtin.TextInto(func(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
		return site.Args[0].AppendBinary(dst, args[0]), nil
	})
	for _, t := range (builtin.Types{types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Text}) {
		builtin.Register(builtin.Scalar(t.Name+"send", types.Bytea, send, t).NeverFails())
	}
	for _, t := range (builtin.Types{types.Numeric, types.UUID, types.Date, types.Timestamp, types.Timestamptz, types.Interval}) {
		builtin.Register(builtin.Scalar(t.Name+"_send", types.Bytea, send, t).NeverFails())
	}
}

var unicodeEscape = regexp.MustCompile(`^\\(?:u?[[:xdigit:]]{4}|\+[[:xdigit:]]{6}|U[[:xdigit:]]{8})`)

func cutUnicodeEscape(text string) (code int64, rest string) {
	escape := unicodeEscape.FindString(text)
	code, err := strconv.ParseInt(strings.TrimLeft(escape, `\uU+`), 16, 64)
	if err != nil {
		return -1, text
	}
	return code, text[len(escape):]
}

func unescapeUnicode(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	for text := args[0].Text(); text != ""; {
		if text[0] != '\\' || strings.HasPrefix(text, `\\`) {
			dst, text = append(dst, text[0]), text[1+builtin.OneIf(text[0] == '\\'):]
			continue
		}
		code, rest := cutUnicodeEscape(text)
		text = rest
		switch {
		case code < 0:
			return nil, pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
		case code == 0 || code > utf8.MaxRune:
			return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
		case utf16.IsSurrogate(rune(code)):
			var low int64
			low, text = cutUnicodeEscape(text)
			if code = int64(utf16.DecodeRune(rune(code), rune(low))); code == utf8.RuneError {
				return nil, pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")
			}
		}
		dst = utf8.AppendRune(dst, rune(code))
	}
	return dst, nil
}
