package textsearch

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Op is the kind of a query's node. The numbers are those of the binary form.
type Op uint8

// The kinds.
const (
	Operand Op = iota
	Not
	And
	Or
	Phrase
)

// Query is a tsquery, or a node of one. The empty query, which matches nothing, is nil.
type Query struct {
	Op Op
	// Left and Right are an operator's operands. Not has only Right.
	Left, Right *Query
	// Distance is how many places the right of a Phrase comes after its left.
	Distance int

	// An Operand matches Lexeme, or with Prefix any lexeme that starts so, at one of some Weights if there are any.
	Lexeme  []byte
	Prefix  bool
	Weights Weights
}

const (
	// MaxDistance is that of a Phrase.
	MaxDistance = 1 << placeBits
	maxNodes    = 1 << 16
)

var (
	errQueryTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "tsquery is too large")
	// ErrDistance refuses one past MaxDistance.
	ErrDistance = pgerr.New(pgerr.InvalidParameterValue,
		"distance in phrase operator must be an integer value between zero and %d inclusive", MaxDistance)
)

// Join applies a binary operator. An empty query leaves the other as it is.
func Join(op Op, distance int, left, right *Query) *Query {
	if left == nil {
		return right
	} else if right == nil {
		return left
	}
	return &Query{Op: op, Distance: distance, Left: left, Right: right}
}

// Negated applies Not, unless the query is empty.
func (q *Query) Negated() *Query {
	if q == nil {
		return nil
	}
	return &Query{Op: Not, Right: q}
}

// Names reports whether an operand stands for a lexeme.
func (q *Query) Names(lexeme []byte) bool {
	return bytes.HasPrefix(lexeme, q.Lexeme) && (q.Prefix || len(lexeme) == len(q.Lexeme))
}

// nodes yields each node before its right and its left operand.
func (q *Query) nodes() iter.Seq[*Query] {
	return func(yield func(*Query) bool) {
		for stack := []*Query{q}; len(stack) > 0; {
			n := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; n == nil {
				continue
			} else if !yield(n) {
				return
			}
			stack = append(stack, n.Left, n.Right)
		}
	}
}

// Operands yields the leaves, from right to left.
func (q *Query) Operands() iter.Seq[*Query] {
	return func(yield func(*Query) bool) {
		for n := range q.nodes() {
			if n.Op == Operand && !yield(n) {
				return
			}
		}
	}
}

func (q *Query) size() (nodes, lexemeBytes int) {
	for n := range q.nodes() {
		if nodes++; n.Op == Operand {
			lexemeBytes += len(n.Lexeme) + 1
		}
	}
	return nodes, lexemeBytes
}

// Len counts the operands and the operators.
func (q *Query) Len() int {
	nodes, _ := q.size()
	return nodes
}

// Contains reports whether q has all the lexemes of another query, whatever is asked of them.
func (q *Query) Contains(other *Query) bool {
	own := map[string]bool{}
	for n := range q.Operands() {
		own[string(n.Lexeme)] = true
	}
	for n := range other.Operands() {
		if !own[string(n.Lexeme)] {
			return false
		}
	}
	return true
}

// Positive returns a query without Not that every match of q also matches, or nil if there is none. An index can look that up.
func (q *Query) Positive() *Query {
	if q == nil || q.Op == Operand {
		return q
	} else if q.Op == Not {
		return nil
	}
	left, right := q.Left.Positive(), q.Right.Positive()
	if q.Op == Or && (left == nil || right == nil) {
		return nil
	}
	return Join(q.Op, q.Distance, left, right)
}

// checksum is what PostgreSQL orders operands by: a CRC that runs the usual table from the wrong end.
func checksum(lexeme []byte) int32 {
	crc := ^uint32(0)
	for _, b := range lexeme {
		crc = crc32.IEEETable[byte(crc>>24)^b] ^ crc<<8
	}
	return int32(^crc)
}

// AppendKey appends bytes that compare as PostgreSQL compares queries. That ignores weights and prefixes.
func (q *Query) AppendKey(dst []byte) []byte {
	nodes, lexemeBytes := q.size()
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(nodes)), uint32(lexemeBytes))
	if q == nil {
		return dst
	}
	return q.appendNodeKey(dst)
}

func (q *Query) appendNodeKey(dst []byte) []byte {
	if dst = append(dst, ^byte(q.Op)); q.Op == Operand {
		return append(append(binary.BigEndian.AppendUint32(dst, ^uint32(checksum(q.Lexeme))^1<<31), q.Lexeme...), 0)
	}
	if dst = q.Right.appendNodeKey(dst); q.Left != nil {
		dst = q.Left.appendNodeKey(dst)
	}
	return binary.BigEndian.AppendUint16(dst, ^uint16(q.Distance))
}

var precedence = [...]int{Or: 1, And: 2, Phrase: 3, Not: 4, Operand: 5}

// AppendText appends its text form.
func (q *Query) AppendText(dst []byte) []byte {
	if q == nil {
		return dst
	}
	return q.appendWithin(dst, 0)
}

// appendWithin brackets a node that binds less tightly than some precedence.
func (q *Query) appendWithin(dst []byte, least int) []byte {
	own := precedence[q.Op]
	switch {
	case own < least:
		return append(q.appendWithin(append(dst, "( "...), 0), " )"...)
	case q.Op == Operand:
		return q.appendOperand(dst)
	case q.Op == Not:
		return q.Right.appendWithin(append(dst, '!'), own)
	}
	switch dst = q.Left.appendWithin(dst, own); {
	case q.Op == And:
		return q.Right.appendWithin(append(dst, " & "...), own)
	case q.Op == Or:
		return q.Right.appendWithin(append(dst, " | "...), own)
	case q.Distance == 1:
		dst = append(dst, " <-> "...)
	default:
		dst = append(strconv.AppendInt(append(dst, " <"...), int64(q.Distance), 10), "> "...)
	}
	return q.Right.appendWithin(dst, own+1) // phrases are not associative
}

func (q *Query) appendOperand(dst []byte) []byte {
	if dst = appendQuoted(dst, q.Lexeme); q.Prefix || q.Weights != 0 {
		dst = append(dst, ':')
	}
	if q.Prefix {
		dst = append(dst, '*')
	}
	for _, w := range []Weight{3, 2, 1, 0} {
		if q.Weights.Has(w) {
			dst = append(dst, w.Letter())
		}
	}
	return dst
}
