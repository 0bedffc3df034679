package engine

import (
	"slices"
	"sync"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// A routine that is not volatile sees what its caller sees. So at READ COMMITTED a statement lends its snapshots to those that it
// calls, and keeps those that they take until it ends. A server that joins late, after a commit which the earlier snapshots
// miss, is a serialization failure. To make that rare, the engine remembers which servers each routine has needed late,
// and later statements take those snapshots with their first.

// lateServers has the servers that routines have read after something else had been read.
type lateServers struct {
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
func (l *lateServers) of(f *fdw.Footprint) (servers []types.OID, known bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	known = true
	for _, routine := range f.StableCalls {
		some, met := l.byCall[stableCall{routine, readsAnything(f)}]
		servers, known = union(servers, some), known && met
	}
	return servers, known
}

func (l *lateServers) add(f *fdw.Footprint, servers []types.OID) {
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
func (s *Session) serversToLend(f *fdw.Footprint) []types.OID {
	if f.StableCalls == nil || !readsAnything(f) || f.Writes || isolationLevels[s.values.Isolation] != txn.ReadCommitted {
		return nil
	}
	servers, known := s.engine.lateServers.of(f)
	if !known {
		s.engine.lateServers.add(f, nil)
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

func loanOf(caller runningPlan) *loan {
	lender := caller.tree.Run.Remote
	if lender.Lender != nil {
		lender = lender.Lender
	}
	for _, resource := range lender.Resources {
		if l, ok := resource.(*loan); ok {
			return l
		}
	}
	l := &loan{lender: lender, snapshot: caller.snapshot, read: readsAnything(&lender.Footprint)}
	if lender.Lends {
		l.cut = lender.Cut
	}
	lender.Resources = append(lender.Resources, l)
	return l
}

// borrowSnapshots begins the command of a stable routine's statement at READ COMMITTED.
func (s *Session) borrowSnapshots(x *execution) error {
	l, remote := loanOf(s.routines.calling), x.Run.Remote
	remote.Lender, remote.Command, remote.SharesConnections = l.lender, l.snapshot.Command(), len(s.tx.Remotes()) > 0
	if remote.Scans > 0 || remote.Local && !l.read {
		if err := s.extendLoan(l, x); err != nil {
			return err
		}
	}
	x.Run.Snapshot, remote.Cut = l.snapshot.Shared(), l.cut
	return nil
}

// extendLoan takes the snapshots that a routine's statement needs and the loan lacks.
func (s *Session) extendLoan(l *loan, x *execution) error {
	late, _ := s.engine.lateServers.of(&l.lender.Footprint)
	needed := late
	if l.read { // other calls may reach other partitions
		if needed = union(needed, serversLocked(x.plan)); len(needed) > len(late) {
			s.engine.lateServers.add(&l.lender.Footprint, needed)
		}
		if l.cut == nil {
			l.cut = s.tx.CutSince(l.lender.Began, placesOf(l.lender.Servers))
		}
	} else if x.Run.Remote.Scans > 0 {
		for _, read := range x.ForeignScans(x.plan.Root) {
			needed = union(needed, []types.OID{read.Node.Server.OID})
		}
	}
	work := lentSnapshots{snapshots: snapshots{session: s}, loan: l, renews: !l.read}
	l.read = true
	if needed = slices.DeleteFunc(needed, func(server types.OID) bool { return l.cut.Has(txn.Place(server)) }); len(needed) == 0 {
		return nil
	}
	work.remote = s.remote(x.plan.relations)
	work.remote.Lender, work.remote.Lends, work.remote.Command = l.lender, true, l.snapshot.Command()
	work.include(needed)
	places := placesOf(needed)
	if err := s.engine.txns.SecondPhases().Await(s.ctx, places, txn.AnyChanges); err != nil {
		return err
	}
	if l.cut == nil {
		places = append(places, txn.Here)
	}
	cut, err := s.tx.TakeCut(s.ctx, l.cut, places, placesOf(needed), &work)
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
func serversLocked(c *compiled) (servers []types.OID) {
	for _, lock := range c.locks {
		if table := catalog.Get[*catalog.Table](c.relations.Catalog, types.OID(lock.Tag.Major)); table != nil && table.Kind == catalog.Foreign {
			servers = union(servers, []types.OID{table.Server})
		}
	}
	return servers
}

// lentSnapshots is the work of adding servers to a loan.
type lentSnapshots struct {
	snapshots
	loan *loan
	// renews is set if the local snapshot can still be taken anew, beside theirs.
	renews bool
}

// Take implements txn.Snapshots.
func (w *lentSnapshots) Take(cut *txn.Cut) bool {
	if w.renews {
		w.loan.snapshot.Renew()
	}
	w.remote.Cut = cut
	return w.takeRemote()
}

// Drop implements txn.Snapshots.
func (w *lentSnapshots) Drop() { w.remote.Abandon() }
