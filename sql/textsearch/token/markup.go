package token

import "bytes"

// name reads the rest of an XML name.
func (s *scanner) name(i int) int {
	for s.is(i, IsAlphanumeric) || s.oneOf(i, ":_.-") {
		_, width := s.char(i)
		i += width
	}
	return i
}

func (s *scanner) startsName(i int) bool { return isASCIILetter(s.at(i)) || s.oneOf(i, ":_") }

// entity takes the offset after the ampersand.
func (s *scanner) entity(start int) found {
	end := start
	switch {
	case s.startsName(start):
		end = s.name(start)
	case s.at(start) == '#' && s.oneOf(start+1, "xX"):
		start += 2
		end = s.skip(start, func(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' })
	case s.at(start) == '#':
		start++
		end = s.skip(start, isDigit)
	}
	if end == start || s.at(end) != ';' {
		return none
	}
	return found{Type: Entity, end: end + 1}
}

func (s *scanner) tag(start int) found {
	i := start + 1
	switch c := s.at(i); {
	case bytes.HasPrefix(s.text[i:], []byte("!--")):
		if length := bytes.Index(s.text[i+3:], []byte("-->")); length >= 0 {
			return found{Type: Tag, end: i + 3 + length + 3}
		}
		return none
	case c == '!' && s.oneOf(i+1, "dD"), c == '?' && s.at(i+1) == 'x':
		return s.attributes(i + 2)
	case c == '/' && isASCIILetter(s.at(i+1)):
		i++
	case !s.startsName(i):
		return none
	}
	if i = s.name(i); s.at(i) == '/' && s.at(i+1) == '>' {
		return found{Type: Tag, end: i + 2}
	} else if s.at(i) != '>' && !s.is(i, IsSpace) {
		return none
	}
	name, closes := bytes.CutPrefix(s.text[start+1:i], []byte("/"))
	if bytes.EqualFold(name, []byte("script")) || bytes.EqualFold(name, []byte("style")) {
		s.hidden = !closes
	}
	return s.attributes(i)
}

// attributes reads the rest of a tag.
func (s *scanner) attributes(i int) found {
	for quote := byte(0); i < len(s.text); {
		r, width := s.char(i)
		switch c := s.at(i); {
		case quote != 0 && c == '\\':
			width++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '>':
			return found{Type: Tag, end: i + 1}
		case c == '\'' || c == '"':
			quote = c
		case !isASCIIAlnum(c) && !s.oneOf(i, "=-_#/:.&?%~") && !IsSpace(r):
			return none
		}
		i += max(1, width)
	}
	return none
}
