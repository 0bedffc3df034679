package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// scan reads the results of one ForeignScan.
type scan struct {
	wrapper *wrapper
	node    *plan.ForeignScan
	args    parameters
	decoder

	rows rowStream
	// stopWatch is set if rows were started before the scan was opened, and so under another context.
	stopWatch func() bool
	// unread is the tail of buffer: DataRow messages.
	buffer, unread []byte
	traffic        *txn.Traffic
	note           func(bytes int, wait time.Duration)
}

// rowStream is a result, or several merged.
type rowStream interface {
	// next returns one or more DataRow messages, perhaps in buffer's memory, and the formats of their columns.
	next(buffer []byte) ([]byte, []int16, error)
	// begin takes its snapshot now. A failure is kept for next.
	begin()
	// interrupt makes next fail promptly. Any goroutine may call it.
	interrupt(cause error)
	close()
}

// NewScan implements fdw.Wrapper.
func (w *wrapper) NewScan(node *plan.ForeignScan) fdw.Scan {
	return &scan{wrapper: w, node: node, decoder: decoder{query: node.Remote.(*query), server: node.Server.Name}}
}

// Open implements fdw.Scan.
func (s *scan) Open(ctx context.Context, statement *fdw.Statement, args []vector.Value) error {
	s.Close()
	s.traffic = &statement.Txn.Owner().Traffic
	if s.query.zone != "" && s.query.zone != zoneOf(statement.Settings) {
		return pgerr.Unsupported(`changing the time zone or DateStyle during a query of server "%s"`, s.server)
	}
	p, err := s.wrapper.findPool(statement, s.node.Server)
	if err != nil {
		return err
	}
	if s.rows, s.session = takeStarted(statement, s.node); s.rows != nil {
		rows := s.rows
		s.stopWatch = context.AfterFunc(ctx, func() { rows.interrupt(context.Cause(ctx)) })
		return nil
	}
	s.args.set(args, s.node)
	s.rows, s.session, err = s.wrapper.open(ctx, statement, p, s.query, s.args.values)
	return err
}

func (p *parameters) set(args []vector.Value, node *plan.ForeignScan) {
	p.reset()
	for i, arg := range args {
		p.add(arg, node.Args[i].Type, binaryFormat)
	}
}

// open returns a run of a query, and the session that it uses, if any. It does no I/O.
func (w *wrapper) open(ctx context.Context, statement *fdw.Statement, p *pool, q *query, args [][]byte) (rowStream, *session, error) {
	s, err := w.sessionToRead(statement, p, q)
	if err != nil {
		return nil, nil, err
	}
	start := func(from lender) *result {
		return newResult(ctx, from, q, args, statement.Settings.WorkMem).on(statement)
	}
	switch {
	case s != nil && q.writes && statement.Concluding != nil:
		ctx = statement.Concluding
		r := start(s)
		r.atOnce = s.mayCommitAtOnce(statement) && !q.slow.Load() && q.variant.Failures == nil
		return s.enroll(r), s, nil
	case s != nil:
		return s.enroll(start(s)), s, nil
	case q.sliceable && statement.Scans == 1 && statement.Revisited == nil && statement.Settings.MaxParallelWorkersPerGather > 0:
		return newSlicedResult(start(w.viewOf(statement, p).open()), statement.Settings), nil, nil
	case statement.Scans > 1 || statement.Revisited != nil || statement.Lender != nil || findView(statement, p) != nil:
		return start(w.viewOf(statement, p).open()), nil, nil
	}
	return start(p), nil, nil
}

// Close implements fdw.Scan.
func (s *scan) Close() {
	if s.rows != nil {
		s.rows.close()
	}
	if s.stopWatch != nil {
		s.stopWatch()
	}
	s.rows, s.session, s.unread, s.stopWatch = nil, nil, nil, nil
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
	if s.query.onlyCounts() {
		return s.nextCounted(out, limit)
	}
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
	s.traffic.Rows.Add(int64(n))
	for row := range int32(n) {
		size := messageSize(s.unread)
		if err := s.decodeRow(out.Cols, row, s.unread[headerSize:size]); err != nil {
			return err
		}
		s.unread = s.unread[size:]
	}
	return nil
}

// nextCounted yields a row with no columns for each that a write has changed, though none has travelled.
func (s *scan) nextCounted(out *vector.Batch, limit int) error {
	_, _, err := s.read()
	if r := s.rows.(*result); errors.Is(err, io.EOF) && r.changed > 0 {
		n := min(r.changed, limit)
		r.changed -= n
		out.Reset(n)
		return nil
	}
	return cmp.Or[error](err, errMalformed)
}
