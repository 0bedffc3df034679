package ltree

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// search is a word that some label must match, or one of the operators !, & and | with its operands.
type search struct {
	word     word
	operator byte
	operands []*search
}

// maxOperators bounds a search. Its canonical text has no more brackets than operators, so the second bound lets that be read again.
const maxOperators, maxBrackets = 10_000, 20_000

func parseSearch(text string) (*search, error) {
	if strings.Count(text, "!")+strings.Count(text, "&")+strings.Count(text, "|") > maxOperators || strings.Count(text, "(") > maxBrackets {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "ltxtquery is too large")
	}
	s := newScanner("ltxtquery", text)
	q := s.joined("|&")
	if err := s.finish(); pgerr.Is(err, pgerr.SyntaxError) {
		return nil, pgerr.Syntax("syntax error")
	}
	return q, s.err
}

func (s *scanner) token(text string) bool {
	s.span(unicode.IsSpace)
	return s.accept(text)
}

// joined reads operands that the first of some operators joins. The others bind more tightly.
func (s *scanner) joined(operators string) *search {
	if operators == "" {
		return s.operand()
	}
	q := &search{operator: operators[0]}
	for more := true; more; more = s.token(operators[:1]) {
		q.operands = append(q.operands, s.joined(operators[1:]))
	}
	if len(q.operands) == 1 {
		return q.operands[0]
	}
	return q
}

func (s *scanner) operand() *search {
	switch {
	case s.token("!"):
		return &search{operator: '!', operands: []*search{s.operand()}}
	case s.token("("):
		q := s.joined("|&")
		if !s.token(")") {
			s.fail()
		}
		return q
	}
	return &search{word: s.word()}
}

func (q *search) append(dst []byte) []byte {
	switch q.operator {
	case 0:
		return q.word.append(dst)
	case '!':
		return q.operands[0].appendBracketed(append(dst, '!'), q.operands[0].operator != 0)
	case '|':
		dst = append(dst, strings.Repeat("( ", len(q.operands)-2)...)
	}
	for i, operand := range q.operands {
		if i > 0 {
			dst = append(dst, ' ', q.operator, ' ')
		}
		if dst = operand.appendBracketed(dst, operand.operator == '|'); q.operator == '|' && i > 0 && i < len(q.operands)-1 {
			dst = append(dst, " )"...)
		}
	}
	return dst
}

func (q *search) appendBracketed(dst []byte, needed bool) []byte {
	if needed {
		return append(q.append(append(dst, "( "...)), " )"...)
	}
	return q.append(dst)
}

func (q *search) matches(site *builtin.Site, path []string) (bool, error) {
	if q.operator == 0 {
		return slices.ContainsFunc(path, q.word.matches), site.Interrupted()
	}
	for _, operand := range q.operands {
		if found, err := operand.matches(site, path); err != nil || found != (q.operator == '&') {
			return q.operator == '|', err
		}
	}
	return q.operator != '|', nil
}
