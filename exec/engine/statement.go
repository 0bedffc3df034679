package engine

import (
	"cmp"
	"context"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/exec/engine/internal/stats"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/distribute"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// optimize finishes a plan, and reports whether it suits any parameters.
func (s *Session) optimize(b plancache.Bound, params []vector.Value) (*plancache.Plan, bool, error) {
	if b.Denied != nil {
		return nil, false, b.Denied
	}
	settled, err := s.checkShards(b.Unchecked)
	if err != nil {
		return nil, false, err
	}
	added := &s.engine.extensions
	estimate := added.Estimators[s.values.Estimator].Rows
	b.OneShot = b.OneShot || !settled || estimate != nil // an estimator may have learned by the next run
	c := &plancache.Plan{Bound: b, Generation: s.generation, Serializable: s.values.Isolation == settings.Serializable}
	statistics := s.statistics(b.Relations)
	generic, err := optimizer.Optimize(b.Statement, optimizer.Config{Rules: added.Rules, JoinOrder: added.JoinOrders[s.values.JoinOrder], Trace: b.Trace, Config: pass.Config{
		Catalog: b.Relations.Catalog, Relations: b.Relations, Statistics: statistics, Settings: s.values, Session: s, Params: params,
		Estimate: estimate, HasWrappers: len(added.Wrappers) > 1,
		LookUp: func(lookup *plan.KeyLookup) (vector.Value, error) { return s.LookUp(lookup, params) },
		Pushdown: func(server *catalog.Server) plan.Pushdown {
			return cmp.Or[fdw.Wrapper](s.Wrapper(server.Wrapper), fdw.Inert(server.Wrapper)).Pushdown(s.ctx, s.NewRemote(b.Relations))
		},
	}})
	c.Sizes = statistics.Sizes()
	if err == nil {
		c.Footprint, c.EndsOnShard = fdw.FootprintOf(b.Root), distribute.EndsOnShard(b.Statement)
		// A read needs the key and its row as of one moment. A write waits for the row, and tests it again.
		c.Footprint.Local = c.Footprint.Local || c.Footprint.Reads > 0 && c.LooksUpKeys()
		err = s.holdMovingPartitions(c)
	}
	return c, generic, err
}

func (s *Session) statistics(relations *binder.Relations) *stats.Source {
	return stats.NewSource(&s.engine.statistics, &s.engine.systemRows, s, relations)
}

// newRun returns what operators work with, but for a snapshot.
func (s *Session) newRun(relations *binder.Relations) operator.Run {
	return operator.Run{
		Host: s, Store: s.engine.store, Indexing: &s.engine.indexing, Relations: relations, Settings: s.values, Workers: s.engine.workers,
		NewAllocator:    s.engine.extensions.Allocators[s.values.PageAllocator],
		NewAppendPolicy: s.engine.extensions.AppendPolicies[s.values.AppendPolicy],
		Remote:          s.NewRemote(relations), Counters: s.tracking.counters.NewRun(),
	}
}

// NewRemote begins a statement on foreign servers.
func (s *Session) NewRemote(relations *binder.Relations) *fdw.Statement {
	return &fdw.Statement{Txn: s.tx.Txn, Settings: s.values, Catalog: relations.Catalog, User: s.userName(relations), Began: s.tx.Mark()}
}

// start takes the snapshot for a run of a plan whose tables are locked. The caller opens and ends it.
func (s *Session) start(c *plancache.Plan, params []vector.Value, tree *exec.Tree) (plancache.Execution, error) {
	if s.awaitsSafeSnapshot() {
		return s.startSafely(c, params, tree)
	}
	return s.startBorrowing(c, params, tree, false)
}

// startBorrowing is start for a statement that may borrow the snapshots of the one which has called its routine.
func (s *Session) startBorrowing(c *plancache.Plan, params []vector.Value, tree *exec.Tree, borrows bool) (plancache.Execution, error) {
	if err := s.RefuseIfReadOnly(c.Writes); err != nil {
		return plancache.Execution{}, err
	}
	if home := s.engine.home; home != nil {
		if err := home.Await(s.ctx); err != nil {
			return plancache.Execution{}, err
		}
	}
	if c.ChangesForeign {
		if err := s.portals.ReadCursorsAhead(); err != nil {
			return plancache.Execution{}, err
		}
	}
	if err := s.callStack.RevealCallersWrites(c); err != nil {
		return plancache.Execution{}, err
	}
	if c.ReadsCopies {
		if err := s.SendCopies(); err != nil {
			return plancache.Execution{}, err
		}
	}
	x := plancache.Execution{Plan: c, Tree: tree}
	if tree == nil {
		x = c.Execute(func() *exec.Tree { return exec.Build(c.Statement, s.newRun(c.Relations), s, false) })
	}
	s.tx.usedTemporary = s.tx.usedTemporary || c.Temporary
	x.Run.Params, x.Writes.Cascade = params, nil
	if placed, err := s.beginPlaced(&x, borrows); err != nil {
		return plancache.Execution{}, err
	} else if placed && s.confirmsLookups(&x) {
		if err := s.engine.rebuilding.Check(x.Run.Snapshot, c.Relations.Catalog, c.Locks); err != nil {
			x.End()
			return plancache.Execution{}, err
		}
		return x, nil
	} else if placed {
		x.End()
	}
	if c.Source == nil {
		return plancache.Execution{}, plancache.ErrMetCommit
	}
	c, err := s.planWithout(pass.RouteByGlobalKey, c.Source, params)
	if err != nil {
		return plancache.Execution{}, err
	}
	return s.startBorrowing(c, params, nil, borrows)
}

// noteLast tells a run that the client's message ends with it. If the transaction has nothing else, they may end together.
// Not while a shard is being switched, which may fail the run after its server has answered.
func (s *Session) noteLast(x *plancache.Execution) {
	if tx := s.tx; x.Plan.EndsOnShard && !tx.explicit && !tx.shared && tx.Isolation == txn.ReadCommitted && x.Watch == nil &&
		!s.engine.readers.Switching() {
		x.Run.Remote.Concluding = s.ctx
	}
}

// finish runs a started plan to its end, and then the checks and actions that it has queued. It returns the count for its tag.
func (s *Session) finish(x *plancache.Execution, consume func(*vector.Batch) error) (count int64, err error) {
	outer := s.callStack.Calling
	defer func() {
		x.End()
		s.callStack.Calling = outer
	}()
	if x.Watch != nil {
		count, err = s.drainWatched(x, consume)
	} else {
		count, err = s.drain(x, consume)
	}
	x.End()
	if err == nil {
		s.callStack.Calling = outer
		err = s.fireEvents(false)
	}
	if err == nil && x.Plan.Writes != "" {
		err = s.tx.CheckSerializable()
	} else if err != nil && x.Plan.Modifies { // a routine may catch the error, and read its detail
		err = s.discreet(s.inLocalTerms(err))
	}
	return count, err
}

func (s *Session) drain(x *plancache.Execution, consume func(*vector.Batch) error) (count int64, err error) {
	s.callStack.Calling = routines.RunningPlan{Plan: x.Plan, Snapshot: x.Run.Snapshot, Tree: x.Tree}
	ctx := s.ctx
	if remote := x.Run.Remote; remote.Concluding != nil && remote.Writes {
		ctx = context.WithoutCancel(ctx)
	}
	if err = x.Open(ctx); err == nil {
		err = operator.Drain(x.Tree, func(b *vector.Batch) error {
			count += int64(b.Len())
			return consume(b)
		})
	}
	if x.Plan.Write != nil {
		count = x.Writes.Written
	}
	return count, err
}

// run runs a plan whose tables are locked.
func (s *Session) run(c *plancache.Plan, params []vector.Value, consume func(*vector.Batch) error) (int64, error) {
	x, err := s.start(c, params, nil)
	if err != nil {
		return 0, err
	}
	return s.finish(&x, consume)
}
