package engine

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/monitor"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
)

// maxTrackedText bounds what pg_stat_statements keeps of a statement.
const maxTrackedText = 8 << 10

var clockStart = time.Now()

// tracking is a session's share of the statistics. It belongs to the session's goroutine.
type tracking struct {
	counters counters.Session
	// step has the meters as the step in hand began, or as its statement ended. stepTime is when it began.
	step     counters.Work
	stepTime time.Duration
	// idleSince is when the last step ended within a transaction block, or 0.
	idleSince time.Duration
	// untimed is set if the step in hand does nothing worth reading the clock for, after the time in step.
	untimed bool
	// last is the statement that was counted last, to which an implicit commit's traffic goes.
	last *counters.Statement
	// readings has what the step in hand has read of the statistics.
	readings *syscat.Readings
}

func (s *Session) meters(now time.Duration) counters.Work {
	return counters.Work{Time: now, ShardRows: s.owner.Traffic.Rows.Load(), RoundTrips: s.owner.Traffic.RoundTrips.Load()}
}

func (s *Session) openCounters() {
	s.engine.counters.Open(&s.tracking.counters, s.database.OID, datetime.FromTime(time.Now()), func(oid types.OID) bool {
		return s.relations().Catalog.Object(oid) != nil
	})
}

// trackStart and trackEnd bracket each step of work.
func (s *Session) trackStart(now time.Time) {
	t := &s.tracking
	t.stepTime, t.untimed, t.counters.Now = now.Sub(clockStart), false, s.statementTime
	if t.step = s.meters(t.stepTime); t.idleSince != 0 {
		t.counters.Add(counters.IdleInTransactionTime, t.stepTime.Microseconds()-t.idleSince.Microseconds())
	}
}

func (s *Session) trackEnd(err error) {
	t := &s.tracking
	end := t.step.Time
	if !t.untimed {
		end = time.Since(clockStart)
	}
	t.counters.Add(counters.ActiveTime, end.Microseconds()-t.stepTime.Microseconds())
	if t.idleSince, t.readings = 0, nil; s.tx != nil && s.tx.explicit {
		t.idleSince = end
	}
	if err != nil && pgerr.Is(err, pgerr.DeadlockDetected) {
		t.counters.Add(counters.Deadlocks, 1)
	}
}

// workSoFar returns what the step in hand has done, and starts afresh.
func (s *Session) workSoFar() counters.Work {
	start := s.tracking.step
	s.tracking.step, s.tracking.untimed = s.meters(time.Since(clockStart)), true
	return s.tracking.step.Since(start)
}

// trackCall counts a run of a client's statement that has succeeded, with the work that earlier steps did for it.
func (s *Session) trackCall(st *plancache.Statement, rows int64, earlier counters.Work) {
	if s.tracking.last = s.trackedAs(st, true); s.tracking.last != nil {
		earlier.Rows = rows
		s.tracking.last.Count(s.pid, s.workSoFar().Plus(earlier))
	}
}

// trackPortal follows an Execute that has sent some rows. A portal counts as a call at its first, since it may never have a last.
func (s *Session) trackPortal(p *portals.Portal, sent int64) {
	if p.Ran && p.Counted {
		sent = 0
	} else if p.Ran {
		sent = rowsIn(p.Tag)
	}
	if !p.Counted {
		p.Counted = true
		s.trackCall(p.Statement, sent, p.Binding)
	} else if s.tracking.last = s.trackedAs(p.Statement, true); s.tracking.last != nil {
		s.tracking.last.Extend(s.pid, s.workSoFar().Plus(counters.Work{Rows: sent}))
	}
}

// trackNested counts a run of a routine's statement, which began at a reading of the meters.
func (s *Session) trackNested(st *plancache.Statement, rows int64, start counters.Work) {
	if counted := s.trackedAs(st, false); counted != nil {
		counted.Count(s.pid, s.meters(time.Since(clockStart)).Since(start).Plus(counters.Work{Rows: rows}))
	}
}

// commitImplicit gives the last statement the round trips of its commit. As in PostgreSQL, its time leaves the commit out.
func (s *Session) commitImplicit() error {
	before, last := s.meters(0), s.tracking.last
	s.tracking.untimed = s.tracking.untimed && s.tx.Local == nil && len(s.tx.Remotes()) == 0
	err := s.commit()
	if s.tracking.last = nil; last != nil {
		last.Extend(s.pid, s.meters(0).Since(before))
	}
	return err
}

// trackedAs returns where a statement is counted, or nil if it is not. EXECUTE counts as what it runs.
func (s *Session) trackedAs(st *plancache.Statement, topLevel bool) *counters.Statement {
	if s.values.TrackStatements == settings.TrackNone {
		return nil
	}
	switch n := st.Node.GetNode().(type) {
	case nil, *pg.Node_PrepareStmt, *pg.Node_DeallocateStmt:
		return nil
	case *pg.Node_ExecuteStmt:
		if st = s.statements[n.ExecuteStmt.Name].statement; st == nil {
			return nil
		}
	}
	if s.values.UntrackedUtility && !plancache.HasPlan(st.Node) {
		return nil
	}
	if user := s.role(); !st.Counted.Serves(user, topLevel) {
		text, utility := cmp.Or(st.Text, st.PreparedBy), !plancache.HasPlan(st.Node)
		key := counters.StatementKey{User: user, Database: s.database.OID, TopLevel: topLevel, ID: parser.Fingerprint(text, utility)}
		st.Counted = s.engine.statementCounts.Find(key, func() string { return monitor.WithoutURLs(parser.Normalize(text, utility, maxTrackedText)) })
	}
	return st.Counted
}

// rowsIn returns the count that ends a command tag, or 0.
func rowsIn(tag string) (rows int64) {
	if last := tag[strings.LastIndexByte(tag, ' ')+1:]; last != "" && last[0] <= '9' {
		rows, _ = strconv.ParseInt(last, 10, 64)
	}
	return rows
}

// Counters implements syscat.Session.
func (s *Session) Counters() (*counters.Server, *counters.Session, *counters.Statements) {
	return &s.engine.counters, &s.tracking.counters, s.engine.statementCounts
}

// Readings implements syscat.Session.
func (s *Session) Readings() *syscat.Readings {
	if s.tracking.readings == nil {
		s.tracking.readings = &syscat.Readings{}
	}
	return s.tracking.readings
}
