package ltree

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The types: a path, a pattern of paths, and a condition on a path's labels. Each is held as its canonical text.
var (
	Path    = define(9091, "ltree", pathCodec{codec{canonicalPath}})
	Pattern = define(9093, "lquery", codec{canonical(parsePattern)})
	Search  = define(9095, "ltxtquery", codec{canonical(parseSearch)})
)

func define(oid types.OID, name string, c types.Codec) types.Type {
	return types.DefineInExtension(types.Def{
		OID: oid, ArrayOID: oid + 1, Name: name, Extension: "ltree", Kind: vector.Bytes, Category: types.CategoryUser, Size: -1, Codec: c,
	})
}

func canonical[T interface{ append([]byte) []byte }](parse func(string) (T, error)) func([]byte) ([]byte, error) {
	return func(text []byte) ([]byte, error) {
		parsed, err := parse(string(text))
		if err != nil {
			return nil, err
		}
		return parsed.append(nil), nil
	}
}

// codec's binary form is a version number and the text.
type codec struct{ canonical func([]byte) ([]byte, error) }

const version = 1

func (c codec) ParseText(text []byte, _ types.Type, _ *types.Format) (vector.Value, error) {
	text, err := c.canonical(text)
	return vector.BytesValue(text), err
}

func (codec) AppendText(dst []byte, v vector.Value, _ types.Type, _ *types.Format) []byte {
	return append(dst, v.Bytes...)
}

func (c codec) ParseBinary(data []byte, t types.Type) (vector.Value, error) {
	if len(data) == 0 || data[0] != version {
		return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported %s version number", t.Name)
	}
	return types.Text.Codec.ParseBinary(data[1:], t)
}

func (codec) AppendBinary(dst []byte, v vector.Value, _ types.Type) []byte {
	return append(append(dst, version), v.Bytes...)
}

// pathCodec orders by the labels, so a path is followed at once by all those below it.
type pathCodec struct{ codec }

// rank puts the dot before every character of a label.
func rank(c byte) byte {
	if c == '.' {
		return 1
	}
	return c
}

func (pathCodec) Compare(a, b vector.Value) int {
	for i := range min(len(a.Bytes), len(b.Bytes)) {
		if x, y := a.Bytes[i], b.Bytes[i]; x != y {
			return cmp.Compare(rank(x), rank(y))
		}
	}
	return cmp.Compare(len(a.Bytes), len(b.Bytes))
}

func (pathCodec) AppendKey(dst []byte, v vector.Value) []byte {
	for _, c := range v.Bytes {
		dst = append(dst, rank(c))
	}
	return append(dst, 0)
}

const maxLevels, maxLabel = 65535, 1000

// scanner reads the text of one of the types. It keeps its first error, and reads no further.
type scanner struct {
	kind, text, rest string
	err              error
}

func newScanner(kind, text string) *scanner { return &scanner{kind: kind, text: text, rest: text} }

func (s *scanner) stop(err error) { s.rest, s.err = "", cmp.Or(s.err, err) }

// fail blames the next character.
func (s *scanner) fail() {
	if s.err != nil {
		return
	} else if s.rest == "" {
		s.stop(pgerr.Syntax("%s syntax error", s.kind).WithDetail("Unexpected end of input."))
	} else {
		s.stop(pgerr.Syntax("%s syntax error at character %d", s.kind, utf8.RuneCountInString(s.text[:len(s.text)-len(s.rest)])+1))
	}
}

// finish returns the error, which may be that some text is left.
func (s *scanner) finish() error {
	if s.rest != "" {
		s.fail()
	}
	return s.err
}

func (s *scanner) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// span reads all the characters that pass a test.
func (s *scanner) span(test func(rune) bool) string {
	rest := strings.TrimLeftFunc(s.rest, test)
	read := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return read
}

func isLabelRune(r rune) bool { return r == '_' || r == '-' || locale.IsAlnum(r) }

func (s *scanner) label() string {
	label := s.span(isLabelRune)
	if n := utf8.RuneCountInString(label); n == 0 {
		s.fail()
	} else if n > maxLabel {
		s.stop(pgerr.New(pgerr.NameTooLong, "label string is too long").WithDetail("Label length is %d, must be at most %d.", n, maxLabel))
	}
	return label
}

func depth(path []byte) int { return bytes.Count(path, []byte(".")) + min(len(path), 1) }

func checkDepth(what string, n int) error {
	if n > maxLevels {
		return pgerr.New(pgerr.ProgramLimitExceeded, "number of %s (%d) exceeds the maximum allowed (%d)", what, n, maxLevels)
	}
	return nil
}

func canonicalPath(text []byte) ([]byte, error) {
	s := newScanner("ltree", vector.BytesValue(text).Text())
	for more := len(text) > 0; more; more = s.accept(".") {
		s.label()
	}
	return text, cmp.Or(checkDepth("ltree labels", depth(text)), s.finish())
}

// labels lists those of a path. They last no longer than it does.
func labels(path vector.Value) []string {
	if len(path.Bytes) == 0 {
		return nil
	}
	return strings.Split(path.Text(), ".")
}
