package snapshots

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// request is the work of taking a statement's snapshots, here and on the servers that it reads.
type request struct {
	*Coordinator
	x       *plancache.Execution
	remote  *fdw.Statement
	servers []serverReads
	// lateLocks has the scans that lock rows, and take their snapshots only as they run.
	lateLocks []fdw.Read
}

type serverReads struct {
	*catalog.Server
	reads []fdw.Read
}

// takeSnapshots begins the command of a statement that has foreign scans, or that lends some servers' snapshots to its routines.
func (co *Coordinator) takeSnapshots(x *plancache.Execution, lent []types.OID) error {
	tx := co.session.Txn()
	tx.Isolation = co.session.Isolation()
	remote, perTransaction := x.Run.Remote, tx.Isolation != txn.ReadCommitted
	remote.SharesConnections = remote.Locks || perTransaction || len(tx.Remotes()) > 0
	if phases := tx.Manager().SecondPhases(); phases != nil && !perTransaction {
		changes := txn.AnyChanges
		if remote.Reads == 0 && lent == nil { // the locks of a commit's rows make it wait for their other changes
			changes = txn.NewRows | relevantChanges(x.Plan.Root)
		}
		if err := phases.Await(co.session.Context(), append(placesRead(x), placesOf(lent)...), changes); err != nil {
			return err
		}
	}
	if remote.Locks && !perTransaction {
		remote.Moves = tx.WatchMoves()
	}
	remote.Lends = lent != nil && !perTransaction
	work := request{Coordinator: co, x: x, remote: remote}
	if remote.Writes && !perTransaction {
		co.watchWrite(x)
	} else if perTransaction || remote.Scans > 1 || remote.Local || remote.Revisited != nil || remote.Lends {
		work.survey()
		work.include(lent)
	}
	var places, repeated []txn.Place
	for _, server := range work.servers {
		places = append(places, txn.Place(server.OID))
		if !perTransaction && (remote.Lends || len(server.reads) > 1 || server.reads[0].Late) {
			repeated = append(repeated, txn.Place(server.OID))
		}
	}
	if (remote.Local || remote.Lends) && !perTransaction {
		places = append(places, txn.Here)
	}
	if len(work.servers) == 0 || len(places) == 1 && repeated == nil && !perTransaction { // one snapshot cannot be torn
		work.takeLocal()
		return nil
	}
	shared := work // so that other statements need not allocate it
	_, err := tx.TakeCut(co.session.Context(), tx.Cut(), places, repeated, &shared)
	if err != nil && x.Watch != nil {
		x.Watch.End()
	}
	return err
}

// survey finds the scans whose snapshots are yet to be taken. At READ COMMITTED, one that locks rows is after
// their newest versions, but must not find them in only part of a commit. It may wait for one, so it holds commits back only in a rerun.
func (w *request) survey() {
	tx := w.session.Txn()
	reads := w.x.ForeignScans(w.x.Plan.Root)
	alone := len(reads) == 1 && !w.remote.Local && w.remote.Revisited == nil && !w.remote.Lends
	for _, read := range reads {
		locks := tx.Isolation == txn.ReadCommitted && read.Node.Remote.Locks()
		if locks && read.Late && !alone {
			w.lateLocks = append(w.lateLocks, read)
		}
		if locks && (alone || read.Late && !w.x.Plan.IsRerun) || tx.Cut().Has(txn.Place(read.Node.Server.OID)) {
			continue
		}
		server := w.entryFor(read.Node.Server)
		server.reads = append(server.reads, read)
	}
}

func (w *request) entryFor(server *catalog.Server) *serverReads {
	i := slices.IndexFunc(w.servers, func(s serverReads) bool { return s.OID == server.OID })
	if i < 0 {
		i = len(w.servers)
		w.servers = append(w.servers, serverReads{Server: server})
	}
	return &w.servers[i]
}

// include adds servers that may have no scans, if they still exist.
func (w *request) include(servers []types.OID) {
	for _, oid := range servers {
		if server := catalog.Get[*catalog.Server](w.remote.Catalog, oid); server != nil {
			w.entryFor(server)
		}
	}
}

func (w *request) takeLocal() {
	if w.lateLocks != nil {
		w.watchLateLocks(w.x, w.lateLocks)
	}
	run := &w.x.Run
	run.Snapshot = w.session.NewSnapshot()
	if caller := w.calls.StableCaller(); caller != nil {
		run.Snapshot.Rewind(caller.Command())
	} else if run.Remote.Command != 0 { // what an earlier try began on a server must not pass for an earlier command's
		run.Snapshot.Rewind(run.Remote.Command)
	}
	run.Remote.Command = run.Snapshot.Command()
}

// Take implements txn.Snapshots.
func (w *request) Take(cut *txn.Cut) bool {
	w.takeLocal()
	w.x.Run.Remote.Cut = cut
	return w.takeRemote()
}

func (w *request) takeRemote() bool {
	if len(w.servers) == 0 {
		return false
	}
	work := make([]func() bool, len(w.servers))
	for i, server := range w.servers {
		work[i] = w.session.Wrapper(server.Wrapper).FixSnapshot(w.session.Context(), w.remote, server.Server, server.reads)
	}
	var deferred atomic.Bool
	run := func(fix func() bool) {
		err := pgerr.Contain(func() error {
			if fix() {
				deferred.Store(true)
			}
			return nil
		})
		if err != nil {
			w.session.Stop(err)
		}
	}
	var others sync.WaitGroup
	for _, fix := range work[1:] {
		others.Go(func() { run(fix) })
	}
	run(work[0])
	others.Wait()
	w.remote.Taken, w.remote.Deferred = true, deferred.Load()
	return deferred.Load()
}

// Drop implements txn.Snapshots.
func (w *request) Drop() {
	w.x.Run.Remote.Abandon()
	w.x.Run.Snapshot.Release()
}

// TakeNow has a cursor see its one server as it is now, however much later it reads it.
func (co *Coordinator) TakeNow(x *plancache.Execution) {
	if x.Run.Remote.Cut != nil || x.Run.Remote.Scans == 0 {
		return
	}
	work := request{Coordinator: co, x: x, remote: x.Run.Remote}
	work.survey()
	if len(work.servers) > 0 {
		for _, server := range work.servers {
			for i := range server.reads {
				server.reads[i].Eager = false
			}
		}
		work.takeRemote()
	}
}
