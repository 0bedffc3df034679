package postgres

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/txn"
)

// unnamedPortal asks for a result to be bound now, and run later.
const unnamedPortal = "unnamed as yet"

// FixSnapshot implements fdw.Wrapper. A lone scan is simply started, which costs no round trip. Several share an
// exported snapshot or, on a pinned connection, are each bound to a portal, as are those that lock rows.
// Higher levels begin the remote transaction.
func (w *wrapper) FixSnapshot(ctx context.Context, statement *fdw.Statement, server *catalog.Server, reads []fdw.Read) func() bool {
	p, err := w.findPool(statement, server)
	if err != nil {
		return func() bool { return false }
	}
	if statement.Txn.Isolation != txn.ReadCommitted {
		s := w.joinSession(statement, p)
		statement.Resources = append(statement.Resources, newSnapshot{s})
		return func() bool {
			s.reach(ctx)
			return false
		}
	}
	s := findSession(statement.Txn, p.Login)
	pinned, v := s != nil && s.serves(statement), w.viewOf(statement, p)
	if statement.Settings.DeferForeignSnapshots && !pinned && !statement.Lends && !statement.Locks {
		return func() bool { return true }
	}
	plain := slices.DeleteFunc(slices.Clone(reads), func(read fdw.Read) bool { return read.Node.Remote.Locks() })
	lone := !statement.Lends && len(plain) == 1 && plain[0].Eager && !plain[0].Late && (!pinned || len(reads) == 1)
	v.shared.Store(!lone)
	v.started = map[*plan.ForeignScan]rowStream{}
	var ready, locking []rowStream
	for _, read := range reads {
		if read.Late {
			continue
		}
		var args parameters
		args.set(read.Args, read.Node)
		rows, _, err := w.open(ctx, statement, p, read.Node.Remote.(*query), args.values)
		if err != nil { // opening it will fail too
			continue
		}
		v.started[read.Node] = rows
		r, ok := rows.(*result)
		if ok && r.query.Locks() {
			r.portal = unnamedPortal
			r.cut = statement.Cut
			locking = append(locking, r)
			r.dormant.Store(true)
			continue
		} else if ok && pinned && !lone {
			r.portal = unnamedPortal
		}
		ready = append(ready, rows)
	}
	return func() bool {
		for _, rows := range locking {
			rows.begin()
		}
		if !pinned && !lone && (len(plain) > 0 || statement.Lends) {
			// A server that fails now may be pruned away. If not, its scan tries again.
			var tables []sqlgen.Table
			for _, read := range plain {
				tables = append(tables, read.Node.Remote.(*query).tables...)
			}
			if held, err := v.fix(ctx, tables); held || err != nil {
				return slices.ContainsFunc(reads, func(read fdw.Read) bool { return read.Late && read.Node.Remote.Locks() })
			}
		}
		for _, rows := range ready {
			rows.begin()
		}
		return statement.Lends || slices.ContainsFunc(reads, func(read fdw.Read) bool { return read.Late })
	}
}

// takeStarted returns the run of a scan that FixSnapshot has made, if there is one, and its session.
func takeStarted(statement *fdw.Statement, node *plan.ForeignScan) (rowStream, *session) {
	for _, resource := range statement.Resources {
		if v, ok := resource.(*view); ok && v.started[node] != nil {
			rows := v.started[node]
			delete(v.started, node)
			if r, ok := rows.(*result); ok {
				r.dormant.Store(false)
				s, _ := r.lender.(*session)
				return rows, s
			}
			return rows, nil
		}
	}
	return nil, nil
}

// reach begins the remote transaction. If that fails, its first use tries again.
func (s *session) reach(ctx context.Context) {
	if s.takeTurn(ctx, nil) == nil {
		defer s.endTurn()
		if s.conn == nil {
			_ = s.begin(ctx)
		}
	}
}

// newSnapshot is a session whose snapshot was taken for a statement.
type newSnapshot struct{ *session }

// Release implements fdw.Resource. The snapshot lasts as long as the transaction.
func (newSnapshot) Release() {}

// Abandon implements fdw.Tentative.
func (n newSnapshot) Abandon() {
	n.seize()
	defer n.endTurn()
	n.rollBack()
}
