package snapshots

import (
	"slices"
	"sync"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// A routine that is not volatile sees what its caller sees. So at READ COMMITTED a statement lends its snapshots to those that it
// calls, and keeps those that they take until it ends. A server that joins late, after a commit which the earlier snapshots
// miss, is a serialization failure. To make that rare, the engine remembers which servers each routine has needed late,
// and later statements take those snapshots with their first.

// LateServers has the servers that routines have read after something else had been read.
type LateServers struct {
	mu     sync.RWMutex
	byCall map[stableCall][]types.OID
}

// stableCall tells a routine that is called on its own, and often needs one server, from one that is called beside scans.
type stableCall struct {
	routine     types.OID
	besideScans bool
}

func readsAnything(f *fdw.Footprint) bool { return f.Scans > 0 || f.Local }

// of returns the servers for a plan's routines, and whether it has met them all before.
func (l *LateServers) of(f *fdw.Footprint) (servers []types.OID, known bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	known = true
	for _, routine := range f.StableCalls {
		some, met := l.byCall[stableCall{routine, readsAnything(f)}]
		servers, known = union(servers, some), known && met
	}
	return servers, known
}

func (l *LateServers) add(f *fdw.Footprint, servers []types.OID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byCall == nil {
		l.byCall = map[stableCall][]types.OID{}
	}
	for _, routine := range f.StableCalls {
		call := stableCall{routine, readsAnything(f)}
		l.byCall[call] = union(l.byCall[call], servers)
	}
}

func union(some, more []types.OID) []types.OID {
	for _, oid := range more {
		if !slices.Contains(some, oid) {
			some = append(some, oid)
		}
	}
	return some
}

// serversToLend returns those whose snapshots a statement takes for its routines as it starts.
// A routine that is new is expected to read the statement's own.
func (co *Coordinator) serversToLend(f *fdw.Footprint) []types.OID {
	if f.StableCalls == nil || !readsAnything(f) || f.Writes || co.session.Isolation() != txn.ReadCommitted {
		return nil
	}
	servers, known := co.late.of(f)
	if !known {
		co.late.add(f, nil)
		servers = union(servers, f.Servers)
	}
	return servers
}

// loan is what a statement shares with its routines. It is one of the statement's resources.
type loan struct {
	lender   *fdw.Statement
	snapshot *txn.Snapshot
	// read is set once anything has been read, which ties down the local snapshot.
	read bool
	// cut is nil until a routine needs a server.
	cut *txn.Cut
}

// Release implements fdw.Resource.
func (l *loan) Release() {
	if l.cut != nil {
		l.cut.Release()
	}
}

func loanOf(caller routines.RunningPlan) *loan {
	lender := caller.Tree.Run.Remote
	if lender.Lender != nil {
		lender = lender.Lender
	}
	for _, resource := range lender.Resources {
		if l, ok := resource.(*loan); ok {
			return l
		}
	}
	l := &loan{lender: lender, snapshot: caller.Snapshot, read: readsAnything(&lender.Footprint)}
	if lender.Lends {
		l.cut = lender.Cut
	}
	lender.Resources = append(lender.Resources, l)
	return l
}

// borrowSnapshots begins the command of a stable routine's statement at READ COMMITTED.
func (co *Coordinator) borrowSnapshots(x *plancache.Execution) error {
	l, remote := loanOf(co.calls.Calling), x.Run.Remote
	remote.Lender, remote.Command, remote.SharesConnections = l.lender, l.snapshot.Command(), len(co.session.Txn().Remotes()) > 0
	if remote.Scans > 0 || remote.Local && !l.read {
		if err := co.extendLoan(l, x); err != nil {
			return err
		}
	}
	x.Run.Snapshot, remote.Cut = l.snapshot.Shared(), l.cut
	return nil
}

// extendLoan takes the snapshots that a routine's statement needs and the loan lacks.
func (co *Coordinator) extendLoan(l *loan, x *plancache.Execution) error {
	late, _ := co.late.of(&l.lender.Footprint)
	needed := late
	if l.read { // other calls may reach other partitions
		if needed = union(needed, serversLocked(x.Plan)); len(needed) > len(late) {
			co.late.add(&l.lender.Footprint, needed)
		}
		if l.cut == nil {
			l.cut = co.session.Txn().CutSince(l.lender.Began, placesOf(l.lender.Servers))
		}
	} else if x.Run.Remote.Scans > 0 {
		for _, read := range x.ForeignScans(x.Plan.Root) {
			needed = union(needed, []types.OID{read.Node.Server.OID})
		}
	}
	work := loanRequest{request: request{Coordinator: co}, loan: l, renews: !l.read}
	l.read = true
	if needed = slices.DeleteFunc(needed, func(server types.OID) bool { return l.cut.Has(txn.Place(server)) }); len(needed) == 0 {
		return nil
	}
	work.remote = co.session.NewRemote(x.Plan.Relations)
	work.remote.Lender, work.remote.Lends, work.remote.Command = l.lender, true, l.snapshot.Command()
	work.include(needed)
	places := placesOf(needed)
	if err := co.session.Txn().Manager().SecondPhases().Await(co.session.Context(), places, txn.AnyChanges); err != nil {
		return err
	}
	if l.cut == nil {
		places = append(places, txn.Here)
	}
	cut, err := co.session.Txn().TakeCut(co.session.Context(), l.cut, places, placesOf(needed), &work)
	if err == nil {
		l.cut, l.lender.Resources = cut, append(l.lender.Resources, work.remote.Resources...)
	}
	return err
}

func placesOf(servers []types.OID) (places []txn.Place) {
	for _, server := range servers {
		places = append(places, txn.Place(server))
	}
	return places
}

// serversLocked lists those of all the foreign tables that a plan names, pruned or not.
func serversLocked(c *plancache.Plan) (servers []types.OID) {
	for _, lock := range c.Locks {
		switch table := catalog.Get[*catalog.Table](c.Relations.Catalog, types.OID(lock.Tag.Major)); {
		case table == nil:
		case table.Kind == catalog.Foreign:
			servers = union(servers, []types.OID{table.Server})
		case table.IsDistributed():
			servers = union(servers, c.Relations.Catalog.Object(table.Distribution.Group).References())
		}
	}
	return servers
}

// loanRequest is the work of adding servers to a loan.
type loanRequest struct {
	request
	loan *loan
	// renews is set if the local snapshot can still be taken anew, beside theirs.
	renews bool
}

// Take implements txn.Snapshots.
func (w *loanRequest) Take(cut *txn.Cut) bool {
	if w.renews {
		w.loan.snapshot.Renew()
	}
	w.remote.Cut = cut
	return w.takeRemote()
}

// Drop implements txn.Snapshots.
func (w *loanRequest) Drop() { w.remote.Abandon() }
