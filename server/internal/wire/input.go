package wire

import (
	"bytes"
	"slices"
)

const (
	initialInputSize = 16 << 10
	// keptBufferSize is the largest buffer that outlives the message that needed it.
	keptBufferSize = 256 << 10
)

// input is a pgproto3.ChunkReader that reuses its buffer. The buffer grows only when it is full
// of bytes that have really arrived, so a length that a client merely claims costs nothing.
type input struct {
	read func([]byte) (int, error)
	// reserve may refuse a large buffer.
	reserve    func(bytes int64) error
	buf        []byte
	start, end int // of the unread bytes
}

// Next returns the next n bytes, which are valid until the following call.
func (in *input) Next(n int) ([]byte, error) {
	for in.end-in.start < n {
		if err := in.makeRoom(n); err != nil {
			return nil, err
		}
		got, err := in.read(in.buf[in.end:])
		if err != nil {
			return nil, err
		}
		in.end += got
	}
	in.start += n
	return in.buf[in.start-n : in.start : in.start], nil
}

// startsWith looks only at the unread bytes that have arrived.
func (in *input) startsWith(prefix []byte) bool {
	return bytes.HasPrefix(in.buf[in.start:in.end], prefix)
}

// makeRoom moves the unread bytes to the front of a buffer that suits a chunk of n and has space after them.
func (in *input) makeRoom(n int) error {
	unread := in.buf[in.start:in.end]
	switch {
	case len(in.buf) == 0 || len(in.buf) > keptBufferSize && n <= initialInputSize:
		in.buf = make([]byte, initialInputSize)
	case len(unread) == len(in.buf):
		size := 2 * len(in.buf)
		if size > n/2 { // the last step would copy nearly all of it
			size = n + initialInputSize
		}
		if err := in.reserve(int64(size)); err != nil {
			return in.refuse(n, err)
		}
		in.buf = make([]byte, size)
	case in.start == 0:
		return nil
	}
	in.start, in.end = 0, copy(in.buf, unread)
	return nil
}

// refusal is the error for a chunk that there was no memory for. It has been skipped, so the connection can go on.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (in *input) refuse(n int, reason error) error {
	n -= in.end - in.start
	in.buf, in.start, in.end = make([]byte, keptBufferSize), 0, 0
	for n > 0 {
		got, err := in.read(in.buf[:min(n, len(in.buf))])
		if err != nil {
			return err
		}
		n -= got
	}
	return refusal{reason}
}

// peek returns the next byte, and leaves it unread.
func (in *input) peek() (byte, error) {
	next, err := in.Next(1)
	if err != nil {
		return 0, err
	}
	in.start--
	return next[0], nil
}

// takeUnread removes the bytes that have arrived and not been read.
func (in *input) takeUnread() []byte {
	unread := slices.Clone(in.buf[in.start:in.end])
	in.start = in.end
	return unread
}
