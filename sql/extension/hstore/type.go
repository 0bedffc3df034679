package hstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Type is held as its binary form: the number of pairs, and then each key and value after its length, which for NULL is -1.
// The keys differ, and are in order of length and then of bytes.
var Type = types.DefineInExtension(types.Def{
	OID: 9031, ArrayOID: 9032, Name: "hstore", Extension: "hstore", Kind: vector.Bytes, Category: types.CategoryUser, Size: -1, Codec: codec{},
})

const (
	lengthSize = 4
	nullLength = math.MaxUint32
	spaces     = " \t\n\r\f"
)

type pair struct {
	key   []byte
	value vector.Value
}

// Pairs yields the keys of an hstore, in order, with their values, which are text or NULL. Both share its memory.
func Pairs(h vector.Value) iter.Seq2[[]byte, vector.Value] {
	return func(yield func([]byte, vector.Value) bool) {
		for rest := h.Bytes[lengthSize:]; len(rest) > 0; {
			var key, value vector.Value
			key, rest, _ = cutString(rest)
			value, rest, _ = cutString(rest)
			if !yield(key.Bytes, value) {
				return
			}
		}
	}
}

func cutString(data []byte) (v vector.Value, rest []byte, ok bool) {
	if len(data) < lengthSize {
		return v, nil, false
	}
	length, rest := binary.BigEndian.Uint32(data), data[lengthSize:]
	if length > math.MaxInt32 {
		return vector.Null, rest, true
	} else if int(length) > len(rest) {
		return v, nil, false
	}
	return vector.BytesValue(rest[:length:length]), rest[length:], true
}

func list(h vector.Value) (pairs []pair) {
	for key, value := range Pairs(h) {
		pairs = append(pairs, pair{key, value})
	}
	return pairs
}

func compareKeys(a, b []byte) int { return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b)) }

// build keeps the first pair of each key.
func build(pairs []pair) vector.Value {
	slices.SortStableFunc(pairs, func(a, b pair) int { return compareKeys(a.key, b.key) })
	pairs = slices.CompactFunc(pairs, func(a, b pair) bool { return bytes.Equal(a.key, b.key) })
	put := binary.BigEndian.AppendUint32
	data := put(nil, uint32(len(pairs)))
	for _, p := range pairs {
		if data = append(put(data, uint32(len(p.key))), p.key...); p.value.Null {
			data = put(data, nullLength)
		} else {
			data = append(put(data, uint32(len(p.value.Bytes))), p.value.Bytes...)
		}
	}
	return vector.BytesValue(data)
}

var errNullKey = pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for hstore key")

type codec struct{}

func (codec) ParseText(text []byte, _ types.Type, _ *types.Format) (vector.Value, error) {
	p, pairs := parser{text: text}, []pair(nil)
	for p.more() {
		key, _ := p.word('=')
		p.more()
		p.expect('=')
		p.expect('>')
		p.more()
		value, quoted := p.word(',')
		pairs = append(pairs, pair{key, vector.Value{Bytes: value, Null: !quoted && bytes.EqualFold(value, []byte("null"))}})
		if p.more() {
			p.expect(',')
		}
	}
	return build(pairs), p.err
}

// parser keeps its first error, and reads no further.
type parser struct {
	text []byte
	at   int
	err  error
}

// more skips white space, and reports whether anything follows.
func (p *parser) more() bool {
	p.at = len(p.text) - len(bytes.TrimLeft(p.text[p.at:], spaces))
	return p.err == nil && p.at < len(p.text)
}

func (p *parser) fail() {
	if r, _ := utf8.DecodeRune(p.text[p.at:]); p.err == nil && p.at < len(p.text) {
		p.err = pgerr.Syntax(`syntax error in hstore, near "%c" at position %d`, r, p.at)
	} else if p.err == nil {
		p.err = pgerr.Syntax("syntax error in hstore: unexpected end of string")
	}
}

func (p *parser) accept(c byte) bool {
	found := p.at < len(p.text) && p.text[p.at] == c
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(c byte) {
	if !p.accept(c) {
		p.fail()
	}
}

// word reads a key or a value. Unless it is quoted, it ends at white space or at the given character.
func (p *parser) word(end byte) (word []byte, quoted bool) {
	if p.at == len(p.text) || end == '=' && p.text[p.at] == end {
		p.fail()
	}
	for quoted = p.accept('"'); p.at < len(p.text); p.at++ {
		c := p.text[p.at]
		if quoted && c == '"' || !quoted && len(word) > 0 && (c == end || bytes.IndexByte([]byte(spaces), c) >= 0) {
			break
		} else if p.accept('\\') && p.at == len(p.text) {
			p.fail()
			break
		}
		word = append(word, p.text[p.at])
	}
	if quoted {
		p.expect('"')
	}
	return word, quoted
}

func (codec) AppendText(dst []byte, h vector.Value, _ types.Type, _ *types.Format) []byte {
	separator := ""
	for key, value := range Pairs(h) {
		dst, separator = append(appendQuoted(append(dst, separator...), key), "=>"...), ", "
		if value.Null {
			dst = append(dst, "NULL"...)
		} else {
			dst = appendQuoted(dst, value.Bytes)
		}
	}
	return dst
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func (codec) ParseBinary(data []byte, _ types.Type) (vector.Value, error) {
	errFormat := pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	if len(data) < lengthSize {
		return vector.Null, errFormat
	}
	var pairs []pair
	count, rest := binary.BigEndian.Uint32(data), data[lengthSize:]
	for range count {
		key, after, _ := cutString(rest)
		value, after, ok := cutString(after)
		if !ok {
			return vector.Null, errFormat
		} else if key.Null {
			return vector.Null, errNullKey
		} else if err := cmp.Or(types.CheckEncoding(key.Bytes), types.CheckEncoding(value.Bytes)); err != nil {
			return vector.Null, err
		}
		pairs, rest = append(pairs, pair{key.Bytes, value}), after
	}
	if len(rest) > 0 {
		return vector.Null, errFormat
	}
	return build(pairs), nil
}

func (codec) AppendBinary(dst []byte, h vector.Value, _ types.Type) []byte {
	return append(dst, h.Bytes...)
}

func (c codec) Compare(a, b vector.Value) int {
	if bytes.Equal(a.Bytes, b.Bytes) {
		return 0
	}
	return bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b))
}

// AppendKey orders as PostgreSQL does: by all the strings joined, then by their number, then by their lengths with NULL last.
func (codec) AppendKey(dst []byte, h vector.Value) []byte {
	for key, value := range Pairs(h) {
		dst = append(append(dst, key...), value.Bytes...)
	}
	dst = append(append(dst, 0), h.Bytes[:lengthSize]...)
	for key, value := range Pairs(h) {
		dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(key))), uint32(len(value.Bytes)))
		dst = append(dst, byte(vector.BoolWord(value.Null)))
	}
	return dst
}
