package parser

import "strings"

// The memory that parsing and planning take, as measured on long lists of values.
const (
	costPerByte  = 6
	costPerToken = 300
)

// Cost estimates the memory that a text will take. The parser can be neither stopped nor limited once it has begun.
// It is 0 for a text too short to matter.
func Cost(text string) int64 {
	if len(text) < largeBytes {
		return 0
	}
	var tokens int64
	for i := skipBlank(text, 0); i != unsure && i < len(text); tokens++ {
		if i = roughTokenEnd(text, i); i != unsure {
			i = skipBlank(text, i)
		}
	}
	return costPerByte*int64(len(text)) + costPerToken*tokens
}

// roughTokenEnd is unsure only of a quote that is never closed.
func roughTokenEnd(text string, i int) int {
	switch c := text[i]; {
	case c == '\'' && i > 0 && text[i-1]|0x20 == 'e':
		for i++; i < len(text) && text[i] != '\''; i++ {
			if text[i] == '\\' {
				i++
			}
		}
		return min(i+1, len(text))
	case c == '\'' || c == '"':
		return skipQuoted(text, i)
	case c == '$':
		body := skip(text, i+1, charLetter|charDigit) + 1
		if peek(text, body-1) != '$' {
			return body - 1
		} else if length := strings.Index(text[body:], text[i:body]); length >= 0 {
			return body + length + body - i
		}
		return unsure
	case chars[c]&charName != 0:
		return skip(text, i, charName)
	}
	return i + 1
}
