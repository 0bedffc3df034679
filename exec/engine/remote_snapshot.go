package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// snapshots is the work of taking a statement's snapshots, here and on the servers that it reads.
type snapshots struct {
	session *Session
	x       *execution
	servers []serverReads
}

type serverReads struct {
	*catalog.Server
	reads []fdw.Read
}

// takeSnapshots begins the command of a statement that has foreign scans.
func (s *Session) takeSnapshots(x *execution) error {
	s.tx.Isolation = isolationLevels[s.values.Isolation]
	remote, lasting := x.Run.Remote, s.tx.Isolation != txn.ReadCommitted
	remote.SharesConnections = remote.Locks || lasting || len(s.tx.Remotes()) > 0
	if remote.Locks && !lasting {
		remote.Moves = s.tx.WatchMoves()
	}
	work := snapshots{session: s, x: x}
	if remote.Writes && !lasting {
		s.watchWrite(x)
	} else if lasting || remote.Scans > 1 || remote.Local || remote.Reads == 1 && remote.Revisited != nil {
		work.survey()
	}
	var places, several []txn.Place
	for _, server := range work.servers {
		places = append(places, txn.Place(server.OID))
		if !lasting && (len(server.reads) > 1 || server.reads[0].Late) {
			several = append(several, txn.Place(server.OID))
		}
	}
	if remote.Local && !lasting {
		places = append(places, txn.Here)
	}
	if len(work.servers) == 0 || len(places) == 1 && several == nil && !lasting { // one snapshot cannot be torn
		work.takeLocal()
		return nil
	}
	shared := work // so that other statements need not allocate it
	_, err := s.tx.Fix(s.ctx, places, several, &shared)
	return err
}

// survey finds the scans whose snapshots are yet to be taken. At READ COMMITTED, one that locks rows is after
// their newest versions, but must not find them in only part of a commit. It never holds commits back, as it may wait for one.
func (w *snapshots) survey() {
	tx := w.session.tx
	reads := w.x.ForeignScans(w.x.plan.Root)
	alone := len(reads) == 1 && !w.x.plan.footprint.Local
	for _, read := range reads {
		server := read.Node.Server
		if tx.Isolation == txn.ReadCommitted && read.Node.Remote.Locks() && (alone || read.Late) || tx.Cut().Has(txn.Place(server.OID)) {
			continue
		}
		i := slices.IndexFunc(w.servers, func(s serverReads) bool { return s.OID == server.OID })
		if i < 0 {
			i = len(w.servers)
			w.servers = append(w.servers, serverReads{Server: server})
		}
		w.servers[i].reads = append(w.servers[i].reads, read)
	}
}

func (w *snapshots) takeLocal() {
	run := &w.x.Run
	run.Snapshot = w.session.snapshot()
	// A server cannot be read as the caller saw it, and the caller's local snapshot beside a new one there could be torn.
	if caller := w.session.stableCaller(); caller != nil {
		run.Snapshot.Rewind(caller.Command())
	} else if run.Remote.Command != 0 { // what an earlier try began on a server must not pass for an earlier command's
		run.Snapshot.Rewind(run.Remote.Command)
	}
	run.Remote.Command = run.Snapshot.Command()
}

// Take implements txn.Snapshots.
func (w *snapshots) Take(cut *txn.Cut) bool {
	w.takeLocal()
	w.x.Run.Remote.Cut = cut
	return w.takeRemote()
}

func (w *snapshots) takeRemote() bool {
	work := make([]func() bool, len(w.servers))
	for i, server := range w.servers {
		work[i] = w.session.Wrapper(server.Wrapper).FixSnapshot(w.session.ctx, w.x.Run.Remote, server.Server, server.reads)
	}
	var loose atomic.Bool
	run := func(fix func() bool) {
		err := pgerr.Contain(func() error {
			if fix() {
				loose.Store(true)
			}
			return nil
		})
		if err != nil {
			w.session.stop(err)
		}
	}
	var others sync.WaitGroup
	for _, fix := range work[1:] {
		others.Go(func() { run(fix) })
	}
	run(work[0])
	others.Wait()
	return loose.Load()
}

// Drop implements txn.Snapshots.
func (w *snapshots) Drop() {
	w.x.Run.Remote.Abandon()
	w.x.Run.Snapshot.Release()
}

// fixRemoteSnapshots has a cursor see its one server as it is now, however much later it reads it.
func (s *Session) fixRemoteSnapshots(x *execution) {
	if x.Run.Remote.Cut != nil || x.Run.Remote.Scans == 0 {
		return
	}
	work := snapshots{session: s, x: x}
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
