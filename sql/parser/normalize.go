package parser

import (
	"slices"
	"strconv"
	"strings"
)

// Normalize returns a statement that has parsed with $n for each constant, as pg_stat_statements shows it.
// A utility statement loses only its strings, which may be passwords. The result is cut off once it has limit bytes.
func Normalize(text string, utility bool, limit int) string {
	last := 0
	for t := (tokens{text: text, utility: utility}); t.next(); {
		if t.kind == parameterToken {
			n, _ := strconv.Atoi(text[t.start+1 : t.end]) // the parser has read it
			last = max(last, n)
		}
	}
	var normal []byte
	copied := 0
	for t := (tokens{text: text, utility: utility}); len(normal) < limit && t.next(); {
		if t.kind == constantToken {
			last++
			normal = strconv.AppendInt(append(append(normal, text[copied:min(t.start, copied+limit)]...), '$'), int64(last), 10)
			copied = t.end
		}
	}
	normal = append(normal, text[copied:min(len(text), copied+limit)]...)
	return strings.ToValidUTF8(string(normal[:min(len(normal), limit)]), "")
}

// Fingerprint is the same for statements that differ only in space, comments, the case of words, and the constants that Normalize hides.
func Fingerprint(text string, utility bool) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // of FNV-1a
	hash := uint64(offset)
	for t := (tokens{text: text, utility: utility}); t.next(); {
		for i := t.start; i < t.end && t.kind != constantToken; i++ {
			c := text[i]
			if t.kind == wordToken && c >= 'A' && c <= 'Z' {
				c |= 0x20
			}
			hash = (hash ^ uint64(c)) * prime
		}
		hash = (hash ^ (firstMarker + uint64(t.kind))) * prime
	}
	return hash
}

type tokenKind uint8

const (
	symbolToken tokenKind = iota
	wordToken
	// fixedToken is a quoted name, or a number that is part of the syntax.
	fixedToken
	parameterToken
	constantToken
)

// tokens reads a statement without the grammar, so it tells constants by their neighbours.
type tokens struct {
	text    string
	utility bool

	start, end int
	kind       tokenKind
	// depth counts the open parentheses. byLists has a bit for each depth that is in an ORDER BY or a GROUP BY.
	depth   uint
	byLists uint64
	// inModifier is set within the parentheses of a type such as numeric(10, 2).
	inModifier bool
}

var (
	constantWords = []string{"true", "false", "null"}
	modifiedTypes = strings.Fields("numeric decimal varchar char character varying bpchar bit varbit float time timetz timestamp timestamptz interval")
	// operandWords come before an operand, so a minus after one is a sign.
	operandWords = strings.Fields("select where having on and or not between case when then else limit offset")
)

func among(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

func (t *tokens) next() bool {
	text, before, kindBefore := t.text, t.text[t.start:t.end], t.kind
	i := skipBlank(text, t.end)
	if i == unsure || i == len(text) {
		return false
	}
	t.start, t.end, t.kind = i, i+1, symbolToken
	switch c := text[i]; {
	case chars[c] == charLetter && prefixesQuote(c, text[i+1:]):
		t.readQuoted(i+strings.IndexAny(text[i:], `'"`), c|0x20 == 'e')
	case chars[c] == charLetter:
		t.readWord(before)
	case c == '\'' || c == '"':
		t.readQuoted(i, false)
	case c == '$':
		t.readDollar()
	case startsNumber(text, i):
		t.readNumber(before)
	case c == '-' && startsNumber(text, i+1) && (kindBefore == symbolToken && before != ")" && before != "]" || among(before, operandWords...)):
		t.readNumber(before)
	case c == '(':
		t.depth, t.inModifier = t.depth+1, among(before, modifiedTypes...)
	case c == ')':
		t.byLists &^= 1 << t.depth
		t.depth, t.inModifier = t.depth-1, false
	}
	return true
}

func (t *tokens) readWord(before string) {
	t.end, t.kind = skip(t.text, t.end, charName), wordToken
	switch word := t.text[t.start:t.end]; {
	case among(word, "by"):
		t.byLists |= 1 << t.depth
	case among(word, "select", "returning", "set"):
		t.byLists &^= 1 << t.depth
	case !t.utility && among(word, constantWords...) && !among(before, "is", "not", "as", "."):
		t.kind = constantToken
	}
}

// readQuoted takes the place of the first quote. A string goes on in the next one, if only space parts them.
func (t *tokens) readQuoted(i int, escapes bool) {
	text, quote := t.text, t.text[i]
	if t.kind = constantToken; quote == '"' {
		t.kind = fixedToken
	}
	for peek(text, i) == quote {
		for i++; i < len(text) && text[i] != quote; i++ {
			if escapes && text[i] == '\\' {
				i++
			}
		}
		i = min(i+1, len(text))
		if t.end = i; quote == '\'' {
			i = skipBlank(text, i)
		}
	}
}

func (t *tokens) readDollar() {
	if chars[peek(t.text, t.end)] == charDigit {
		t.end, t.kind = skip(t.text, t.end, charDigit), parameterToken
		return
	}
	body := min(skip(t.text, t.end, charLetter|charDigit)+1, len(t.text))
	t.end, t.kind = len(t.text), constantToken
	if n := strings.Index(t.text[body:], t.text[t.start:body]); n >= 0 {
		t.end = body + n + body - t.start
	}
}

func startsNumber(text string, i int) bool {
	return chars[peek(text, i)] == charDigit || peek(text, i) == '.' && chars[peek(text, i+1)] == charDigit
}

func (t *tokens) readNumber(before string) {
	text := t.text
	for {
		t.end = skip(text, t.end, charDigit|charLetter)
		c := peek(text, t.end)
		if c != '.' && (c != '+' && c != '-' || text[t.end-1]|0x20 != 'e') {
			break
		}
		t.end++
	}
	after := peek(text, skipBlank(text, t.end))
	position := (among(before, "by") || before == "," && t.byLists>>t.depth&1 != 0) && (chars[after] == charLetter || strings.IndexByte(",)\x00", after) >= 0)
	if t.kind = constantToken; t.utility || t.inModifier || position {
		t.kind = fixedToken
	}
}
