// Package snapshots decides which snapshots a statement needs, here and on foreign servers, and takes them.
// txn/consistent_reads.go explains the protocol that keeps them in agreement.
//   - A statement that reads only local storage takes one snapshot, and waits for nothing.
//   - One that reads several places takes a consistent cut (request.go).
//   - A stable routine sees what its caller sees, on servers too (loan.go).
//   - A write that cannot take its snapshots at its start is watched, so that it can be run again (watch.go).
//   - An exported snapshot covers the servers that its transaction has reached, and its importers read no others (export.go).
package snapshots

import (
	"context"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection whose statements need snapshots.
type Session interface {
	Context() context.Context
	Txn() *txn.Txn
	Isolation() txn.Isolation
	Wrapper(name string) fdw.Wrapper
	// NewSnapshot begins a command on local storage, and NewRemote a statement on foreign servers.
	NewSnapshot() *txn.Snapshot
	NewRemote(*binder.Relations) *fdw.Statement
	// ServersToFix lists those whose snapshots a statement above READ COMMITTED is to take, whether or not it reads them.
	ServersToFix(*fdw.Footprint) []types.OID
	// Stop ends the running statement. Any goroutine may call it.
	Stop(reason error)
}

// Coordinator takes the snapshots of one session's statements.
type Coordinator struct {
	session Session
	calls   *routines.Stack
	late    *LateServers
}

// NewCoordinator returns that of a session. All sessions share late.
func NewCoordinator(session Session, calls *routines.Stack, late *LateServers) Coordinator {
	return Coordinator{session: session, calls: calls, late: late}
}

// Begin gives a run its snapshots. If it borrows, they are those of the statement that has called its routine.
func (co *Coordinator) Begin(x *plancache.Execution, borrows bool) error {
	footprint := &x.Plan.Footprint
	x.Run.Remote = co.session.NewRemote(x.Plan.Relations)
	x.Run.Remote.Footprint = *footprint
	lent := co.serversToLend(footprint)
	if co.session.Isolation() != txn.ReadCommitted {
		lent = co.session.ServersToFix(footprint)
	}
	switch {
	case footprint.Scans > 0 && co.session.Txn().Imported() && readsBeyondImport(co.session.Txn(), x):
		return errImportedForeign
	case borrows:
		return co.borrowSnapshots(x)
	case footprint.Scans > 0 || lent != nil:
		return co.takeSnapshots(x, lent)
	}
	x.Run.Snapshot = co.session.NewSnapshot()
	x.Run.Remote.Command = x.Run.Snapshot.Command()
	return nil
}
