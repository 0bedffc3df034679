package token

// alphabet is what a word is made of. Each takes in those before it.
type alphabet uint8

const (
	asciiLetters alphabet = iota
	anyLetters
	lettersAndDigits
)

var (
	wordTypes     = [...]Type{ASCIIWord, Word, NumWord}
	compoundTypes = [...]Type{ASCIICompound, Compound, NumCompound}
	partTypes     = [...]Type{ASCIIPart, Part, NumPart}
)

// letters reads to the end of a word, and returns its alphabet, which is at least the given one.
func (s *scanner) letters(i int, used alphabet) (int, alphabet) {
	for {
		r, width := s.char(i)
		switch c := s.at(i); {
		case isASCIILetter(c):
		case isDigit(c):
			used = lettersAndDigits
		case isLetter(r) || isMark(r):
			used = max(used, anyLetters)
		default:
			return i, used
		}
		i += width
	}
}

func (s *scanner) word(start int) found {
	if i := s.skip(start, isASCIILetter); i > start {
		if f := s.host(i); f.ok() {
			return f
		} else if s.at(i) == ':' && s.at(i+1) == '/' && s.at(i+2) == '/' {
			return found{Type: Protocol, end: i + 3}
		}
	}
	return s.wordEnd(s.letters(start, asciiLetters))
}

// wordEnd looks for something longer that a word is the start of.
func (s *scanner) wordEnd(i int, used alphabet) (f found) {
	switch c := s.at(i); {
	case c == '-':
		f = s.compound(i, used)
	case used == anyLetters:
	case c == '@':
		f = s.email(i + 1)
	case c == '/':
		f = s.file(i+1, afterSlash)
	case c == '.' && isFileChar(s.at(i+1)):
		f = s.file(i+1, inName)
	}
	if f.ok() {
		return f
	}
	return found{Type: wordTypes[used], end: i}
}

// startsPart reports whether a part of a hyphenated word starts at i. Digits alone are none.
func (s *scanner) startsPart(i int) bool {
	after := s.skip(i, isDigit)
	return s.is(after, isLetter) || after > i && s.is(after, isMark)
}

func (s *scanner) compound(i int, used alphabet) (f found) {
	for s.at(i) == '-' && s.startsPart(i+1) {
		i, used = s.letters(i+1, used)
		f = found{Type: compoundTypes[used], end: i}
	}
	return f
}

// part reads a part of a hyphenated word, or the hyphen before one.
func (s *scanner) part(i int) found {
	if s.startsPart(i) {
		end, used := s.letters(i, asciiLetters)
		return found{Type: partTypes[used], end: end}
	} else if s.at(i) == '-' && (s.is(i+1, IsAlphanumeric) || s.is(i+1, isMark)) {
		return found{Type: Blank, end: i + 1}
	}
	return none
}
