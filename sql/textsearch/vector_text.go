package textsearch

import "strconv"

// ParseVector reads a tsvector's text form.
func ParseVector(text []byte) (Vector, error) {
	s, size := scanner{text: text, typeName: "tsvector"}, 0
	var entries []Entry
	for s.skipSpace(); !s.done(); s.skipSpace() {
		lexeme, err := s.lexeme(":")
		e := Entry{Lexeme: lexeme}
		if err == nil && s.take(':') {
			e.Positions, err = s.positions()
		}
		switch {
		case err != nil:
			return nil, err
		case len(lexeme) > MaxLexemeBytes:
			return nil, errLexemeTooLong(len(lexeme))
		case size > MaxBytes:
			return nil, ErrVectorTooLong(size)
		}
		entries, size = append(entries, e), size+len(lexeme)
	}
	return NewVector(entries)
}

func (s *scanner) positions() (positions []Position, err error) {
	for more := true; more; more = s.take(',') {
		if !s.atOneOf(digits) {
			return nil, s.errSyntax()
		}
		place, weight := s.number(), Weight(0)
		if place == 0 {
			return nil, s.fail("wrong position info")
		}
		for ; !s.done() && s.peek() != ',' && s.spaceWidth() == 0; s.at++ {
			w, isWeight := ParseWeight(s.peek())
			if s.peek() == '*' {
				w, isWeight = ParseWeight('A')
			}
			if isWeight && weight == 0 {
				weight = w
			} else if !s.atOneOf(digits) {
				return nil, s.errSyntax()
			}
		}
		positions = append(positions, At(place, weight))
	}
	return positions, nil
}

// AppendText appends its text form.
func (v Vector) AppendText(dst []byte) []byte {
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ' ')
		}
		lexeme, positions := v.at(i)
		dst = appendQuoted(dst, lexeme)
		for k := range positions.len() {
			p := positions.at(k)
			if dst = strconv.AppendInt(append(dst, ":,"[min(k, 1)]), int64(p.Place()), 10); p.Weight() != 0 {
				dst = append(dst, p.Weight().Letter())
			}
		}
	}
	return dst
}
