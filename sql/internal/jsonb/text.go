package jsonb

import (
	"bytes"
	"iter"
)

// Text is a valid document as it was written, with no space ahead of it.
type Text []byte

// NewText takes a valid document to read its parts. As in PostgreSQL, all its strings must then be convertible to text.
func NewText(text []byte) (_ Text, err error) {
	if bytes.Contains(text, []byte(`\u`)) {
		var scratch []byte
		for token, rest, _ := cutToken(text); len(token) > 0 && err == nil; token, rest, _ = cutToken(rest) {
			if token[0] == '"' {
				scratch, err = appendUnescaped(scratch[:0], token)
			}
		}
	}
	return bytes.Trim(text, spaces), err
}

// Kind is what t is.
func (t Text) Kind() Kind {
	switch t[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// cutValue takes the next value off valid text, and the punctuation after it.
func cutValue(text []byte) (value Text, rest []byte) {
	text = skipSpace(text)
	rest = text
	for depth := 0; depth > 0 || len(rest) == len(text); {
		var token []byte
		switch token, rest, _ = cutToken(rest); token[0] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return text[:len(text)-len(rest)], skipSpace(rest)[1:]
}

// Members yields the members of a container, repeated keys included, and nothing for a scalar.
func (t Text) Members() iter.Seq[Member[Text]] {
	return func(yield func(Member[Text]) bool) {
		if t.Kind().Scalar() {
			return
		}
		for rest := skipSpace(t[1:]); len(rest) > 1; {
			var m Member[Text]
			m.Value, rest = cutValue(rest)
			if t.Kind() == Object {
				if m.Key = m.Value[1 : len(m.Value)-1]; bytes.IndexByte(m.Key, '\\') >= 0 {
					m.Key, _ = appendUnescaped(nil, m.Value) // NewText has checked it
				}
				m.Value, rest = cutValue(rest)
			}
			if !yield(m) {
				return
			}
		}
	}
}

// Len counts the members of a container.
func (t Text) Len() (n int) {
	for range t.Members() {
		n++
	}
	return n
}

// Index returns an element of an array, counting from the end if i is negative.
func (t Text) Index(i int) Text {
	if i < 0 {
		i += t.Len()
	}
	for m := range t.Members() {
		if i == 0 && t.Kind() == Array {
			return m.Value
		}
		i--
	}
	return nil
}

// Field returns the last member of an object that has the key.
func (t Text) Field(key []byte) (found Text) {
	for m := range t.Members() {
		if t.Kind() == Object && bytes.Equal(m.Key, key) {
			found = m.Value
		}
	}
	return found
}

// RepeatsKeys is true: an object in text may have a key more than once.
func (Text) RepeatsKeys() bool { return true }

// AppendUnquoted appends a string's contents, or anything else as it is.
func (t Text) AppendUnquoted(dst []byte) ([]byte, error) {
	if t.Kind() == String {
		return appendUnescaped(dst, t)
	}
	return append(dst, t...), nil
}

// AppendWithoutNulls appends t without spaces, and without the members of objects that are null.
func (t Text) AppendWithoutNulls(dst []byte) []byte {
	if t.Kind() == String {
		contents, _ := appendUnescaped(nil, t) // NewText has checked it
		return AppendQuoted(dst, contents)
	} else if t.Kind().Scalar() {
		return append(dst, t...)
	}
	opening, closing := t.Kind().brackets()
	dst, separator := append(dst, opening), ""
	for m := range t.Members() {
		switch {
		case t.Kind() == Array:
			dst = append(dst, separator...)
		case m.Value.Kind() == Null:
			continue
		default:
			dst = append(AppendQuoted(append(dst, separator...), m.Key), ':')
		}
		dst, separator = m.Value.AppendWithoutNulls(dst), ","
	}
	return append(dst, closing)
}

// HasRepeatedKey reports whether any object in a valid document has a key twice.
func HasRepeatedKey(text []byte) bool {
	type member struct {
		object int
		key    string
	}
	seen, open, objects := map[member]bool{}, []int(nil), 0
	var last []byte
	for token, rest, _ := cutToken(text); len(token) > 0; token, rest, _ = cutToken(rest) {
		switch token[0] {
		case '{':
			open, objects = append(open, objects), objects+1
		case '}':
			open = open[:len(open)-1]
		case ':':
			key, err := appendUnescaped(nil, last)
			if err != nil { // no text spells it, so it can equal only itself
				key = last
			}
			m := member{open[len(open)-1], string(key)}
			if seen[m] {
				return true
			}
			seen[m] = true
		}
		last = token
	}
	return false
}
