package wire

import (
	"encoding/binary"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	flushSize = 64 << 10
	// maxRowSize is the longest message that clients accept.
	maxRowSize = 1<<30 - 2
	nullLength = 0xFFFFFFFF
)

var errRowTooBig = pgerr.New(pgerr.ProgramLimitExceeded, "row is too big to send")

// encoder is a message to a client.
type encoder interface {
	Encode(dst []byte) ([]byte, error)
}

// output buffers messages for a client. Only the watcher and notifications contend for its lock.
type output struct {
	socket *socket
	// hasRows is set if rows were queued since the last write.
	hasRows atomic.Bool

	mu  sync.Mutex
	buf []byte
	// cipher is set under TLS, and unsent is then what has been encrypted and not yet written.
	cipher *cipher
	unsent []byte
	err    error // set for good once a message is lost
}

// send queues a message. Callers that cannot act on the error may drop it: the next flush returns it again.
func (o *output) send(message encoder) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	buf, err := message.Encode(o.buf)
	if err != nil {
		o.err = fatal(pgerr.ProgramLimitExceeded, "could not encode a message: %v", err)
		return o.err
	}
	o.buf = buf
	return o.writeIfFull()
}

// sendRows queues a DataRow for each selected row.
func (o *output) sendRows(result *engine.Result, batch *vector.Batch) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, row := range batch.Rows {
		buf := appendDataRow(o.buf, result, batch.Cols, row)
		if len(buf)-len(o.buf) > maxRowSize {
			return errRowTooBig
		}
		o.buf = buf
		if err := o.writeIfFull(); err != nil {
			return err
		}
	}
	o.hasRows.Store(true)
	return nil
}

func appendDataRow(buf []byte, result *engine.Result, cols []*vector.Vector, row int32) []byte {
	start := len(buf) + 1
	buf = append(buf, 'D', 0, 0, 0, 0, byte(len(cols)>>8), byte(len(cols)))
	for i, col := range cols {
		buf = binary.BigEndian.AppendUint32(buf, nullLength)
		if col.IsNull(row) {
			continue
		}
		// The commonest types go without a call to their codec.
		t, at := &result.Columns[i].Type, len(buf)
		switch {
		case t.Def == types.Text.Def || t.Def == types.Varchar.Def || t.Def == types.Bpchar.Def:
			buf = append(buf, col.Bytes(row)...)
		case isBinary(result, i):
			buf = t.AppendBinary(buf, col.Value(row))
		case t.Def == types.Int4.Def || t.Def == types.Int8.Def:
			buf = strconv.AppendInt(buf, col.Words[row], 10)
		default:
			buf = t.Codec.AppendText(buf, col.Value(row), *t, result.Format)
		}
		binary.BigEndian.PutUint32(buf[at-4:], uint32(len(buf)-at))
	}
	binary.BigEndian.PutUint32(buf[start:], uint32(len(buf)-start))
	return buf
}

func isBinary(result *engine.Result, column int) bool {
	return len(result.Binary) > 0 && result.Binary[column]
}

// flush writes all that is queued, waiting for the client to take it.
func (o *output) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.write()
}

// offer writes as much as can be written without waiting for the lock or for the client.
func (o *output) offer() {
	if !o.mu.TryLock() {
		return
	}
	defer o.mu.Unlock()
	if due := o.due(); len(*due) > 0 && o.err == nil {
		*due = (*due)[:copy(*due, (*due)[o.socket.tryWrite(*due):])]
	}
}

// due returns the bytes that are to go to the socket next.
func (o *output) due() *[]byte {
	if o.hasRows.Store(false); o.cipher == nil {
		return &o.buf
	}
	var err error
	if o.unsent, err = o.cipher.seal(o.unsent, o.buf); err != nil {
		o.err = errClientLost
	}
	o.buf = emptied(o.buf)
	return &o.unsent
}

func emptied(buf []byte) []byte {
	if cap(buf) > keptBufferSize {
		return nil
	}
	return buf[:0]
}

func (o *output) writeIfFull() error {
	if len(o.buf) < flushSize {
		return o.err
	}
	return o.write()
}

func (o *output) write() error {
	due := o.due()
	if len(*due) > 0 && o.err == nil {
		if err := o.socket.write(*due); err != nil {
			o.err = errClientLost
		}
	}
	*due = emptied(*due)
	return o.err
}
