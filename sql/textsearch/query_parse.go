package textsearch

import (
	"bytes"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch/token"
)

// Word is a lexeme of a text. Gaps between places are where stop words were.
type Word struct {
	Lexeme []byte
	Place  int
}

// Normalize passes on the words of an operand's text, in order.
type Normalize func(text []byte, yield func(Word) error) error

// Verbatim is the Normalize of a tsquery's text form, whose operands are already lexemes.
func Verbatim(text []byte, yield func(Word) error) error { return yield(Word{text, 1}) }

// queryParser builds a tree in which a stop word is an operand with no lexeme, until withoutStopWords.
type queryParser struct {
	scanner
	normalize Normalize
	nodes     int
}

func newQueryParser(text []byte, normalize Normalize) *queryParser {
	return &queryParser{scanner: scanner{text: text, typeName: "tsquery"}, normalize: normalize}
}

// grow comes before each node and each bracket.
func (p *queryParser) grow() error {
	if p.nodes++; p.nodes > maxNodes {
		return errQueryTooLarge
	}
	return nil
}

// words returns the words of a text joined by an operator, each with the modifiers of a model.
func (p *queryParser) words(text []byte, op Op, model Query) (*Query, error) {
	var q *Query
	last, distance := 0, 0
	if op == Phrase {
		distance = 1
	}
	err := p.normalize(text, func(w Word) error {
		if len(w.Lexeme) > MaxLexemeBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, `word is too long in tsquery: "%s"`, p.text)
		}
		operand := model
		operand.Lexeme = w.Lexeme
		q, last = Join(op, distance*(w.Place-last), q, &operand), w.Place
		return p.grow()
	})
	if q == nil {
		q = &Query{}
	}
	return q, err
}

// ParsePlain reads a text that has no operators, and joins its words by And or Phrase.
func ParsePlain(text []byte, op Op, normalize Normalize) (*Query, error) {
	return finish(newQueryParser(text, normalize).words(text, op, Query{}))
}

// ParseQuery reads a query with operators.
func ParseQuery(text []byte, normalize Normalize) (*Query, error) {
	p := newQueryParser(text, normalize)
	if p.skipSpace(); p.done() {
		return nil, nil
	}
	q, err := p.expression(0)
	if err == nil && !p.done() {
		err = p.errSyntax()
	}
	return finish(q, err)
}

// expression reads operands for as long as the operators between them bind more tightly than some precedence.
func (p *queryParser) expression(above int) (*Query, error) {
	left, err := p.operand()
	for err == nil {
		p.skipSpace()
		start := p.at
		joined := &Query{Left: left}
		if joined.Op, joined.Distance, err = p.operator(); err != nil || joined.Op == Operand || precedence[joined.Op] <= above {
			p.at = start
			break
		}
		joined.Right, err = p.expression(precedence[joined.Op])
		left = joined
	}
	return left, err
}

// operator returns Operand if there is none.
func (p *queryParser) operator() (op Op, distance int, err error) {
	switch {
	case p.take('&'):
		return And, 0, nil
	case p.take('|'):
		return Or, 0, nil
	case !p.take('<'):
		return Operand, 0, nil
	case p.take('-'):
		distance = 1
	case !p.atOneOf(digits):
		return Operand, 0, nil
	default:
		if distance = p.number(); distance > MaxDistance {
			return Operand, 0, ErrDistance
		}
	}
	if !p.take('>') || p.done() {
		return Operand, 0, nil
	}
	return Phrase, distance, nil
}

const operatorChars = "!&|()<"

func (p *queryParser) operand() (*Query, error) {
	switch p.skipSpace(); {
	case p.done():
		return nil, p.fail("no operand")
	case p.atOneOf("!("):
		return p.nested()
	case p.atOneOf(operatorChars + ":"):
		return nil, p.errSyntax()
	}
	text, err := p.lexeme(operatorChars + ":")
	if err != nil {
		return nil, err
	}
	var model Query
	for more := p.take(':'); more; {
		if w, isWeight := ParseWeight(p.peek()); isWeight {
			model.Weights |= 1 << w
			p.at++
		} else if more = p.take('*'); more {
			model.Prefix = true
		}
	}
	if err := p.grow(); err != nil {
		return nil, err
	}
	return p.words(text, Phrase, model)
}

