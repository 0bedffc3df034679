package engine

import (
	"io"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Client is the far end of a Session. Its methods are called on the goroutine that called the
// Session, except Hangup and Notify. An error from one ends the statement.
type Client interface {
	Notice(notice *pgerr.Error)
	// Parameter reports a setting at connection, and whenever it has changed.
	Parameter(name, value string)

	// Notify sends notifications at once. It may come from any goroutine.
	Notify(messages []notify.Message)

	// Describe begins a result of Query. Execute does not call it.
	Describe(result *Result)
	// Rows sends a batch that has exactly the result's columns.
	Rows(result *Result, rows *vector.Batch) error
	// FlushRows sends the rows that it has buffered, as far as it can without waiting. It may come from any goroutine.
	FlushRows()
	// Complete ends a statement.
	Complete(tag string)
	// Empty answers a query that holds no statement.
	Empty()

	// CopyIn asks for the data of COPY FROM STDIN. The reader returns io.EOF once the client says that it is done.
	CopyIn(binary bool, columns int) (io.Reader, error)
	// CopyOut begins COPY TO STDOUT. Each Write is one message, and Close says that the data is whole.
	CopyOut(binary bool, columns int) io.WriteCloser

	// Hangup makes the connection send reason as FATAL, and close the Session. It may come from any goroutine, and does not wait.
	Hangup(reason *pgerr.Error)
}

// Status is a connection's state between statements, under the protocol's letters.
type Status byte

// The states.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)

// EncodedSize estimates the buffer that a batch's largest row needs, if it is large. Hex and escapes double a value.
func EncodedSize(b *vector.Batch) int64 { return 2 * vector.LargestRow(b.Cols, b.Rows) }

// Result describes the rows of a statement.
type Result = portals.Result
