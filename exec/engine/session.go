package engine

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"
	"weak"

	"github.com/tributarydb/tributary/exec/engine/internal/advisory"
	"github.com/tributarydb/tributary/exec/engine/internal/ddlevents"
	"github.com/tributarydb/tributary/exec/engine/internal/memory"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/exec/engine/internal/sequences"
	"github.com/tributarydb/tributary/exec/engine/internal/snapshots"
	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Session is one connection's state. One goroutine drives it; only Stop and Interrupt may come from another.
// An error that a method returns has already failed the transaction.
type Session struct {
	view
	engine *Engine
	owner  *txn.Owner
	client Client
	secret uint32
	login  types.OID // the role that connected
	named  namedRole

	defaults    *settings.Values // the server's, when they were last looked at
	resetValues *settings.Values // what RESET goes back to
	generations uint64
	reported    reportedSettings

	ddlEvents ddlevents.Log

	tx         *transaction // nil between transactions
	statements map[string]namedStatement
	// serverStatements are the server's own, by their text.
	serverStatements map[string]*plancache.Statement
	portals          portals.Set
	plans            plancache.Planner
	snapshots        snapshots.Coordinator
	result           Result // of the simple-protocol statement in hand

	memory   *memory.Consumer
	sleeping atomic.Bool
	tracking tracking

	sequences       sequences.Access
	callStack       routines.Stack
	statementEvents statementEvents
	transitions     transitionTables
	instances       routines.InstanceCache
	advisory        advisory.Locks
	largeObjects    largeobject.Store
	random          *rand.PCG
	listener        *notify.Listener // nil until the first LISTEN

	// ctx serves one statement after another, until one is stopped. sharedCtx is the same, for a cursor's workers, which outlive a statement.
	ctx             context.Context
	sharedCtx       atomic.Pointer[context.Context]
	mu              sync.Mutex
	cancel          context.CancelCauseFunc
	running         bool
	calls, failures uint64
	interrupted     error
	activity        activity
	progress        progress.Reports
	awaited         awaitedEnd
}

func (e *Engine) newSession(client Client) *Session {
	s := &Session{
		view: view{store: e.store, database: &catalog.Database{}, functions: e.extensions.Functions}, engine: e, client: client,
		statements: map[string]namedStatement{},
		random:     rand.NewPCG(rand.Uint64(), rand.Uint64()),
	}
	s.relations = s.latestRelations
	s.renewContext()
	// Stored pages can keep the owner for good, through their stamps, and must not keep the session with it.
	self := weak.Make(s)
	s.owner = &txn.Owner{Abort: func(reason error) {
		if s := self.Value(); s != nil {
			s.Stop(reason)
		}
	}}
	s.plans = plancache.New(s, s.optimize)
	s.snapshots = snapshots.NewCoordinator(s, &s.callStack, &e.lateServers)
	s.portals = portals.NewSet(s, &s.callStack)
	s.memory = e.memory.NewConsumer(evictable{s}, s.owner)
	s.sequences = sequences.New(s)
	s.largeObjects, s.serverStatements = largeobject.New(s), map[string]*plancache.Statement{}
	s.advisory = advisory.New(s, e.txns, s.owner)
	s.defaults = e.defaults.Load()
	s.adopt(configuration{values: s.defaults, lasting: s.defaults})
	e.mu.Lock()
	defer e.mu.Unlock()
	for s.owner.PID <= 0 || e.sessions[s.owner.PID] != nil {
		e.lastPID = max(e.lastPID+1, 1)
		s.owner.PID = e.lastPID
	}
	s.pid = s.owner.PID
	return s
}

func (s *Session) renewContext() {
	ctx, cancel := context.WithCancelCause(context.Background())
	s.ctx, s.cancel = ctx, cancel
	s.sharedCtx.Store(&ctx)
}

// Stop ends the running statement, if there is one.
func (s *Session) Stop(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running {
		s.cancel(reason)
	}
}

// Interrupt ends the running statement, and all later ones, with reason.
func (s *Session) Interrupt(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupted = reason
	s.cancel(reason)
}

var errStatementTimeout = pgerr.New(pgerr.QueryCanceled, "canceling statement due to statement timeout")

// guard runs one step of a client's work, which can be cancelled, may time out and may panic.
// An error fails the transaction, and has its position in text.
func (s *Session) guard(text string, step func() error) (err error) {
	if s.listener != nil {
		s.listener.SetIdle(false)
	}
	s.mu.Lock()
	if s.interrupted == nil && s.ctx.Err() != nil {
		s.renewContext()
	}
	now := time.Now()
	s.running, s.statementTime, err = true, datetime.FromTime(now), s.interrupted
	s.noteStart(text)
	s.calls++
	s.engine.workers.NoteRequest()
	call := s.calls
	s.mu.Unlock()
	s.trackStart(now)
	if timeout := s.values.StatementTimeout; timeout > 0 {
		defer time.AfterFunc(timeout, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.running && s.calls == call {
				s.cancel(errStatementTimeout)
			}
		}).Stop()
	}
	defer func() {
		if value := recover(); value != nil {
			err = pgerr.Recovered(value)
		}
		if s.values.LogMinDuration >= 0 {
			s.logIfSlow()
		}
		s.trackEnd(err)
		s.memory.EndStep()
		s.mu.Lock()
		s.running = false
		if err != nil {
			s.failures++
		}
		s.noteEnd(err != nil)
		s.mu.Unlock()
		if err != nil {
			err = positioned(s.Fail(s.discreet(err)), text)
		}
	}()
	if err != nil {
		return err
	}
	return step()
}

func positioned(err *pgerr.Error, text string) *pgerr.Error {
	if err.Offset == 0 || err.Offset > len(text)+1 {
		return err
	}
	placed := *err
	placed.Position = utf8.RuneCountInString(text[:err.Offset-1]) + 1
	return &placed
}

// Ready ends an exchange with the client. idleLimit, unless 0, is how long the client may now stay silent.
func (s *Session) Ready() (status Status, idleLimit time.Duration) {
	s.memory.EndStep() // of a message that was refused, and so ran no step
	s.reportSettings()
	if s.listener != nil {
		s.listener.SetIdle(s.tx == nil)
	}
	switch {
	case s.tx == nil:
		return Idle, 0
	case s.tx.failed:
		return Failed, s.values.IdleInTransactionTimeout
	}
	return InBlock, s.values.IdleInTransactionTimeout
}

// Notice sends a message to the client, if it wants those of that severity.
func (s *Session) Notice(notice *pgerr.Error) {
	if s.client != nil && s.values.Wants(notice.Severity) {
		s.client.Notice(notice)
	}
}

// FlushRows implements operator.Host.
func (s *Session) FlushRows() {
	if s.client != nil {
		s.client.FlushRows()
	}
}

func (s *Session) warn(code pgerr.Code, format string, args ...any) {
	s.Notice(pgerr.New(code, format, args...).WithSeverity(pgerr.SeverityWarning))
}
