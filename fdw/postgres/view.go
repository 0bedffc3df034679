package postgres

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// view is one statement's snapshot of a server, for the scans that borrow connections. Once there is more than
// one, a connection exports a snapshot and holds it until the statement ends, and each scan imports it.
// If the pool has no connection to spare or the server cannot export, each scan takes its own.
type view struct {
	pool *pool
	// shared is set once it is known that several scans will read through it.
	shared atomic.Bool
	opened bool

	// turn has an element while someone is using the fields below it.
	turn   chan struct{}
	fixed  bool
	holder *conn
	id     string
}

// viewOf runs on the goroutine of the client's connection.
func (w *wrapper) viewOf(statement *fdw.Statement, t target) *view {
	for _, resource := range statement.Resources {
		if v, ok := resource.(*view); ok && v.pool.login == t.login {
			return v
		}
	}
	v := &view{pool: w.poolFor(t), turn: make(chan struct{}, 1)}
	v.shared.Store(slices.Contains(statement.Revisited, t.server))
	statement.Resources = append(statement.Resources, v)
	return v
}

// open counts a scan. Those of an asynchronous Append are all opened before any starts.
func (v *view) open() *view {
	if v.opened {
		v.shared.Store(true)
	}
	v.opened = true
	return v
}

// FixSnapshot implements fdw.Wrapper. A transaction that keeps a connection reads only through that.
func (w *wrapper) FixSnapshot(ctx context.Context, statement *fdw.Statement, server *catalog.Server) error {
	t, err := w.findTarget(statement, server)
	if err != nil {
		return err
	}
	if s := findSession(statement.Txn, t.login); statement.Txn.Isolation != txn.ReadCommitted || s != nil && s.serves(statement) {
		return nil
	}
	v := w.viewOf(statement, t)
	v.shared.Store(true)
	_, err = v.fix(ctx)
	return err
}

// fix returns the id of the snapshot, or "" if there can be none.
func (v *view) fix(ctx context.Context) (id string, err error) {
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	for retried := false; !v.fixed && !v.pool.cannotExport.Load(); retried = true {
		c, err := v.pool.pinSpare(ctx)
		if err != nil {
			return "", err
		}
		if v.fixed = c == nil; v.fixed {
			break
		}
		c.control([]string{beginCommands[txn.RepeatableRead]})
		ids, err := c.column(ctx, "SELECT pg_export_snapshot()")
		if err == nil && len(ids) == 1 {
			v.fixed, v.holder, v.id = true, c, ids[0]
			break
		}
		v.pool.noteRefusal(err)
		again := c.diedIdle() && !retried
		v.fixed = c.lost == nil && !c.busy // it has refused
		if v.pool.unpin(c); !v.fixed && !again {
			return "", err
		}
	}
	return v.id, nil
}

// noteRefusal takes the error of a query that only a server which can share snapshots would understand.
func (p *pool) noteRefusal(err error) {
	if pgerr.Is(err, pgerr.UndefinedFunction) || pgerr.Is(err, pgerr.FeatureNotSupported) {
		p.cannotExport.Store(true)
	}
}

// lend implements lender.
func (v *view) lend(ctx context.Context, r *result) (c *conn, err error) {
	var id string
	if v.shared.Load() {
		if id, err = v.fix(ctx); err != nil {
			return nil, err
		}
	}
	if c, err = v.pool.lend(ctx, r); err == nil && id != "" {
		c.control([]string{beginCommands[txn.RepeatableRead], "SET TRANSACTION SNAPSHOT " + quote.QuoteLiteral(id)})
		r.commits = true
	}
	return c, err
}

// takeBack implements lender.
func (v *view) takeBack(c *conn, r *result) { v.pool.takeBack(c, r) }

// Release implements fdw.Resource.
func (v *view) Release() {
	if v.holder != nil {
		v.holder.rollBack("ROLLBACK")
		v.pool.unpin(v.holder)
	}
}
