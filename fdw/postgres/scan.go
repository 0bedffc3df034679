package postgres

import (
	"context"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// scan reads the results of one ForeignScan.
type scan struct {
	wrapper *wrapper
	node    *plan.ForeignScan
	args    parameters
	decoder

	rows rowStream
	// unread is the tail of buffer: DataRow messages.
	buffer, unread []byte
	note           func(bytes int, wait time.Duration)
}

// rowStream is a result, or several merged.
type rowStream interface {
	// next returns one or more DataRow messages, perhaps in buffer's memory, and the formats of their columns.
	next(buffer []byte) ([]byte, []int16, error)
	close()
}

// NewScan implements fdw.Wrapper.
func (w *wrapper) NewScan(node *plan.ForeignScan) fdw.Scan {
	return &scan{wrapper: w, node: node, decoder: decoder{query: node.Remote.(*query), server: node.Server.Name}}
}

// Open implements fdw.Scan.
func (s *scan) Open(ctx context.Context, statement *fdw.Statement, args []vector.Value) error {
	s.Close()
	t, err := s.wrapper.findTarget(statement, s.node.Server)
	if err != nil {
		return err
	}
	s.args.reset()
	for i, arg := range args {
		s.args.add(arg, s.node.Args[i].Type, binaryFormat)
	}
	if s.session, err = s.wrapper.sessionToRead(statement, t, s.query); err != nil {
		return err
	}
	start := func(from lender) *result {
		return newResult(ctx, from, s.query, s.args.values, statement.Settings.WorkMem)
	}
	switch {
	case s.session != nil:
		s.rows = s.session.enroll(start(s.session))
	case s.query.sliceable && statement.Scans == 1 && statement.Revisited == nil && statement.Settings.MaxParallelWorkersPerGather > 0:
		s.rows = newSlicedResult(start(s.wrapper.viewOf(statement, t).open()), statement.Settings)
	case statement.Scans > 1 || statement.Revisited != nil || statement.Resources != nil:
		s.rows = start(s.wrapper.viewOf(statement, t).open())
	default:
		s.rows = start(s.wrapper.poolFor(t))
	}
	return nil
}

// Close implements fdw.Scan.
func (s *scan) Close() {
	if s.rows == nil {
		return
	}
	if s.rows.close(); s.session != nil {
		s.session.withdraw(s.rows.(*result))
	}
	s.rows, s.session, s.unread = nil, nil, nil
}

// Meter implements fdw.Metered.
func (s *scan) Meter(note func(bytes int, wait time.Duration)) { s.note = note }

func (s *scan) read() (rows []byte, formats []int16, err error) {
	if s.note != nil {
		defer func(start time.Time) { s.note(len(rows), time.Since(start)) }(time.Now())
	}
	return s.rows.next(s.buffer)
}

// Next implements fdw.Scan.
func (s *scan) Next(out *vector.Batch, limit int) error {
	if len(s.unread) == 0 {
		rows, formats, err := s.read()
		if err != nil {
			return err
		}
		s.buffer, s.unread, s.formats = rows, rows, formats
	}
	n := 0
	for rest := s.unread; n < limit && len(rest) > 0; n++ {
		rest = rest[messageSize(rest):]
	}
	out.Reset(n)
	for row := range int32(n) {
		size := messageSize(s.unread)
		if err := s.decodeRow(out.Cols, row, s.unread[headerSize:size]); err != nil {
			return err
		}
		s.unread = s.unread[size:]
	}
	return nil
}
