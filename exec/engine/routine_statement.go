package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// routineStatement implements routine.Statement.
type routineStatement struct {
	plancache.Statement
	session *Session
}

// Prepare implements routine.Session.
func (s *Session) Prepare(parsed parser.Statement, source string, variables binder.Variables) routine.Statement {
	return &routineStatement{plancache.Statement{Statement: parsed, Source: source, Variables: variables}, s}
}

func errNotVolatile(command string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
}

// start plans and starts a query or a write. values must stay as they are until it ends.
func (st *routineStatement) start(values []vector.Value) (plancache.Execution, error) {
	c, err := st.session.plans.PlanFor(&st.Statement, values)
	if err != nil {
		return plancache.Execution{}, err
	}
	return st.startPlan(c, values)
}

func (st *routineStatement) startPlan(c *plancache.Plan, values []vector.Value) (plancache.Execution, error) {
	s := st.session
	if s.callStack.Top().ReadOnly && (c.Modifies || c.Writes != "") {
		return plancache.Execution{}, errNotVolatile(cmp.Or(c.Writes, c.Command))
	}
	caller := s.callStack.StableCaller()
	borrows := caller != nil && s.tx.Isolation == txn.ReadCommitted
	x, err := s.startBorrowing(c, values, nil, borrows)
	if err == nil && caller != nil && !borrows && c.Footprint.Scans == 0 {
		x.Run.Snapshot.Release()
		x.Run.Snapshot = caller.Shared()
	}
	return x, err
}

// utility runs a statement that has no plan, and returns its rows in a portal.
func (st *routineStatement) utility(values []vector.Value) (*portals.Portal, error) {
	s, node := st.session, st.Node
	if copying := node.GetCopyStmt(); copying != nil && copying.Filename == "" {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in a routine")
	}
	if (s.callStack.Top().ReadOnly || s.plans.NoTables != nil) && node.GetVariableShowStmt() == nil {
		return nil, errNotVolatile(s.StatementName(node))
	}
	p := s.portals.New(&st.Statement)
	p.Params = values
	p.Retention = portals.KeepAll
	err := s.runUtility(p)
	if err != nil {
		p.Close()
	}
	return p, err
}

func (st *routineStatement) Run(values []vector.Value, consume routine.Consumer) (outcome routine.Outcome, err error) {
	if s := st.session; s.values.TrackStatements == settings.TrackAll {
		start := s.meters(time.Since(clockStart))
		defer func() {
			if err == nil {
				s.trackNested(&st.Statement, outcome.Count, start)
			}
		}()
	}
	enough, stops := false, false
	take := func(b *vector.Batch) error {
		if enough {
			return nil
		}
		err := consume(outcome.Columns, b)
		if enough = errors.Is(err, routine.ErrEnough); enough && !stops {
			return nil
		}
		return err
	}
	if !plancache.HasPlan(st.Node) {
		p, err := st.utility(values)
		if err != nil {
			return outcome, err
		}
		defer p.Close()
		outcome.Columns = p.Result.Columns
		outcome.Count, err = p.Forward(portals.All, take)
		if outcome.Columns == nil {
			outcome.Count = rowsIn(p.Tag)
		}
		return outcome, err
	}
	x, err := st.start(values)
	if err != nil {
		return outcome, err
	}
	outcome.Columns, outcome.Planned, stops = x.Plan.Output, true, !x.Plan.Modifies
	if outcome.Count, err = st.session.finish(&x, take); errors.Is(err, routine.ErrEnough) {
		err = nil
	}
	return outcome, err
}

// stored runs a statement to its end, for a cursor over its rows.
func (st *routineStatement) stored(name string, values []vector.Value) (routine.Cursor, error) {
	p := st.session.portals.New(&st.Statement)
	p.Retention = portals.KeepAll
	p.Ran = true
	outcome, err := st.Run(values, func(_ []plan.Output, b *vector.Batch) error { return p.Store(b) })
	p.Result.Columns = outcome.Columns
	if err != nil || outcome.Columns == nil {
		p.Close()
		return nil, cmp.Or[error](err, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open %s query as cursor", syntax.Describe(st.Node)))
	}
	return st.session.portals.AddCursor(name, p), nil
}

// onlyReads reports whether the statement is a query that writes nothing, and so can be run a little at a time.
func (st *routineStatement) onlyReads() bool {
	query := st.Node.GetSelectStmt()
	return query != nil && plancache.HasPlan(st.Node) && !slices.ContainsFunc(query.WithClause.GetCtes(), func(cte *pg.Node) bool {
		return cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil
	})
}

func (st *routineStatement) Declare(name string, options int32, values []vector.Value) (routine.Cursor, error) {
	s := st.session
	if !st.onlyReads() {
		return st.stored(name, values)
	}
	name = s.portals.NameFor(name)
	from := &portals.Portal{Statement: &st.Statement, Params: slices.Clone(values)}
	if err := s.declare(&pg.DeclareCursorStmt{Portalname: name, Options: options, Query: st.Node}, from); err != nil {
		return nil, err
	}
	return s.Cursor(name)
}

func (st *routineStatement) Loop(values []vector.Value) (cursor routine.Cursor, err error) {
	if cursor, err = st.openLoop(values); err == nil {
		cursor.Pin()
	}
	return cursor, err
}

func (st *routineStatement) openLoop(values []vector.Value) (routine.Cursor, error) {
	if !st.onlyReads() {
		return st.stored("", values)
	}
	s := st.session
	c, err := s.plans.PlanFor(&st.Statement, values)
	if err != nil {
		return nil, err
	} else if c.Footprint.Locks && !s.callStack.Top().ReadOnly { // this plan would have a server lock all the rows at once
		return st.Declare("", cursorNoScroll, values)
	}
	p := s.portals.New(&st.Statement)
	if p.Execution, err = st.startPlan(c, slices.Clone(values)); err != nil {
		return nil, err
	}
	p.Result.Columns = p.Plan.Output
	return s.portals.AddCursor("", p), nil
}
