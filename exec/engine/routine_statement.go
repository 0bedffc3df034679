package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// routineStatement implements routine.Statement.
type routineStatement struct {
	statement
	session *Session
}

// Prepare implements routine.Session.
func (s *Session) Prepare(parsed parser.Statement, source string, variables binder.Variables) routine.Statement {
	return &routineStatement{statement{Statement: parsed, source: source, variables: variables}, s}
}

func errNotVolatile(command string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
}

// start plans and starts a query or a write. values must stay as they are until it ends.
func (st *routineStatement) start(values []vector.Value) (execution, error) {
	s := st.session
	c, err := s.planFor(&st.statement, values)
	if err != nil {
		return execution{}, err
	}
	if s.frame().readOnly && (c.Modifies || c.Writes != "") {
		return execution{}, errNotVolatile(cmp.Or(c.Writes, c.Command))
	}
	caller := s.stableCaller()
	borrows := caller != nil && s.tx.Isolation == txn.ReadCommitted
	x, err := s.startBorrowing(c, values, nil, borrows)
	if err == nil && caller != nil && !borrows && c.footprint.Scans == 0 {
		x.Run.Snapshot.Release()
		x.Run.Snapshot = caller.Shared()
	}
	return x, err
}

// revealCallersWrites lets a routine's statement see what the statements that called it have so far written to its tables.
// Those that reach it only through stable routines stay hidden.
func (s *Session) revealCallersWrites(c *compiled) error {
	uses := func(table types.OID) bool {
		return slices.ContainsFunc(c.locks, func(lock txn.HeldLock) bool { return lock.Tag == txn.ObjectTag(uint32(table)) })
	}
	volatile := false
	for i := len(s.routines.frames) - 1; i >= 0 && len(c.locks) > 0; i-- {
		frame := &s.routines.frames[i]
		if volatile = volatile || !frame.readOnly; volatile && frame.caller.tree != nil && frame.caller.plan.Modifies {
			if err := frame.caller.tree.Writes.RevealWrites(uses); err != nil {
				return err
			}
		}
	}
	return nil
}

// utility runs a statement that has no plan, and returns its rows in a portal.
func (st *routineStatement) utility(values []vector.Value) (*portal, error) {
	s, node := st.session, st.Node
	if copying := node.GetCopyStmt(); copying != nil && copying.Filename == "" {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in a routine")
	}
	if s.frame().readOnly && node.GetVariableShowStmt() == nil {
		return nil, errNotVolatile(s.StatementName(node))
	}
	p := &portal{session: s, statement: &st.statement, params: values, keeps: keepAll}
	err := s.runUtility(p)
	if err != nil {
		p.close()
	}
	return p, err
}

func (st *routineStatement) Run(values []vector.Value, consume routine.Consumer) (outcome routine.Outcome, err error) {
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
	if !planned(st.Node) {
		p, err := st.utility(values)
		if err != nil {
			return outcome, err
		}
		defer p.close()
		outcome.Columns = p.result.Columns
		outcome.Count, err = p.forward(all, take)
		if outcome.Columns == nil {
			outcome.Count, _ = strconv.ParseInt(p.tag[strings.LastIndexByte(p.tag, ' ')+1:], 10, 64) // 0 if the tag has no count
		}
		return outcome, err
	}
	x, err := st.start(values)
	if err != nil {
		return outcome, err
	}
	outcome.Columns, outcome.Planned, stops = x.plan.Output, true, !x.plan.Modifies
	if outcome.Count, err = st.session.finish(&x, take); errors.Is(err, routine.ErrEnough) {
		err = nil
	}
	return outcome, err
}

// stored runs a statement to its end, for a cursor over its rows.
func (st *routineStatement) stored(name string, values []vector.Value) (routine.Cursor, error) {
	p := &portal{session: st.session, statement: &st.statement, keeps: keepAll, ran: true}
	outcome, err := st.Run(values, func(_ []plan.Output, b *vector.Batch) error { return p.store(b) })
	p.result.Columns = outcome.Columns
	if err != nil || outcome.Columns == nil {
		p.close()
		return nil, cmp.Or[error](err, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open %s query as cursor", syntax.Describe(st.Node)))
	}
	return st.session.addCursor(name, p), nil
}

// onlyReads reports whether the statement is a query that writes nothing, and so can be run a little at a time.
func (st *routineStatement) onlyReads() bool {
	query := st.Node.GetSelectStmt()
	return query != nil && planned(st.Node) && !slices.ContainsFunc(query.WithClause.GetCtes(), func(cte *pg.Node) bool {
		return cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil
	})
}

func (st *routineStatement) Declare(name string, options int32, values []vector.Value) (routine.Cursor, error) {
	s := st.session
	if !st.onlyReads() {
		return st.stored(name, values)
	}
	name = s.cursorName(name)
	from := &portal{statement: &st.statement, params: slices.Clone(values)}
	if err := s.declare(&pg.DeclareCursorStmt{Portalname: name, Options: options, Query: st.Node}, from); err != nil {
		return nil, err
	}
	return s.Cursor(name)
}

func (st *routineStatement) Loop(values []vector.Value) (cursor routine.Cursor, err error) {
	if st.onlyReads() {
		p := &portal{session: st.session, statement: &st.statement}
		if p.execution, err = st.start(slices.Clone(values)); err == nil {
			p.result.Columns = p.plan.Output
			cursor = st.session.addCursor("", p)
		}
	} else {
		cursor, err = st.stored("", values)
	}
	if err == nil {
		cursor.Pin()
	}
	return cursor, err
}

func (s *Session) cursorName(name string) string {
	for given := name != ""; !given && (name == "" || s.portals[name] != nil); {
		s.routines.cursors++
		name = fmt.Sprintf("<unnamed portal %d>", s.routines.cursors)
	}
	return name
}

func (s *Session) addCursor(name string, p *portal) routine.Cursor {
	name = s.cursorName(name)
	p.since = s.tx.Position()
	p.created = s.statementTime
	p.result.Format = &s.format
	s.portals[name] = p
	return &routineCursor{session: s, name: name, portal: p}
}

// routineCursor implements routine.Cursor.
type routineCursor struct {
	session *Session
	name    string
	portal  *portal
	pins    bool
}

// Cursor implements routine.Session.
func (s *Session) Cursor(name string) (routine.Cursor, error) {
	p, err := s.portal(name, "cursor")
	return &routineCursor{session: s, name: name, portal: p}, err
}

func (c *routineCursor) Name() string           { return c.name }
func (c *routineCursor) Columns() []plan.Output { return c.portal.result.Columns }
func (c *routineCursor) Pin()                   { c.pins, c.portal.pinned = true, true }

func (c *routineCursor) Fetch(direction pg.FetchDirection, count int64, consume func(*vector.Batch) error) (int64, error) {
	if c.portal.broken {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, c.name)
	}
	c.portal.ctx = c.session.ctx
	return c.portal.fetch(direction, count, consume)
}

func (c *routineCursor) Close() error {
	if c.pins {
		c.portal.pinned = false
	}
	_, err := c.session.closeCursor(c.name, nil)
	return err
}
