package postgres

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/spool"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// lender is where a result gets its connection: a pool or a session.
type lender interface {
	// lend returns a connection on which a query may be added to the request.
	lend(ctx context.Context, r *result) (*conn, error)
	// takeBack ends the loan, and the query if it is still running.
	takeBack(c *conn, r *result)
}

// result is one run of a query. Its scan reads it straight from the connection. When someone
// else needs that connection, a goroutine reads the rest into a spool, and the scan follows behind.
type result struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	lender lender
	query  *query
	args   [][]byte
	client client
	budget int64 // of its spool
	// manager, unless nil, delivers the commits that it must see. cut, unless nil, is told of its snapshot.
	manager *txn.Manager
	cut     *txn.Cut
	// inherits is set if its snapshot was taken earlier: by the transaction, by an exporter or by binding its portal.
	inherits bool
	// portal is the name under which it has been bound, if it is to be run later.
	portal string
	// dormant is set for one that locks rows, from when it is bound until its scan is opened. Writes and rollbacks leave it be.
	dormant atomic.Bool
	// urgent asks the server to say that it has its snapshot before it computes any row.
	urgent bool

	// turn has an element while someone is using conn.
	turn chan struct{}
	conn *conn
	// borrowed is when a pool lent it that.
	borrowed time.Duration
	// commits is set by a lender that has begun a transaction for it alone.
	commits bool
	// onHolder is set by a view that has lent it the connection which holds the snapshot.
	onHolder bool
	// atOnce is set for a write that is yet to be tried with its COMMIT, and committed if that has succeeded.
	atOnce, committed bool
	// final is set by a lender that could not undo it. repeating asks the lender to undo it.
	final, repeating bool
	// formats has each column's. It is set before there is any row.
	formats []int16
	// changed is the count in its tag, once it has ended.
	changed int
	// ended is closed once the connection has been given back.
	ended chan struct{}
	// arrived has an element if rows may have been spooled.
	arrived chan struct{}

	mu       sync.Mutex
	spool    spool.Queue
	spooling bool
	spooler  sync.WaitGroup
	end      error // io.EOF if the result is whole
}

func newResult(ctx context.Context, from lender, q *query, args [][]byte, workMem int64) *result {
	r := &result{lender: from, query: q, args: args, budget: workMem, spool: spool.New(workMem)}
	r.turn = make(chan struct{}, 1)
	r.arrived = make(chan struct{}, 1)
	r.ended = make(chan struct{})
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	return r
}

// on makes it part of a statement.
func (r *result) on(statement *fdw.Statement) *result {
	r.manager, r.client = statement.Txn.Manager(), clientOf(statement.Txn)
	r.inherits = statement.Txn.Isolation != txn.ReadCommitted
	if !r.query.Locks() {
		r.cut = statement.Cut
	}
	return r
}

// catchUp comes before it is lent a connection.
func (r *result) catchUp(p *pool) error {
	if r.manager == nil || r.inherits {
		return nil
	}
	return r.manager.CatchUp(r.ctx, p.place())
}

// begin implements rowStream.
func (r *result) begin() {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	r.urgent = !r.query.timing.isPrompt()
	if err := r.start(); err != nil {
		r.finish(r.explain(err))
	} else if r.portal != "" {
		r.inherits = true
		r.giveBack()
	} else if r.borrowed != 0 {
		r.query.timing.began(time.Since(processStart)-r.borrowed, r.urgent)
	}
}

// interrupt implements rowStream.
func (r *result) interrupt(cause error) { r.cancel(cause) }

// next implements rowStream.
func (r *result) next(buffer []byte) ([]byte, []int16, error) {
	rows, err := r.nextRows(buffer)
	if err != nil {
		return nil, nil, err
	}
	return rows, r.formats, nil
}