func (p *queryParser) nested() (*Query, error) {
	if err := p.grow(); err != nil {
		return nil, err
	} else if p.take('!') {
		q, err := p.operand()
		return q.Negated(), err
	}
	p.at++
	q, err := p.expression(0)
	if err == nil && !p.take(')') {
		err = p.errSyntax()
	}
	return q, err
}

// ParseWebSearch reads what people type in a search box: words, "quoted phrases", or, and - for Not. No text is a syntax error.
func ParseWebSearch(text []byte, normalize Normalize) (*Query, error) {
	p := newQueryParser(text, normalize)
	var alternatives, terms *Query
	for more := true; more; {
		term, err := p.webTerm()
		if err != nil {
			return nil, err
		}
		terms = Join(And, 0, terms, term)
		p.skipWebNoise()
		if more = !p.done(); !more || p.takeOr() {
			alternatives, terms = Join(Or, 0, alternatives, terms), nil
		}
	}
	return finish(alternatives, nil)
}

func (p *queryParser) skipWebNoise() {
	for p.skipSpace(); p.atOneOf(operatorChars); p.skipSpace() {
		p.at++
	}
}

func (p *queryParser) webTerm() (*Query, error) {
	if err := p.grow(); err != nil {
		return nil, err
	}
	p.skipWebNoise()
	if p.take('-') {
		q, err := p.webTerm()
		return q.Negated(), err
	}
	start := p.at
	if p.take('"') {
		phrase, rest, _ := bytes.Cut(p.text[p.at:], []byte{'"'})
		p.at = len(p.text) - len(rest)
		return p.words(phrase, Phrase, Query{})
	}
	for !p.done() && (p.at == start || p.spaceWidth() == 0 && !p.atOneOf(operatorChars+`:"`)) {
		p.at++
	}
	return p.words(p.text[start:p.at], Phrase, Query{})
}

// takeOr takes the word "or", if something follows it.
func (p *queryParser) takeOr() bool {
	rest := p.text[p.at:]
	if len(rest) < 3 || !bytes.EqualFold(rest[:2], []byte("or")) {
		return false
	}
	next, width := utf8.DecodeRune(rest[2:])
	if next == '-' || next == '_' || token.IsAlphanumeric(next) || len(bytes.TrimLeftFunc(rest[2+width:], token.IsSpace)) == 0 {
		return false
	}
	p.at += 2
	return true
}

func finish(q *Query, err error) (*Query, error) {
	if err != nil {
		return nil, err
	}
	q, _, _ = withoutStopWords(q)
	return q, nil
}

// withoutStopWords drops them, and widens phrases over the places that they took. before and after are the
// places dropped at the two ends, which a phrase above must add. Of a query that is dropped whole, both are its width.
func withoutStopWords(q *Query) (_ *Query, before, after int) {
	switch {
	case q.Op == Operand && q.Lexeme == nil:
		return nil, 0, 0
	case q.Op == Operand:
		return q, 0, 0
	case q.Op == Not:
		q, before, after = withoutStopWords(q.Right)
		return q.Negated(), before, after
	}
	left, leftBefore, leftAfter := withoutStopWords(q.Left)
	right, rightBefore, rightAfter := withoutStopWords(q.Right)
	between := leftAfter + q.Distance + rightBefore
	switch phrase := q.Op == Phrase; {
	case phrase && left == nil && right == nil:
		return nil, between, between
	case phrase && left == nil:
		return right, between, rightAfter
	case phrase && right == nil:
		return left, leftBefore, between
	case phrase:
		return Join(Phrase, min(between, MaxDistance), left, right), leftBefore, rightAfter
	case left == nil && right == nil:
		return nil, max(leftBefore, rightBefore), max(leftBefore, rightBefore)
	case left == nil:
		return right, rightBefore, rightAfter
	case right == nil:
		return left, leftBefore, leftAfter
	}
	return Join(q.Op, 0, left, right), 0, 0
}
