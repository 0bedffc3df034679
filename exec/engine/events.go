package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// statementEvents is what follows the statement in hand. A routine that it calls has its own.
type statementEvents struct {
	// A statement that one of the events runs adds to the same list, and leaves it to the outermost, so that a long cascade needs no deep stack.
	events write.EventList
	firing bool
	// tables has the numbers of the transition tables that the events read.
	tables []int64
}

// deferredEvents is what waits for the commit.
type deferredEvents struct {
	events write.EventList
	// timing has what SET CONSTRAINTS has deferred or not, by constraint, and under 0 for all.
	timing map[types.OID]bool
	// replaced has the lists that a rollback of SET CONSTRAINTS would bring back.
	replaced []*write.EventList
}

func (q *deferredEvents) close() {
	q.events.Close()
	q.closeReplaced()
}

func (q *deferredEvents) closeReplaced() {
	for _, list := range q.replaced {
		list.Close()
	}
	q.replaced = nil
}

func (q *deferredEvents) defers(e *write.Event) bool {
	if !e.Deferrable() {
		return false
	}
	for _, oid := range []types.OID{e.Constraint.OID, 0} {
		if deferred, ok := q.timing[oid]; ok {
			return deferred
		}
	}
	return e.Constraint.InitiallyDeferred
}

// Queue implements operator.Host.
func (s *Session) Queue(e write.Event) {
	if e.Constraint.Kind == catalog.ForeignKey && (s.values.Replica() || e.Table.KeysDisabled) {
		return
	}
	s.enqueue(e)
}

func (s *Session) enqueue(e write.Event) {
	if q := &s.tx.deferred; q.defers(&e) {
		q.events.Add(s, s.values, e)
	} else {
		s.statementEvents.events.Add(s, s.values, e)
	}
}

// QueueFailure implements write.WriteHost.
func (s *Session) QueueFailure() error {
	return cmp.Or(s.statementEvents.events.Err(), s.tx.deferred.events.Err())
}

// dropStatementEvents follows the last of a statement's events, or its failure.
func (s *Session) dropStatementEvents() {
	q := &s.statementEvents
	q.events.Close()
	s.transitions.drop(q.tables)
	q.tables, q.firing = nil, false
}

