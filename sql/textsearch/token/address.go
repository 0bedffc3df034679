package token

import "strings"

// host goes on from within the first label of a host, a URL or an e-mail address. A host ends with a dot and two or more letters.
func (s *scanner) host(i int) (f found) {
	for i = s.skip(i, isASCIIAlnum); s.oneOf(i, ".-_") && isASCIIAlnum(s.at(i+1)); {
		separator := i
		if i = s.skip(i+1, isASCIIAlnum); s.at(separator) == '.' && i-separator > 2 && s.skip(separator+1, isASCIILetter) == i {
			f = found{Type: Host, end: i}
		}
	}
	if s.at(i) == '@' {
		if address := s.email(i + 1); address.ok() {
			return address
		}
	}
	if f.end != i {
		return f
	}
	if s.at(i) == ':' && isDigit(s.at(i+1)) {
		f.end = s.skip(i+1, isDigit)
	}
	if s.addresses == 0 && s.at(f.end) == '/' && isURLChar(s.at(f.end+1)) {
		return found{Type: URL, path: f.end, end: s.skip(f.end, isURLChar)}
	}
	return f
}

func isURLChar(c byte) bool { return c > ' ' && c < 0x7f && strings.IndexByte("\"<>\\^`{|}", c) < 0 }

// maxAddresses bounds the search in a@b@c@..., where each is an address only if the next is not.
const maxAddresses = 6

// email takes the offset after the @.
func (s *scanner) email(i int) found {
	if s.addresses == maxAddresses || !isASCIIAlnum(s.at(i)) {
		return none
	}
	s.addresses++
	f := s.token(i)
	if s.addresses--; f.Type != Host {
		return none
	}
	return found{Type: Email, end: f.end}
}

func isFileChar(c byte) bool { return isASCIIAlnum(c) || c == '_' }

// pathState is what was last read of a file's path.
type pathState uint8

const (
	inName pathState = iota
	afterSlash
	afterTilde
	afterLeadingDot
	afterDot
	afterTwoDots
)

// file reads the longest path that ends with a name or with "..".
func (s *scanner) file(i int, state pathState) (f found) {
	for ; ; i++ {
		c := s.at(i)
		if state == inName || state == afterTwoDots && (c == 0 || c == '/' || s.is(i, IsSpace)) {
			f = found{Type: File, end: i}
		}
		switch {
		case c == '/' && state != afterSlash:
			state = afterSlash
		case isFileChar(c) && state != afterLeadingDot && state != afterTwoDots:
			state = inName
		case state == inName && (c == '-' || c == '.' && isFileChar(s.at(i+1))):
		case c == '~' && state == afterSlash:
			state = afterTilde
		case c == '.' && state == afterSlash:
			state = afterDot
		case c == '.' && (state == afterDot || state == afterLeadingDot):
			state = afterTwoDots
		default:
			return f
		}
	}
}
