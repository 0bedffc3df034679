package copyfmt

import (
	"io"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	firstBuffer = 64 << 10
	maxBuffer   = vector.MaxBytes + 1
)

// input buffers a stream. The buffer grows only as bytes arrive, never by a length that they claim.
type input struct {
	source  io.Reader
	reserve func(bytes int64) error // or nil
	buffer  []byte
	unread  []byte // within buffer; what came before it is valid only until the next fill
	taken   int64  // the position of unread in the stream
	err     error  // why no more will come
	overrun bool   // peek has looked past the last byte
}

func (in *input) allow(bytes int) error {
	if bytes < vector.Large || in.reserve == nil {
		return nil
	}
	return in.reserve(int64(bytes))
}

// has reports whether n bytes are unread, and reads more if that takes it.
func (in *input) has(n int) bool { return len(in.unread) >= n || in.fill(n) }

func (in *input) fill(n int) bool {
	for len(in.unread) < n && in.err == nil {
		have := len(in.unread)
		if have == maxBuffer {
			in.err = pgerr.New(pgerr.ProgramLimitExceeded, "COPY line is too long").WithDetail("A line may take at most 1 GB.")
			break
		}
		if have == cap(in.unread) {
			if size := min(max(2*have, firstBuffer), maxBuffer); size > len(in.buffer) {
				if in.err = in.allow(size); in.err != nil {
					break
				}
				in.buffer = make([]byte, size)
			}
			in.unread = in.buffer[:copy(in.buffer, in.unread)]
		}
		var got int
		got, in.err = in.source.Read(in.unread[have:cap(in.unread)])
		in.unread = in.unread[:have+got]
	}
	return len(in.unread) >= n
}

// peek returns unread byte i, or NUL past the end of the stream.
func (in *input) peek(i int) byte {
	if in.has(i + 1) {
		return in.unread[i]
	}
	in.overrun = true
	return 0
}

// take consumes n bytes that has has vouched for.
func (in *input) take(n int) []byte {
	taken := in.unread[:n:n]
	in.unread, in.taken = in.unread[n:], in.taken+int64(n)
	return taken
}

// skip consumes n bytes without holding them, and reports whether there were so many.
func (in *input) skip(n int) bool {
	for n > 0 && in.has(1) {
		n -= len(in.take(min(n, len(in.unread))))
	}
	return n == 0
}

// short explains why has failed: by the source's own error, or else by atEOF.
func (in *input) short(atEOF error) error {
	if in.err == io.EOF {
		return atEOF
	}
	return in.err
}
