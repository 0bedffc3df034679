package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// MaxDepth is how deeply the containers of a text may nest.
const MaxDepth = 4096

// errTooDeep refuses what nests deeper.
var errTooDeep = pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
	WithDetail("JSON may nest at most %d levels deep.", MaxDepth)

// Validate checks the syntax of a text, as json input does.
func Validate(text []byte) error { return (&parser{rest: text}).document() }

// Parse appends the stored form of a text.
func Parse(dst, text []byte) (Value, error) {
	p := parser{rest: text, building: true, out: slices.Grow(dst, len(text))}
	err := p.document()
	return p.out, err
}

type parser struct {
	token, rest []byte
	building    bool
	out         []byte
	// ends has, for each member of the open containers, where in out its key and its value end.
	ends    []int
	members []Member[Value]
	packed  []byte
}

func (p *parser) advance() (err error) {
	p.token, p.rest, err = cutToken(p.rest)
	return err
}

func (p *parser) at(first byte) bool { return len(p.token) > 0 && p.token[0] == first }

func (p *parser) errExpected(what string) error {
	if len(p.token) == 0 {
		return errSyntax("The input string ended unexpectedly.")
	}
	return errSyntax(`Expected %s, but found "%s".`, what, p.token)
}

func (p *parser) document() error {
	err := p.nextValue(0)
	if err == nil && len(p.token) > 0 {
		return p.errExpected("end of input")
	}
	return err
}

// nextValue reads the value after the token at hand.
func (p *parser) nextValue(depth int) error {
	if err := p.advance(); err != nil {
		return err
	}
	return p.value(depth)
}

// value reads the value that starts with the token at hand, and moves past it.
func (p *parser) value(depth int) (err error) {
	if len(p.token) == 0 || bytes.ContainsAny(p.token[:1], "}],:") {
		return p.errExpected("JSON value")
	}
	if kind := Text(p.token).Kind(); !kind.Scalar() {
		err = p.container(kind, depth+1)
	} else if p.building {
		p.out, err = appendScalar(append(p.out, byte(kind)), kind, p.token)
	}
	if err != nil {
		return err
	}
	return p.advance()
}

func appendScalar(dst []byte, kind Kind, token []byte) ([]byte, error) {
	switch kind {
	case String:
		return appendUnescaped(dst, token)
	case Number:
		number, err := decimal.Parse(token)
		return append(binary.AppendVarint(dst, number.Word), number.Bytes...), err
	case Bool:
		return append(dst, byte(vector.BoolWord(token[0] == 't'))), nil
	}
	return dst, nil
}

func (p *parser) container(kind Kind, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	_, closing := kind.brackets()
	start, first := len(p.out), len(p.ends)
	err := p.advance()
	for more := !p.at(closing); more && err == nil; {
		switch err = p.member(kind, depth); {
		case err != nil:
		case p.at(','):
			err = p.advance()
		case p.at(closing):
			more = false
		default:
			err = p.errExpected(`"," or "` + string(closing) + `"`)
		}
	}
	if err == nil && p.building {
		p.pack(kind, start, p.ends[first:])
	}
	p.ends = p.ends[:first]
	return err
}

func (p *parser) member(kind Kind, depth int) (err error) {
	if kind == Object {
		if err := p.key(); err != nil {
			return err
		}
	}
	keyEnd := len(p.out)
	err = p.value(depth)
	if p.building {
		p.ends = append(p.ends, keyEnd, len(p.out))
	}
	return err
}

// key reads a key and its colon.
func (p *parser) key() (err error) {
	if !p.at('"') {
		return p.errExpected("string")
	}
	if p.building {
		p.out, err = appendUnescaped(p.out, p.token)
	}
	if err = cmp.Or(err, p.advance()); err != nil {
		return err
	}
	if !p.at(':') {
		return p.errExpected(`":"`)
	}
	return p.advance()
}

// pack replaces the members that follow start by their container.
func (p *parser) pack(kind Kind, start int, ends []int) {
	p.members = p.members[:0]
	for from := start; len(ends) > 0; from, ends = ends[1], ends[2:] {
		p.members = append(p.members, Member[Value]{p.out[from:ends[0]], p.out[ends[0]:ends[1]]})
	}
	p.packed = appendContainer(p.packed[:0], kind, p.members)
	p.out = append(p.out[:start], p.packed...)
}
