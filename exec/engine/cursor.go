package engine

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The parser's bits for the options of DECLARE.
const (
	cursorBinary   = 0x1
	cursorScroll   = 0x2
	cursorNoScroll = 0x4
	cursorHold     = 0x20
)

func (s *Session) declare(stmt *pg.DeclareCursorStmt, from *portals.Portal) error {
	scroll, hold := stmt.Options&cursorScroll != 0, stmt.Options&cursorHold != 0
	switch {
	case stmt.Options&cursorBinary != 0:
		return pgerr.Unsupported("a BINARY cursor")
	case scroll && stmt.Options&cursorNoScroll != 0:
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case !hold && !s.tx.explicit && !s.tx.shared:
		return errNoBlock("DECLARE CURSOR")
	case s.portals.Find(stmt.Portalname) != nil:
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, stmt.Portalname)
	}
	var tables []types.OID
	c, err := s.plans.Compile(from.Constants(), func(b *binder.Binder) (query *plan.Statement, err error) {
		query, tables, err = b.Cursor(stmt.Query)
		return query, err
	})
	if err != nil {
		return err
	}
	if c.Modifies || (scroll || hold) && len(stmt.Query.GetSelectStmt().GetLockingClause()) > 0 {
		return pgerr.Unsupported("a cursor that writes, or that locks rows and has SCROLL or WITH HOLD,")
	}
	p := s.portals.New(from.Statement)
	p.Since = s.tx.Position()
	p.Hold = hold
	p.Created = s.statementTime
	p.Tables = tables
	p.Result = Result{Columns: c.Output[:len(c.Output)-2*len(tables)], Format: &s.format}
	// A cursor that is not declared either way can go back for as long as that is cheap.
	if scroll {
		p.Retention = portals.KeepAll
	} else if stmt.Options&cursorNoScroll == 0 {
		p.Retention = portals.KeepWhileCheap
	}
	if p.Execution, err = s.start(c, nil, exec.Build(c.Statement, s.newRun(c.Relations), s, true)); err == nil {
		s.portals.Add(stmt.Portalname, p)
		s.takeSnapshotsNow(&p.Execution)
	}
	return err
}

// CursorPlace implements builtin.Cursors.
func (s *Session) CursorPlace(name string, table types.OID) (holder, row vector.Value, err error) {
	return s.portals.Place(name, table)
}

// Cursor implements routine.Session.
func (s *Session) Cursor(name string) (routine.Cursor, error) { return s.portals.Cursor(name) }

// Cursors implements syscat.Session.
func (s *Session) Cursors() []syscat.Cursor { return s.portals.List() }
