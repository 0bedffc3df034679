package wire

import (
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func copyFormats(binary bool, columns int) (overall byte, each []uint16) {
	overall = formatCode(binary)
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// CopyIn implements engine.Client.
func (c *conn) CopyIn(binary bool, columns int) (io.Reader, error) {
	overall, each := copyFormats(binary, columns)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{conn: c}, c.out.flush()
}

// copyReader joins CopyData messages into a stream.
type copyReader struct {
	conn *conn
	data []byte // the rest of the current message
	err  error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.data) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.data, r.err = r.next()
		if r.err != nil && r.err != io.EOF {
			// The stream has lost its place, whatever the statement makes of the error.
			if reason := pgerr.From(r.err); reason.Severity == pgerr.SeverityFatal {
				r.conn.Hangup(reason)
			}
		}
	}
	n := copy(p, r.data)
	r.data = r.data[n:]
	return n, nil
}

func (r *copyReader) next() ([]byte, error) {
	kind, body, err := r.conn.receive()
	if err != nil {
		return nil, err
	}
	switch kind {
	case msgCopyData:
		return body, nil
	case msgCopyDone:
		return nil, io.EOF
	case msgCopyFail:
		var failure pgproto3.CopyFail
		if err := decode(&failure, body); err != nil {
			return nil, err
		}
		return nil, pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", failure.Message)
	case msgFlush, msgSync: // sent by clients that did not know that the statement was a COPY
		return nil, nil
	}
	return nil, fatal(pgerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind)
}

// CopyOut implements engine.Client.
func (c *conn) CopyOut(binary bool, columns int) io.WriteCloser {
	overall, each := copyFormats(binary, columns)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return copyWriter{c}
}

type copyWriter struct{ conn *conn }

func (w copyWriter) Write(p []byte) (int, error) {
	message := &w.conn.replies.copyData
	message.Data = p
	err := w.conn.out.send(message)
	message.Data = nil
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w copyWriter) Close() error { return w.conn.out.send(&pgproto3.CopyDone{}) }
