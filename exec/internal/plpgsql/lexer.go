package plpgsql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

// token is one of SQL's tokens. That past the end has no kind.
type token struct {
	kind             pg.Token
	start, end, line int
	// word is its text in lower case, unless it is quoted. name is set if it can be an identifier.
	word, name string
	reserved   bool
}

// lexer hands out tokens. After the first error it is at the end, so the compiler need not check each step.
type lexer struct {
	source   string
	tokens   []token
	at       int
	err      error
	failedAt int // a line
}

var reservedWords = strings.Fields(`all begin by case declare else end execute for foreach from if in into loop not null or strict then to using when while`)

func newLexer(source string) lexer {
	scanned, err := parser.Scan(source)
	l, line, counted := lexer{source: source, err: err, failedAt: 1}, 1, 0
	for _, s := range scanned {
		t := token{kind: s.Token, start: int(s.Start), end: max(int(s.Start), int(s.End))}
		line, counted = line+strings.Count(source[counted:t.start], "\n"), t.start
		switch text := source[t.start:t.end]; {
		case t.kind == pg.Token_SCONST:
		case t.kind == pg.Token_IDENT || s.KeywordKind != pg.KeywordKind_NO_KEYWORD:
			if parts, ok := quote.SplitName(text); ok {
				t.name = parts[0]
			}
			if !strings.HasPrefix(text, `"`) {
				t.word, t.reserved = t.name, slices.Contains(reservedWords, t.name)
			}
		default:
			t.word = text
		}
		t.line = line
		l.tokens = append(l.tokens, t)
	}
	return l
}

func (l *lexer) atEnd() bool { return l.at >= len(l.tokens) }

func (l *lexer) ahead(n int) token {
	if l.at+n >= len(l.tokens) {
		return token{start: len(l.source), end: len(l.source)}
	}
	return l.tokens[l.at+n]
}

func (l *lexer) peek() token { return l.ahead(0) }

func (l *lexer) next() token {
	t := l.peek()
	l.at = min(l.at+1, len(l.tokens))
	return t
}

// sees reports whether the next token is one of some words.
func (l *lexer) sees(words ...string) bool { return slices.Contains(words, l.peek().word) }

// accept takes the next token if it is one of some words.
func (l *lexer) accept(words ...string) bool {
	seen := l.sees(words...)
	if seen {
		l.next()
	}
	return seen
}

func (l *lexer) expect(sequence ...string) {
	for _, word := range sequence {
		if !l.accept(word) {
			l.failHere("syntax error")
		}
	}
}

func (l *lexer) identifier() string {
	if t := l.peek(); t.name == "" || t.reserved {
		l.failHere("syntax error")
	}
	return l.next().name
}

// dotted returns the parts of the name that comes next, and does not take it. A parameter is a name too.
func (l *lexer) dotted() (parts []string) {
	for n := 0; ; n += 2 {
		switch t := l.ahead(n); {
		case t.kind == pg.Token_PARAM && n == 0:
			parts = append(parts, t.word)
		case t.name == "" || t.reserved && n == 0:
			return parts
		default:
			parts = append(parts, t.name)
		}
		if l.ahead(n+1).word != "." {
			return parts
		}
	}
}

// skipName takes the first parts of a dotted name.
func (l *lexer) skipName(parts int) { l.at = min(l.at+max(0, 2*parts-1), len(l.tokens)) }

// literal takes a quoted string.
func (l *lexer) literal() string {
	t := l.peek()
	if t.kind != pg.Token_SCONST {
		l.failHere("syntax error")
		return ""
	}
	l.next()
	parsed, err := parser.Parse("SELECT " + l.source[t.start:t.end])
	l.fail(err)
	if err != nil {
		return ""
	}
	return parsed[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetAConst().GetSval().GetSval()
}

// until takes the text before the first of some words that is outside brackets. A semicolon must be one of them to be passed.
func (l *lexer) until(words ...string) string {
	start, end, depth := l.peek().start, l.peek().start, 0
	for depth > 0 || !l.sees(words...) {
		switch {
		case l.sees("(", "["):
			depth++
		case l.sees(")", "]") && depth > 0:
			depth--
		case l.sees(")", "]"), depth > 0 && (l.atEnd() || l.sees(";")):
			l.failHere("mismatched parentheses")
		case l.atEnd() || l.sees(";"):
			l.failf(`missing "%s" at end of SQL expression`, strings.ToUpper(words[0]))
		}
		if l.err != nil {
			return ""
		}
		end = l.next().end
	}
	return l.source[start:end]
}

// fail keeps the first error that is not nil.
func (l *lexer) fail(err error) {
	if err != nil && l.err == nil {
		if len(l.tokens) > 0 {
			l.failedAt = l.tokens[min(l.at, len(l.tokens)-1)].line
		}
		l.err, l.tokens, l.at = err, nil, 0
	}
}

func (l *lexer) failf(format string, args ...any) {
	l.fail(pgerr.New(pgerr.SyntaxError, format, args...))
}

func (l *lexer) failHere(message string) {
	if t := l.peek(); l.atEnd() {
		l.failf("%s at end of input", message)
	} else {
		l.failf(`%s at or near "%s"`, message, l.source[t.start:t.end])
	}
}
