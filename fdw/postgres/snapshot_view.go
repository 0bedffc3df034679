package postgres

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// view is one statement's snapshot of a server, for the scans that borrow connections. Once there is more than
// one, a connection exports a snapshot and holds it until the statement ends, and each scan imports it.
// A scan that can have no connection of its own runs on that one, as all do behind a pooler.
// If the pool has no connection to spare or the server cannot export, each scan takes its own.
type view struct {
	pool      *pool
	statement *fdw.Statement
	client    client
	// started has the scans that were started before they were opened.
	started map[*plan.ForeignScan]rowStream
	// quota is nil unless the statement may use only some of the pool's connections.
	quota *borrowing
	// shared is set once it is known that several scans will read through it.
	shared atomic.Bool
	opened bool

	// turn has an element while someone is using the fields below it.
	turn  chan struct{}
	fixed bool
	// holder is not among the transaction's remotes. It and id, which is empty if it has not exported, do not change once fixed.
	holder *session
	id     string
	// failure is what every scan fails with.
	failure error
	// asked is when holder was sent the last request that it answered.
	asked time.Time
}

func findView(statement *fdw.Statement, p *pool) *view {
	for _, resource := range statement.Resources {
		if v, ok := resource.(*view); ok && v.pool.Login == p.Login {
			return v
		}
	}
	return nil
}

// viewOf runs on the goroutine of the client's connection.
func (w *wrapper) viewOf(statement *fdw.Statement, p *pool) *view {
	if lender := statement.Lender; lender != nil {
		if v := findView(lender, p); v != nil && v.statement.Lends {
			return v
		}
	}
	if v := findView(statement, p); v != nil {
		return v
	}
	v := &view{pool: p, statement: statement, client: clientOf(statement.Txn), turn: make(chan struct{}, 1)}
	if limit := statement.Settings.MaxForeignConnectionsPerServer; limit > 0 {
		v.quota = &borrowing{slots: make(chan struct{}, limit)}
	}
	v.shared.Store(slices.Contains(statement.Revisited, p.Server))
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

func (v *view) takeTurn(ctx context.Context) error {
	select {
	case v.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (v *view) endTurn() { <-v.turn }

// fix takes the snapshot, for a statement that reads some tables. It reports whether there is one.
func (v *view) fix(ctx context.Context, tables []sqlgen.Table) (held bool, err error) {
	if err := v.takeTurn(ctx); err != nil {
		return false, err
	}
	defer v.endTurn()
	for retried := false; !v.fixed && !v.pool.cannotExport.Load(); retried = true {
		if err := v.client.manager.CatchUp(ctx, v.pool.place()); err != nil {
			return false, err
		}
		c, err := v.pool.pinSpare(ctx, v.client)
		if err != nil {
			return false, err
		}
		if v.fixed = c == nil; v.fixed {
			break
		}
		c.awaitRewrites(tables, v.client)
		for _, command := range c.begin(txn.RepeatableRead) {
			c.command(command)
		}
		v.asked = time.Now()
		lines, err := c.column(ctx, choose(c.pooled(), "SELECT ''", "SELECT pg_export_snapshot()"))
		if err == nil && len(lines) > 0 {
			v.fixed, v.id = true, lines[len(lines)-1]
			v.holder = &session{pool: v.pool, txn: v.statement.Txn, conn: c, turn: make(chan struct{}, 1)}
			v.failure = v.statement.Cut.Took(v.pool.place())
			break
		}
		v.pool.noteRefusal(err)
		again := c.diedIdle() && !retried
		if v.fixed = c.lost == nil && !c.busy; v.fixed && endedWait(err) { // any other answer is a refusal
			v.failure = err
		}
		v.pool.unpin(c)
		if !v.fixed && !again {
			return false, err
		}
	}
	return v.holder != nil, v.failure
}

// endedWait reports whether an error is one with which a server ends a wait for a lock.
func endedWait(err error) bool {
	return pgerr.Is(err, pgerr.LockNotAvailable) || pgerr.Is(err, pgerr.DeadlockDetected) || pgerr.Is(err, pgerr.QueryCanceled)
}

// noteRefusal takes the error of a query that only a server which can share snapshots would understand.
func (p *pool) noteRefusal(err error) {
	if pgerr.Is(err, pgerr.UndefinedFunction) || pgerr.Is(err, pgerr.FeatureNotSupported) {
		p.cannotExport.Store(true)
	}
}

// lend implements lender.
func (v *view) lend(ctx context.Context, r *result) (c *conn, err error) {
	r.inherits, r.commits, r.onHolder = false, false, false
	if v.shared.Load() {
		if r.inherits, err = v.fix(ctx, r.query.tables); err != nil {
			return nil, err
		}
	}
	if !r.inherits || v.id != "" {
		c, err = v.lendOwn(ctx, r)
		if _, full := errors.AsType[connect.FullError](err); !full || !r.inherits {
			return c, err
		}
	}
	r.onHolder = true
	return v.holder.lend(ctx, r)
}

// lendOwn gives a scan a connection of its own, with the snapshot if it inherits that.
func (v *view) lendOwn(ctx context.Context, r *result) (c *conn, err error) {
	if v.quota != nil {
		if err := v.quota.takeSlot(ctx); err != nil {
			return nil, err
		}
		v.quota.add(r)
	}
	if r.inherits {
		c, err = v.pool.borrow(ctx, r, false)
	} else {
		c, err = v.pool.lend(ctx, r)
	}
	if err != nil {
		v.leaveQuota(r)
		return nil, err
	} else if !r.inherits {
		return c, nil
	}
	if err := v.confirmHeld(ctx, c); err != nil {
		v.takeBack(c, r)
		return nil, err
	}
	c.control(slices.Concat(c.begin(txn.RepeatableRead), []string{"SET TRANSACTION SNAPSHOT " + quote.QuoteLiteral(v.id)}, r.client.limitLocks()))
	r.commits = true
	return c, nil
}

// confirmHeld makes sure that the server has not restarted between the export and the opening of importer.
// It would then hand out the same ids again, and importer could be given another statement's snapshot.
func (v *view) confirmHeld(ctx context.Context, importer *conn) error {
	if err := v.takeTurn(ctx); err != nil {
		return err
	}
	defer v.endTurn()
	if importer.opened.Before(v.asked) {
		return nil
	}
	asked := time.Now()
	if err := v.holder.takeTurn(ctx, nil); err != nil {
		return err
	}
	defer v.holder.endTurn()
	err := v.holder.awaitWrite(ctx) // a scan that was ended may have left its question
	if err == nil {
		err = v.holder.conn.roundTrip(ctx)
	}
	if err == nil {
		v.asked = asked
	}
	return err
}

// importFailed reports whether an error of SET TRANSACTION SNAPSHOT means that the holder has gone.
func importFailed(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedObject) ||
		pgerr.Is(err, pgerr.InvalidParameterValue) || pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState)
}

// takeBack implements lender.
func (v *view) takeBack(c *conn, r *result) {
	if r.onHolder {
		v.holder.takeBack(c, r)
		return
	}
	v.pool.takeBack(c, r)
	v.leaveQuota(r)
}

func (v *view) leaveQuota(r *result) {
	if v.quota != nil {
		v.quota.remove(r)
		<-v.quota.slots
	}
}

// Release implements fdw.Resource.
func (v *view) Release() {
	for _, rows := range v.started {
		rows.close()
	}
	if v.holder != nil {
		v.holder.rollBack()
	}
}
