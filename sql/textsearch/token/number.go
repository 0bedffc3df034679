package token

func (s *scanner) unsigned(start int) found {
	i := s.skip(start, isDigit)
	if f := s.exponent(i); f.ok() {
		return f
	} else if f := s.host(i); f.ok() {
		return f
	}
	switch {
	case s.startsFraction(i):
		return s.fraction(i)
	case s.is(i, isLetter) || s.is(i, isMark):
		return s.wordEnd(s.letters(i, lettersAndDigits))
	case s.at(i) == '/':
		if f := s.file(i+1, afterSlash); f.ok() {
			return f
		}
	}
	return found{Type: Unsigned, end: i}
}

func (s *scanner) signed(sign int) found {
	i := s.skip(sign+1, isDigit)
	if i == sign+1 {
		return none
	} else if f := s.exponent(i); f.ok() {
		return f
	} else if !s.startsFraction(i) {
		return found{Type: Signed, end: i}
	} else if f := s.fraction(i); f.Type != Version {
		return f
	}
	return found{Type: Blank, end: sign + 1} // a version has no sign
}

func (s *scanner) startsFraction(i int) bool { return s.at(i) == '.' && isDigit(s.at(i+1)) }

func (s *scanner) fraction(point int) found {
	f := found{Type: Decimal, end: s.skip(point+1, isDigit)}
	if scientific := s.exponent(f.end); scientific.ok() {
		return scientific
	}
	for s.startsFraction(f.end) {
		f = found{Type: Version, end: s.skip(f.end+1, isDigit)}
	}
	return f
}

func (s *scanner) exponent(i int) found {
	if !s.oneOf(i, "eE") {
		return none
	}
	if i++; s.oneOf(i, "+-") {
		i++
	}
	if !isDigit(s.at(i)) {
		return none
	}
	return found{Type: Scientific, end: s.skip(i, isDigit)}
}
