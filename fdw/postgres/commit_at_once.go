package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"slices"
	"strconv"
	"syscall"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/spool"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// A transaction that is one write to one shard takes one round trip: BEGIN, the write and COMMIT go together.
// Its commit is then in flight while it runs, and readers that need several snapshots of the server wait for that.
// So the server gives it only a moment. A write that is slower, or that waits for a lock, is undone and made again in the usual way.

// quickWrite is that moment, in milliseconds. It is well within a reader's first pause.
var quickWrite = threshold.Of(100, 1)

// mayCommitAtOnce reports whether a write would be all that the transaction has done.
func (s *session) mayCommitAtOnce(statement *fdw.Statement) bool {
	return statement.Concluding != nil && s.pool.HoldsShards && s.conn == nil && s.txn.Local == nil && len(s.txn.Remotes()) == 1
}

// commitAtOnce has write add to a request, and commits it. It returns the write's tag, or "" if it has done nothing.
func (s *session) commitAtOnce(ctx context.Context, write func(*conn) error, onRow func(message []byte)) (tag string, err error) {
	if err := s.takeTurn(ctx, nil); err != nil {
		return "", err
	}
	defer s.endTurn()
	if err := s.begin(ctx); err != nil {
		return "", err
	}
	// Once it is sent, the request cannot be tried again on another connection.
	if s.conn.hasHungUp() {
		_ = s.conn.lose(io.EOF)
		s.release()
		return "", nil
	}
	s.quiet, s.owed = true, slices.DeleteFunc(s.owed, isLabel)
	c, err := s.request(ctx)
	if s.quiet = false; err != nil {
		return "", err
	}
	c.command("SET LOCAL statement_timeout = " + strconv.Itoa(quickWrite))
	if err := write(c); err != nil {
		return "", cmp.Or(c.roundTrip(ctx), err)
	}
	c.command("COMMIT")
	c.onRow = onRow
	unknown := false
	err = s.txn.CommitThrough(s, func() (err error) {
		unknown, err = s.awaitEnd(ctx, c, "COMMIT", func(last string) { tag = last })
		return err
	})
	switch {
	case unknown:
		return "", s.errUnknown(err)
	case err == nil:
		s.ended, s.levels = true, nil
	case pgerr.Is(err, pgerr.QueryCanceled) && ctx.Err() == nil:
		tag, err = "", nil
	}
	s.rollBack()
	return tag, err
}

// hasHungUp reports whether an idle connection has anything to read, which can only be its end.
func (c *conn) hasHungUp() (ended bool) {
	socket := c.socket
	if secured, ok := socket.(*tls.Conn); ok {
		socket = secured.NetConn()
	}
	raw, err := socket.(syscall.Conn).SyscallConn()
	return c.reused && (err != nil || raw.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		ended = !errors.Is(err, syscall.EAGAIN)
	}) != nil || ended)
}

// runAtOnce tries to run and commit a write that is sent whole. If that ends the result, its rows are in the spool. The caller has the turn.
func (r *result) runAtOnce(s *session) {
	q, rows := r.query, spool.New(r.budget)
	var tag string
	var spoolErr error
	err := r.catchUp(s.pool)
	if err == nil {
		tag, err = s.commitAtOnce(r.ctx, func(c *conn) error {
			sql, formats := q.adapt(q.known.columns)
			if err := c.checkTraits(q); err != nil {
				return err
			}
			r.formats = formats
			r.bind(c, sql, r.args, formats, false)
			return nil
		}, func(message []byte) { spoolErr = cmp.Or(spoolErr, rows.Push(message)) })
	}
	switch {
	case err == nil && tag == "":
		q.slow.Store(true)
		rows.Close()
	case err != nil:
		rows.Close()
		r.finish(err)
	case spoolErr != nil:
		rows.Close()
		r.finish(s.errUnknown(spoolErr))
	default:
		r.mu.Lock()
		r.spool, r.changed, r.committed = rows, countIn(tag), true
		r.mu.Unlock()
		r.finish(io.EOF)
	}
}

// Conclude implements fdw.Writer.
func (w *writer) Conclude(ctx context.Context) (bool, error) {
	if len(w.queues) != 1 || !w.session.mayCommitAtOnce(w.statement) {
		return false, nil
	}
	q := w.queues[0]
	if q.command != plan.Insert || q.held != nil || q.moves || q.key != nil || q.rows == 0 || q.rows >= copyBatch {
		return false, nil
	}
	w.session.noteWrite(w.statement.Command, w.table.Qualified)
	tag, err := w.session.commitAtOnce(ctx, func(c *conn) error {
		return w.insertBatch(ctx, c, q, w.signatureOf(q.positions, w.wholeRow.known.columns), q.batch, q.rows)
	}, nil)
	return tag != "", err
}
