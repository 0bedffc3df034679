package wire

import (
	"bytes"
	"encoding/binary"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// The kinds of message that a client sends after start-up.
const (
	msgBind         = 'B'
	msgClose        = 'C'
	msgCopyData     = 'd'
	msgCopyDone     = 'c'
	msgCopyFail     = 'f'
	msgDescribe     = 'D'
	msgExecute      = 'E'
	msgFlush        = 'H'
	msgFunctionCall = 'F'
	msgParse        = 'P'
	msgQuery        = 'Q'
	msgSync         = 'S'
	msgTerminate    = 'X'
)

const (
	// smallMessageSize caps start-up packets, and messages that hold no more than a name.
	smallMessageSize = 10000
	maxInternedNames = 1024
)

var errMalformed = fatal(pgerr.ProtocolViolation, "invalid message format")

// requests is the memory that decoding reuses.
type requests struct {
	query                       pgproto3.Query
	params                      [][]byte
	paramFormats, resultFormats []int16
	names                       map[string]string
}

// receive returns the next message, whose body is valid until the next call.
func (c *conn) receive() (kind byte, body []byte, err error) {
	if reason := c.hangup.Load(); reason != nil {
		return 0, nil, reason
	}
	header, err := c.in.Next(5)
	if err != nil {
		return 0, nil, err
	}
	c.stopExpecting()
	kind, limit := header[0], smallMessageSize
	switch kind {
	case msgQuery, msgParse, msgBind, msgCopyData, msgFunctionCall:
		limit = c.server.maxMessageSize
	case msgClose, msgCopyDone, msgCopyFail, msgDescribe, msgExecute, msgFlush, msgSync, msgTerminate:
	default:
		return 0, nil, fatal(pgerr.ProtocolViolation, "invalid frontend message type %d", kind)
	}
	length := int64(binary.BigEndian.Uint32(header[1:]))
	if length < 4 || length > int64(limit) {
		return 0, nil, fatal(pgerr.ProtocolViolation, "invalid message length").
			WithDetail("The message claims %d bytes, and the limit is %d.", length, limit)
	}
	if body, err = c.in.Next(int(length) - 4); err == nil && (kind == msgQuery || kind == msgParse) {
		if err := c.reserve(length); err != nil { // the text is copied
			return kind, nil, refusal{err}
		}
	}
	return kind, body, err
}

// decode guards against pgproto3's decoders, several of which panic on short input.
func decode(message pgproto3.Message, body []byte) (err error) {
	defer func() {
		if recover() != nil {
			err = errMalformed
		}
	}()
	if message.Decode(body) != nil {
		return errMalformed
	}
	return nil
}

// intern returns a statement's or portal's name, allocating only the first time.
func (r *requests) intern(name []byte) string {
	if s, ok := r.names[string(name)]; ok || len(name) == 0 {
		return s
	}
	if r.names == nil || len(r.names) == maxInternedNames {
		r.names = map[string]string{}
	}
	s := string(name)
	if len(s) <= 64 {
		r.names[s] = s
	}
	return s
}

// fields reads the messages of the extended protocol, which pgproto3 cannot decode without allocating.
// Reading past the end gives zeros, and is reported by end.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int) []byte {
	if n < 0 || n > len(f.rest) {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:n:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) text() []byte {
	text := f.take(bytes.IndexByte(f.rest, 0))
	f.take(1)
	return text
}

// number reads an unsigned integer of up to four bytes.
func (f *fields) number(size int) (n uint32) {
	for _, b := range f.take(size) {
		n = n<<8 | uint32(b)
	}
	return n
}

// appendList reads a count, and then that many items.
func appendList[T any](f *fields, list []T, item func() T) []T {
	for n := f.number(2); n > 0 && !f.short; n-- {
		list = append(list, item())
	}
	return list
}

func (f *fields) oid() uint32   { return f.number(4) }
func (f *fields) format() int16 { return int16(f.number(2)) }

// value reads a parameter, which is nil for NULL.
func (f *fields) value() []byte {
	if length := f.number(4); length != nullLength {
		return f.take(int(length))
	}
	return nil
}

func (f *fields) end() error {
	if f.short || len(f.rest) > 0 {
		return errMalformed
	}
	return nil
}
