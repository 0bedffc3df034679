package engine

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// The parser's bits for the options of DECLARE.
const (
	cursorBinary   = 0x1
	cursorScroll   = 0x2
	cursorNoScroll = 0x4
	cursorHold     = 0x20
)

func (s *Session) declare(stmt *pg.DeclareCursorStmt, from *portal) error {
	scroll, hold := stmt.Options&cursorScroll != 0, stmt.Options&cursorHold != 0
	switch {
	case stmt.Options&cursorBinary != 0:
		return pgerr.Unsupported("a BINARY cursor")
	case scroll && stmt.Options&cursorNoScroll != 0:
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case !hold && !s.tx.explicit && !s.tx.shared:
		return errNoBlock("DECLARE CURSOR")
	case s.portals[stmt.Portalname] != nil:
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, stmt.Portalname)
	}
	var tables []types.OID
	c, err := s.compile(from.constants(), func(b *binder.Binder) (query *plan.Statement, err error) {
		query, tables, err = b.Cursor(stmt.Query)
		return query, err
	})
	if err != nil {
		return err
	}
	if c.Modifies || (scroll || hold) && len(stmt.Query.GetSelectStmt().GetLockingClause()) > 0 {
		return pgerr.Unsupported("a cursor that writes, or that locks rows and has SCROLL or WITH HOLD,")
	}
	p := &portal{session: s, statement: from.statement, since: s.tx.Position(), hold: hold, created: s.statementTime, tables: tables,
		result: Result{Columns: c.Output[:len(c.Output)-2*len(tables)], Format: &s.format}}
	// A cursor that is not declared either way can go back for as long as that is cheap.
	if scroll {
		p.keeps = keepAll
	} else if stmt.Options&cursorNoScroll == 0 {
		p.keeps = keepWhileCheap
	}
	if p.execution, err = s.start(c, nil, exec.Build(c.Statement, s.newRun(c.relations), s, true)); err == nil {
		s.portals[stmt.Portalname] = p
		s.fixRemoteSnapshots(&p.execution)
	}
	return err
}

// CursorPlace implements builtin.Cursors.
func (s *Session) CursorPlace(name string, table types.OID) (holder, row vector.Value, err error) {
	p, err := s.portal(name, "cursor")
	if err != nil {
		return holder, row, err
	}
	switch i := slices.Index(p.tables, table); {
	case p.held:
		err = pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is held from a previous transaction`, name)
	case i < 0 || slices.Contains(p.tables[i+1:], table):
		err = pgerr.New(pgerr.InvalidCursorState,
			`cursor "%s" is not a simply updatable scan of table "%s"`, name, s.Names().Object(table).Head().Name)
	case p.position <= p.first || p.position > p.read:
		err = pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is not positioned on a row`, name)
	default:
		b, err := p.storedFrom(p.position - 1)
		if err != nil {
			return holder, row, err
		}
		place := b.Cols[len(p.result.Columns)+2*i:]
		holder, row = place[0].Value(b.Rows[0]), place[1].Value(b.Rows[0])
	}
	return holder, row, err
}

// holdCursors stores the remaining rows of the cursors that outlive the transaction.
func (s *Session) holdCursors() error {
	if len(s.portals) == 0 {
		return nil
	}
	for _, p := range s.portals {
		if !p.hold || p.held {
			continue
		}
		if err := p.readAhead(s.ctx); err != nil {
			return err
		}
		p.held = true
	}
	return nil
}

// readAhead stores all the remaining rows.
func (p *portal) readAhead(ctx context.Context) (err error) {
	if p.pulling {
		return nil
	}
	if b := p.passing; b != nil {
		p.passing, p.read = nil, p.first
		err = p.store(b)
	}
	p.ctx, p.keeps = ctx, keepAll
	for more := true; more && err == nil; {
		more, err = p.pull()
	}
	return err
}

var errForwardOnly = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// backward passes up to count earlier rows to consume, latest first, and returns how many there were.
func (p *portal) backward(count int64, consume func(*vector.Batch) error) (fetched int64, err error) {
	if p.first > 0 || p.keeps == keepNone {
		return 0, errForwardOnly
	}
	for ; fetched < count && err == nil; fetched++ {
		if p.position = max(0, p.position-1); p.position == 0 {
			break
		}
		var b *vector.Batch
		if b, err = p.rowsAt(p.position - 1); err == nil {
			b.Rows = b.Rows[:1]
			err = consume(b)
		}
	}
	return fetched, err
}

// move is forward or backward, as the sign of count says.
func (p *portal) move(count int64, consume func(*vector.Batch) error) (int64, error) {
	if count >= 0 {
		return p.forward(count, consume)
	}
	return p.backward(-max(count, -all), consume)
}

// jump moves by some rows, and passes only the one that it lands on to consume.
func (p *portal) jump(by int64, consume func(*vector.Batch) error) (int64, error) {
	step := int64(1)
	if by < 0 {
		step = -1
	} else if by == 0 && (p.position == 0 || p.position > p.read) {
		return 0, nil
	}
	if _, err := p.move(by-step, discard); err != nil {
		return 0, err
	}
	return p.move(step, consume)
}

func (p *portal) fetch(direction pg.FetchDirection, count int64, consume func(*vector.Batch) error) (int64, error) {
	switch {
	case direction == pg.FetchDirection_FETCH_ABSOLUTE && count < 0:
		if _, err := p.forward(all, discard); err != nil {
			return 0, err
		}
	case direction == pg.FetchDirection_FETCH_ABSOLUTE:
		count -= p.position
	case direction == pg.FetchDirection_FETCH_FORWARD && count != 0:
		return p.move(count, consume)
	case direction == pg.FetchDirection_FETCH_BACKWARD && count != 0:
		return p.move(-count, consume)
	}
	return p.jump(count, consume)
}

func (s *Session) fetch(stmt *pg.FetchStmt, into *portal) error {
	cursor, err := s.portal(stmt.Portalname, "cursor")
	if err != nil {
		return err
	}
	if cursor == into || cursor.pulling || cursor.created == 0 && (cursor.plan == nil || cursor.plan.Modifies) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, stmt.Portalname)
	}
	command, consume := "FETCH", into.store
	if stmt.Ismove {
		command, consume = "MOVE", discard
	}
	cursor.ctx = s.ctx
	count, err := cursor.fetch(stmt.Direction, stmt.HowMany, consume)
	into.tag = commandTag(command, count)
	return err
}

func (s *Session) closeCursor(name string, self *portal) (string, error) {
	if p := s.portals[name]; p != nil && (p.pulling || p.pinned) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, name)
	}
	if name == "" {
		s.closePortals(func(p *portal) bool { return p != self && !p.pulling && !p.pinned })
		return "CLOSE CURSOR ALL", nil
	}
	_, err := s.portal(name, "cursor")
	s.ClosePortal(name)
	return "CLOSE CURSOR", err
}

// reads reports whether an open portal has yet to read all it needs of a table.
func (p *portal) reads(table txn.Tag) bool {
	return p.Tree != nil && p.plan.uses(table)
}

func (c *compiled) uses(table txn.Tag) bool {
	return slices.ContainsFunc(c.locks, func(lock txn.HeldLock) bool { return lock.Tag == table })
}
