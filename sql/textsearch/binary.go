package textsearch

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// message reads a binary form. After a failure it gives zeros.
type message struct {
	rest     []byte
	typeName string
	err      error
}

func (m *message) require(holds bool, what string) {
	if !holds && m.err == nil {
		m.err, m.rest = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid %s: %s", m.typeName, what), nil
	}
}

func (m *message) number(size int) (n int) {
	if m.require(len(m.rest) >= size, "it ends too soon"); m.err != nil {
		return 0
	}
	for _, b := range m.rest[:size] {
		n = n<<8 | int(b)
	}
	m.rest = m.rest[size:]
	return n
}

func (m *message) lexeme() (lexeme []byte) {
	var ended bool
	lexeme, m.rest, ended = bytes.Cut(m.rest, []byte{0})
	m.require(ended && len(lexeme) > 0 && len(lexeme) <= MaxLexemeBytes && utf8.Valid(lexeme), "a lexeme is empty, too long or not UTF8")
	return lexeme
}

func (m *message) end() error {
	m.require(len(m.rest) == 0, "there is more after its end")
	return m.err
}

// AppendBinary appends its binary form.
func (v Vector) AppendBinary(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(v.Len()))
	for i := range v.Len() {
		lexeme, positions := v.at(i)
		dst = binary.BigEndian.AppendUint16(append(append(dst, lexeme...), 0), uint16(positions.len()))
		for k := range positions.len() {
			dst = binary.BigEndian.AppendUint16(dst, uint16(positions.at(k)))
		}
	}
	return dst
}

// ParseBinaryVector reads what AppendBinary wrote, with its lexemes in any order.
func ParseBinaryVector(data []byte) (Vector, error) {
	m := message{rest: data, typeName: "tsvector"}
	var entries []Entry
	n := m.number(4)
	for m.require(n <= MaxBytes, "it has too many lexemes"); len(entries) < n && m.err == nil; {
		e, last := Entry{Lexeme: m.lexeme()}, 0
		count := m.number(2)
		for m.require(count <= maxPositions, "a lexeme has too many positions"); len(e.Positions) < count && m.err == nil; {
			p := Position(m.number(2))
			m.require(p.Place() > last, "its positions are out of order")
			e.Positions, last = append(e.Positions, p), p.Place()
		}
		entries = append(entries, e)
	}
	if err := m.end(); err != nil {
		return nil, err
	}
	return NewVector(entries)
}

// The kinds of node in a query's binary form.
const (
	operandNode  = 1
	operatorNode = 2
)

// Encode returns the form in which a tsquery is held, which is also its binary form:
// the number of nodes, and then each node before its right and its left operand.
func (q *Query) Encode() ([]byte, error) {
	nodes, lexemeBytes := q.size()
	if nodes > maxNodes || lexemeBytes > MaxBytes {
		return nil, errQueryTooLarge
	}
	data := binary.BigEndian.AppendUint32(nil, uint32(nodes))
	for n := range q.nodes() {
		switch n.Op {
		case Operand:
			var prefix byte
			if n.Prefix {
				prefix = 1
			}
			data = append(append(append(data, operandNode, byte(n.Weights), prefix), n.Lexeme...), 0)
		case Phrase:
			data = binary.BigEndian.AppendUint16(append(data, operatorNode, byte(n.Op)), uint16(n.Distance))
		default:
			data = append(data, operatorNode, byte(n.Op))
		}
	}
	return data, nil
}

// DecodeQuery reads what Encode wrote, or what a client sent. The lexemes share memory with data.
func DecodeQuery(data []byte) (q *Query, err error) {
	m := message{rest: data, typeName: "tsquery"}
	left := m.number(4)
	if left > maxNodes {
		return nil, errQueryTooLarge
	} else if left > 0 {
		q = m.node(&left)
	}
	m.require(left == 0, "it has the wrong number of nodes")
	return q, m.end()
}

func (m *message) node(left *int) *Query {
	*left--
	m.require(*left >= 0, "an operator lacks an operand")
	kind, q := m.number(1), &Query{}
	if kind == operandNode {
		q.Weights, q.Prefix = Weights(m.number(1)), m.number(1) != 0
		q.Lexeme = m.lexeme()
		m.require(q.Weights < 1<<4, "a weight is unknown")
		return q
	}
	if q.Op = Op(m.number(1)); q.Op == Phrase {
		q.Distance = m.number(2)
	}
	if m.require(kind == operatorNode && q.Op >= Not && q.Op <= Phrase && q.Distance <= MaxDistance, "an operator is unknown"); m.err != nil {
		return nil
	}
	if q.Right = m.node(left); q.Op != Not {
		q.Left = m.node(left)
	}
	return q
}