func (r *result) nextRows(buffer []byte) ([]byte, error) {
	if r.atOnce {
		r.atOnce = false
		r.turn <- struct{}{}
		r.runAtOnce(r.lender.(*session))
		<-r.turn
	}
	for r.ctx.Err() == nil || r.committed {
		if rows, err := r.spooled(buffer); len(rows) > 0 || err != nil {
			return rows, err
		}
		select {
		case r.turn <- struct{}{}:
			rows, err := r.nextInTurn(buffer)
			<-r.turn
			return rows, err
		case <-r.arrived:
		case <-r.ctx.Done():
		}
	}
	return nil, context.Cause(r.ctx)
}

func (r *result) nextInTurn(buffer []byte) ([]byte, error) {
	if rows, err := r.spooled(buffer); len(rows) > 0 || err != nil {
		return rows, err
	}
	rows, end := r.fetch(buffer)
	if end != nil {
		r.finish(end)
	}
	if len(rows) > 0 {
		return rows, nil
	}
	return nil, end
}

// spooled returns rows from the spool, or else the result's end, or else neither.
func (r *result) spooled(buffer []byte) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spool.Empty() {
		return nil, r.end
	}
	return r.spool.Pop(buffer)
}

// spoolRest has the result read to its end in the background.
func (r *result) spoolRest() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spooling || r.end != nil {
		return
	}
	r.spooling = true
	r.spooler.Go(func() {
		for buffer, more := []byte(nil), true; more; {
			r.turn <- struct{}{}
			buffer, more = r.spoolSome(buffer)
			<-r.turn
		}
	})
}

func (r *result) spoolSome(buffer []byte) (_ []byte, more bool) {
	if r.end != nil {
		return nil, false
	}
	rows, end := r.fetch(buffer)
	if len(rows) > 0 {
		r.mu.Lock()
		if err := r.spool.Push(rows); err != nil {
			end = err
		}
		r.mu.Unlock()
		select {
		case r.arrived <- struct{}{}:
		default:
		}
	}
	if end != nil {
		r.finish(end)
	}
	return rows, end == nil
}

// fetch returns rows, or the end, or both. The caller has the turn.
func (r *result) fetch(buffer []byte) (rows []byte, end error) {
	defer func() { // the caller may be a goroutine of the wrapper's own, and has to give up the turn
		if value := recover(); value != nil {
			rows, end = nil, pgerr.Recovered(value)
			if r.conn != nil {
				r.conn.close()
			}
		}
	}()
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	if r.conn == nil {
		if err := r.start(); err != nil {
			return nil, r.explain(err)
		}
	}
	if rows, end = r.conn.appendRows(r.ctx, buffer[:0]); end != nil || r.conn.busy {
		return rows, end
	}
	if err := r.conn.outcome(); err != nil {
		return rows, r.explain(err)
	}
	if r.conn.tag == "" {
		return rows, r.conn.lose(errMalformed)
	}
	r.changed = countIn(r.conn.tag)
	return rows, io.EOF
}

func (r *result) giveBack() {
	if r.conn != nil {
		r.lender.takeBack(r.conn, r)
		r.conn = nil
	}
}

// finish records the end. The caller has the turn.
func (r *result) finish(end error) {
	r.giveBack()
	r.mu.Lock()
	r.end = end
	r.mu.Unlock()
	close(r.ended)
}

// abort ends the result if it is still being read, and waits until its connection has been given back.
func (r *result) abort(cause error) {
	select {
	case <-r.ended:
		return
	default:
	}
	r.cancel(cause)
	r.turn <- struct{}{}
	if r.end == nil {
		r.finish(cause)
	}
	<-r.turn
}

var errClosed = pgerr.New(pgerr.QueryCanceled, "the foreign scan has been ended")

func (r *result) close() {
	r.abort(errClosed)
	r.cancel(errClosed)
	r.spooler.Wait()
	r.spool.Close()
	if s, pinned := r.lender.(*session); pinned {
		s.withdraw(r)
	}
}
