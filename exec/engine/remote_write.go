package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// A write that is sent whole takes its snapshot as it runs, and partitions run in turn. So at READ COMMITTED it could
// find only some of the rows of a commit that came meanwhile. It is then undone, and run again with scans that lock,
// whose snapshots can all be taken at the start.

// watchWrite comes before the snapshots of a statement that sends a write whole.
func (s *Session) watchWrite(x *execution) {
	if x.plan.source == nil || x.plan.footprint.Scans == 1 && !x.plan.footprint.Local {
		return
	}
	var places []txn.Place
	for _, read := range x.ForeignScans(x.plan.Root) {
		places = append(places, txn.Place(read.Node.Server.OID))
	}
	if x.plan.footprint.Local {
		places = append(places, txn.Here)
	}
	if len(places) > 1 {
		x.watch = s.tx.WatchChanges(places, txn.NewRows|changesMinded(x.plan.Root))
	}
}

// changesMinded returns the updates that could add to the rows which a plan finds.
func changesMinded(root plan.Node) (changes txn.Changes) {
	plan.Any(root, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.ForeignScan:
			changes |= changesMinded(n.Pushed)
		case *plan.Scan:
			for _, v := range expr.Columns(n.Filter...).Filter(n.Vars) {
				if position := n.Positions[expr.Position(n.Vars, v.ID)]; position >= 0 {
					changes |= txn.ChangesTo(n.Relation.Columns[position].Name)
				}
			}
		case *plan.Modify, *plan.Project, *plan.Append, *plan.LockRows:
		default:
			changes = txn.AnyChanges
		}
		return false
	})
	return changes
}

// drainWatched is drain for a statement that has a watch. It keeps the rows back until it knows that they stand.
func (s *Session) drainWatched(x *execution, consume func(*vector.Batch) error) (int64, error) {
	position, events := s.tx.Savepoint(), s.tx.events.immediate
	defer s.tx.Release(position)
	rows := &portal{session: s}
	defer rows.close()
	count, err := s.drain(x, rows.store)
	if err == nil && x.watch.End() {
		params := x.Run.Params
		x.end()
		s.tx.RollbackTo(position)
		s.tx.events.forget(s.tx.events.immediate[len(events):])
		s.tx.events.immediate = events
		c, err := s.planUnpushed(x.plan.source, params)
		if err != nil {
			return 0, err
		}
		again, err := s.start(c, params, exec.Build(c.Statement, s.newRun(c.relations), false))
		if err != nil {
			return 0, err
		}
		*x = again
		return s.drain(x, consume)
	}
	if err == nil {
		_, err = rows.forward(all, consume)
	}
	return count, err
}

// planUnpushed plans one run of a statement, with no write sent whole.
func (s *Session) planUnpushed(st *statement, params []vector.Value) (*compiled, error) {
	once, usual, values := *st, s.values, *s.values
	once.generic, once.variants, once.custom = nil, planVariants{}, true
	values.DisabledRules = append(slices.Clip(values.DisabledRules), string(optimizer.PushRemoteWrite))
	s.values = &values
	defer func() { s.values = usual }()
	return s.planFor(&once, params)
}
