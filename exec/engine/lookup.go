package engine

import (
	"errors"
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// A statement that gives a global key is planned for the one shard that has the key. That is looked up before the statement
// has its snapshots, and so again once it has. If the key has changed hands meanwhile, it starts over and asks every shard.

var errKeysRebuilt = errors.New("the global keys are newer than the snapshot")

// LookUp implements plancache.Session.
func (s *Session) LookUp(lookup *plan.KeyLookup, params []vector.Value) (vector.Value, error) {
	var snapshot *txn.Snapshot
	if s.tx.queried {
		snapshot = s.NewSnapshot()
	} else { // the transaction's own must come with those of the servers
		snapshot = s.tx.LatestSnapshot()
	}
	defer snapshot.Release()
	return s.lookUpUnder(snapshot, lookup, params)
}

func (s *Session) lookUpUnder(snapshot *txn.Snapshot, lookup *plan.KeyLookup, params []vector.Value) (vector.Value, error) {
	if !s.engine.rebuilding.Sees(snapshot, lookup.Table.OID) {
		return vector.Null, errKeysRebuilt
	}
	values, err := eval.Env{Session: s, Params: &params}.Over(nil).CompileList(lookup.Values).Values(nil)
	if err != nil {
		return vector.Null, err
	}
	return stored.LookUp(s.engine.store, &s.engine.indexing, lookup, values, snapshot)
}

// confirmsLookups reports whether the keys are where the plan of a run that has its snapshots takes them to be.
func (s *Session) confirmsLookups(x *plancache.Execution) bool {
	return !slices.ContainsFunc(x.Plan.Assumptions, func(a plan.Assumption) bool {
		if a.Lookup == nil {
			return false
		}
		s.tracking.counters.Note(a.Lookup.Index.OID, counters.Scans, counters.LastScan)
		value, err := s.lookUpUnder(x.Run.Snapshot, a.Lookup, x.Run.Params)
		return err != nil || !slices.Equal(a.Reached, a.Reach(func(int) (vector.Value, bool) { return value, true }))
	})
}