// fireEvents carries out the immediate events, and at a commit the deferred ones too.
func (s *Session) fireEvents(committing bool) error {
	q := &s.statementEvents
	if q.firing {
		return nil
	}
	defer s.dropStatementEvents()
	due := func() *write.EventList {
		if committing && q.events.Empty() {
			return &s.tx.deferred.events
		}
		return &q.events
	}
	if due().Empty() {
		return nil
	}
	run := s.newRun(s.relations())
	run.Snapshot, q.firing = s.NewSnapshot(), true
	defer run.Snapshot.Release()
	enforcer := write.Enforcer{Run: write.NewWrites(&run, s, nil), Query: s.enforce, AsReferrer: s.asReferrer}
	for !due().Empty() {
		if err := s.fireAll(&enforcer, due().Take()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) fireAll(enforcer *write.Enforcer, events write.EventList) error {
	defer events.Close()
	for e := range events.Pending() {
		if err := cmp.Or(context.Cause(s.ctx), enforcer.Fire(s.ctx, e)); err != nil {
			return err
		}
	}
	if err := events.Err(); err != nil {
		return err
	}
	return enforcer.Finish()
}

// asReferrer has a foreign key act as the owner of the referring table,
// whose triggers and defaults must not run with the rights of whoever changed the key.
func (s *Session) asReferrer(key *catalog.Constraint) (restore func()) {
	c := s.relations().Catalog
	if referrer := c.Object(key.Scope); key.Kind == catalog.ForeignKey && referrer != nil && c.OwnerOf(referrer) != s.role() {
		return s.runAs(c.OwnerOf(referrer))
	}
	return func() {}
}

// enforce runs one of a foreign key's statements.
func (s *Session) enforce(st write.KeyStatement) (bool, error) {
	x, err := s.startInternal(st.SQL, st.ParamTypes, st.Params, st.Cascade != nil)
	if err != nil {
		return false, err
	}
	if x.Writes.Cascade = st.Cascade; st.Visit == nil {
		st.Visit = portals.Discard
	}
	count, err := s.finish(&x, st.Visit)
	return count > 0, err
}

// runInternal runs SQL that the server has written. It sees every commit so far.
func (s *Session) runInternal(sql string, consume func(*vector.Batch) error) (int64, error) {
	x, err := s.startInternal(sql, nil, nil, true)
	if err != nil {
		return 0, err
	} else if err := s.refuseUnseenRows(x.Plan); err != nil {
		x.End()
		return 0, err
	}
	return s.finish(&x, consume)
}

func (s *Session) startInternal(sql string, paramTypes []types.Type, params []vector.Value, latest bool) (plancache.Execution, error) {
	st, err := s.plans.InternalStatement(sql, paramTypes)
	if err != nil {
		return plancache.Execution{}, err
	}
	c, err := s.plans.PlanFor(st, params)
	if err != nil {
		return plancache.Execution{}, err
	}
	x, err := s.start(c, params, nil)
	if err == nil && latest {
		x.Run.Snapshot.Release()
		x.Run.Snapshot = s.tx.LatestSnapshot()
	}
	return x, err
}

func (s *Session) setConstraints(stmt *pg.ConstraintsSetStmt) error {
	if !s.tx.explicit && !s.tx.shared {
		s.Notice(errNoBlock("SET CONSTRAINTS").WithSeverity(pgerr.SeverityWarning))
	}
	q := &s.tx.deferred
	timing := map[types.OID]bool{}
	if len(stmt.Constraints) == 0 {
		timing[0] = stmt.Deferred
	} else {
		maps.Copy(timing, q.timing)
	}
	for _, node := range stmt.Constraints {
		constraints, err := s.constraintsNamed(node.GetRangeVar())
		if err != nil {
			return err
		}
		for _, c := range constraints {
			timing[c.OID] = stmt.Deferred
			if stmt.Deferred && !c.Deferrable {
				return pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, c.Name)
			}
		}
	}
	if oldTiming := q.timing; !maps.Equal(timing, oldTiming) {
		s.tx.OnRollback(func() { q.timing = oldTiming })
		q.timing = timing
	}
	if stmt.Deferred || q.events.Empty() {
		return nil
	}
	return s.fireUndeferred()
}

// fireUndeferred carries out the events that SET CONSTRAINTS has made immediate.
func (s *Session) fireUndeferred() error {
	q := &s.tx.deferred
	waiting := new(q.events.Take())
	q.replaced = append(q.replaced, waiting)
	s.tx.OnRollback(func() {
		q.events.Close()
		q.events = waiting.Take()
	})
	for e := range waiting.Pending() {
		s.enqueue(*e)
	}
	if err := waiting.Err(); err != nil {
		return err
	}
	if s.tx.Enclosing(s.tx.Position()) == 0 { // only the whole transaction can be rolled back
		q.closeReplaced()
	}
	return s.fireEvents(false)
}

// constraintsNamed finds the constraints of a name in the first schema that has any, and their partitions' copies.
func (s *Session) constraintsNamed(name *pg.RangeVar) (found []*catalog.Constraint, err error) {
	names := s.Names()
	schemas := names.Path(true)
	if name.Schemaname != "" {
		schemas = slices.DeleteFunc([]*catalog.Schema{names.Schema(name.Schemaname)}, func(s *catalog.Schema) bool { return s == nil })
	}
	for i := 0; i < len(schemas) && len(found) == 0; i++ {
		for _, table := range catalog.Referrers[*catalog.Table](names.Catalog, schemas[i].OID) {
			if c := catalog.Find[*catalog.Constraint](names.Catalog, table.OID, name.Relname); c != nil {
				found = append(found, c)
			}
			if t := catalog.Find[*catalog.Trigger](names.Catalog, table.OID, name.Relname); t != nil && t.Constraint {
				found = append(found, t.AsConstraint())
			}
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, catalog.Referrers[*catalog.Constraint](names.Catalog, found[i].OID)...)
	}
	if len(found) == 0 {
		err = pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Relname)
	}
	return found, err
}
