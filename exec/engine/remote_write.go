package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// A write that is sent whole takes its snapshot as it runs, and partitions run in turn. So at READ COMMITTED it could
// find only some of the rows of a commit that came meanwhile. It is then undone, and run again with scans that lock,
// whose snapshots can be taken at the start.
// That is not so of one that waits for a value, as from a subquery. It is watched too, and its rerun holds commits back.
// A statement that cannot be run again, or that meets a commit even then, fails.

var errMetCommit = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent commit on a foreign server").
	WithDetail("The statement may have found only some of the rows that it added or changed.").
	WithHint("The transaction might succeed if retried.")

// watchWrite comes before the snapshots of a statement that sends a write whole.
func (s *Session) watchWrite(x *execution) {
	if x.plan.footprint.Scans == 1 && !x.plan.footprint.Local {
		return
	}
	if places := x.placesRead(); len(places) > 1 {
		x.watch = s.tx.WatchChanges(places, txn.NewRows|changesMinded(x.plan.Root))
	}
}

// watchLateLocks comes before each attempt at the snapshots of a statement with some scans that lock rows and wait for values.
func (s *Session) watchLateLocks(x *execution, late []fdw.Read) {
	if x.watch != nil {
		x.watch.End()
	}
	places, choice := x.placesRead(), rowChoice{late: late}
	if len(places) == 1 { // it is repeated
		places = append(places, places[0])
	}
	choice.visit(x.plan.Root, false)
	x.watch = s.tx.WatchChanges(places, txn.NewRows|choice.changes)
}

// placesRead lists a place once for each of its scans, and local storage at most once.
func (x *execution) placesRead() (places []txn.Place) {
	for _, read := range x.ForeignScans(x.plan.Root) {
		places = append(places, txn.Place(read.Node.Server.OID))
	}
	if x.plan.footprint.Local {
		places = append(places, txn.Here)
	}
	return places
}

// rowChoice finds the columns of some scans that decide which rows a plan uses. Of the others, the newest values are wanted anyway.
type rowChoice struct {
	late     []fdw.Read
	deciding []expr.ColumnID
	changes  txn.Changes
}

func (c *rowChoice) add(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if e.Op == expr.Column || e.Op == expr.Outer {
				c.deciding = append(c.deciding, e.ID)
			}
		})
	}
}

func (c *rowChoice) decides(v expr.Var) bool { return slices.Contains(c.deciding, v.ID) }

// visit takes a node after those above it. inLate is set within what is sent for one of the scans.
func (c *rowChoice) visit(node plan.Node, inLate bool) {
	switch n := node.(type) {
	case *plan.Modify, *plan.LockRows:
	case *plan.Project:
		for i, v := range n.Vars {
			if c.decides(v) {
				c.add(n.Exprs[i])
			}
		}
	case *plan.With:
		c.add(expr.Exprs(n.Query.Columns())...)
	case *plan.ForeignScan:
		c.visit(n.Pushed, slices.ContainsFunc(c.late, func(read fdw.Read) bool { return read.Node == n }))
	default:
		c.add(plan.Exprs(n)...)
	}
	if all := plan.AsAppend(node); all != nil {
		for i, v := range all.Vars {
			for _, input := range all.Inputs {
				if c.decides(v) {
					c.add(input.Columns()[i].Expr())
				}
			}
		}
	}
	if scan, ok := node.(*plan.Scan); ok && inLate {
		for i, position := range scan.Positions {
			if position >= 0 && c.decides(scan.Vars[i]) {
				c.changes |= txn.ChangesTo(scan.Relation.Columns[position].Name)
			}
		}
	}
	for _, subquery := range plan.Subqueries(node) {
		c.add(expr.Exprs(subquery.Input.Columns())...)
		c.visit(subquery.Input, inLate)
	}
	for _, input := range plan.Inputs(node) {
		c.visit(input, inLate)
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
		if x.plan.source == nil || x.plan.isRerun {
			return 0, errMetCommit
		}
		params := x.Run.Params
		x.end()
		s.tx.RollbackTo(position)
		s.tx.events.forget(s.tx.events.immediate[len(events):])
		s.tx.events.immediate = events
		c, err := s.planUnpushed(x.plan.source, params)
		if err != nil {
			return 0, err
		}
		c.isRerun = true
		again, err := s.start(c, params, exec.Build(c.Statement, s.newRun(c.relations), s, false))
		if err != nil {
			return 0, err
		}
		*x = again
		if x.watch != nil {
			return s.drainWatched(x, consume)
		}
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
	values.DisabledRules = append(slices.Clip(values.DisabledRules), string(pass.PushRemoteWrite))
	s.values = &values
	defer func() { s.values = usual }()
	return s.planFor(&once, params)
}
