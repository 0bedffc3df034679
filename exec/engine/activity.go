package engine

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/monitor"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// activity is what other sessions may learn of one. It is guarded by the session's mu.
type activity struct {
	query, application                  string
	start, transactionStart, queryStart int64
	failed                              bool
}

// noteStart and noteEnd bracket each step of work. text is empty for a step that goes on with the last statement.
func (s *Session) noteStart(text string) {
	a := &s.activity
	if text != "" {
		const kept = 1 << 20 // an idle session must not keep a huge text
		a.query, a.queryStart = text, s.statementTime
		if len(text) > kept {
			a.query = strings.Clone(strings.ToValidUTF8(text[:kept], ""))
		}
	}
	if s.tx == nil {
		a.transactionStart = s.statementTime
	}
}

func (s *Session) noteEnd(failing bool) {
	a := &s.activity
	a.application, a.failed = s.values.ApplicationName, s.tx != nil && (failing || s.tx.failed)
	if s.tx == nil || failing && !s.tx.explicit {
		a.transactionStart = 0
	}
}

func (s *Session) backend() syscat.Backend {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.activity
	b := syscat.Backend{
		PID: s.owner.PID, Database: s.database.OID, User: s.login, Application: a.application, State: "idle", Query: monitor.WithoutURLs(a.query),
		Start: a.start, TransactionStart: a.transactionStart, QueryStart: a.queryStart, Progress: &s.progress,
	}
	b.Owner = s.owner
	if remote, ok := s.client.(interface{ Link() Link }); ok {
		b.Link = remote.Link()
	}
	switch {
	case s.running:
		b.State = "active"
	case a.transactionStart != 0 && a.failed:
		b.State = "idle in transaction (aborted)"
	case a.transactionStart != 0:
		b.State = "idle in transaction"
	}
	return b
}

// Link is how a client is connected. A Client may have a method of this name that returns one.
type Link = syscat.Link

// ServerTimes implements syscat.Session.
func (s *Session) ServerTimes() (started, loaded int64) {
	return s.engine.started, max(s.engine.started, s.engine.reloaded.Load())
}

// Backends implements syscat.Session.
func (s *Session) Backends() (all []syscat.Backend) {
	s.engine.mu.Lock()
	sessions := maps.Clone(s.engine.sessions)
	s.engine.mu.Unlock()
	for _, pid := range slices.Sorted(maps.Keys(sessions)) {
		all = append(all, sessions[pid].backend())
	}
	return all
}

var (
	errCanceled   = pgerr.New(pgerr.QueryCanceled, "canceling statement due to user request")
	errTerminated = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")
)

// Signal implements syscat.Session.
func (s *Session) Signal(pid int32, terminate bool) (bool, error) {
	other, names := s.engine.session(pid), s.Names()
	switch {
	case other == nil:
		s.warn(pgerr.Warning, "PID %d is not a PostgreSQL backend process", pid)
	case !names.IsSuperuser() &&
		(names.As(other.login).IsSuperuser() || !names.Inherits(other.login) && !names.Inherits(catalog.SignalBackend)):
		return false, errDenied("permission denied to %s", map[bool]string{true: "terminate process", false: "cancel query"}[terminate])
	case terminate:
		other.tracking.counters.Add(counters.SessionsKilled, 1)
		other.client.Hangup(errTerminated)
	default:
		other.Stop(errCanceled)
	}
	return other != nil, nil
}

// logIfSlow follows a step of work. It shows no statement that may hold a password.
func (s *Session) logIfSlow() {
	took := time.Duration(datetime.FromTime(time.Now())-s.statementTime) * time.Microsecond
	if took < s.values.LogMinDuration {
		return
	}
	const shown = 4096
	text := monitor.WithoutURLs(s.activity.query)
	if strings.Contains(strings.ToLower(text), "password") {
		text = "(withheld: it mentions a password)"
	}
	slog.Info("slow statement", "duration", took, "pid", s.owner.PID, "database", s.database.Name,
		"application", s.values.ApplicationName, "statement", text[:min(len(text), shown)])
}
