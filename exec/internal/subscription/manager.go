package subscription

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Host is the server that workers run in.
type Host struct {
	// Catalog returns the latest committed one.
	Catalog func() *catalog.Catalog
	Wrapper fdw.Wrapper
	// HasHome says that local pages may be lost.
	HasHome bool
	// Connect opens a superuser's session, whose statements end with ctx. It calls stop if it is told to end.
	Connect func(ctx context.Context, s *catalog.Subscription, stop context.CancelCauseFunc) (Session, error)
}

// Session runs statements, each as some role. Parameters are in text form, with nil for NULL.
type Session interface {
	PID() int32
	// Exec returns the count in the statement's tag.
	Exec(role types.OID, sql string, params ...[]byte) (int64, error)
	// Copy runs COPY FROM STDIN.
	Copy(role types.OID, sql string, data io.Reader) error
	// Record stores an origin with the transaction.
	Record(*catalog.Origin)
	Close()
}

// Status is what is known of a subscription since the server started.
type Status struct {
	Origin catalog.Origin
	// PID is 0 unless its worker is connected. Copying is the table whose first rows that is reading, or 0.
	PID     int32
	Copying types.OID
	// Following is set once that worker has applied all that it has been sent, or some of it.
	Following bool
	// Received is the last position that it has heard of, with the times of that message.
	Received            fdw.LSN
	Sent, Heard, Stored time.Time
	// Behind is when the publisher committed the oldest transaction that is known not to have been applied, or zero.
	Behind time.Time
	// Failure is that of the last try, until another gets further.
	Failure                 *pgerr.Error
	ApplyErrors, CopyErrors int64
}

// Lag is how far the tables are behind the publisher. It is not known while the worker is copying, or has not heard from that.
func (s *Status) Lag() (_ time.Duration, known bool) {
	if s.Behind.IsZero() {
		return 0, s.Following
	}
	return max(0, time.Since(s.Behind)), s.Following || s.Failure != nil
}

// Manager runs a worker for each enabled subscription.
type Manager struct {
	host    Host
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu  sync.Mutex
	all map[types.OID]*follower
}

// follower is one subscription's lasting state. Its fields are guarded by the manager's mutex.
type follower struct {
	status Status
	pauses int
	// stop is nil unless a worker is running. It returns once that has ended.
	stop func()
}

// NewManager returns one with no workers.
func NewManager(host Host) *Manager {
	ctx, cancel := context.WithCancel(context.Background())
	return &Manager{host: host, ctx: ctx, cancel: cancel, all: map[types.OID]*follower{}}
}

// Start runs the workers of the stored subscriptions.
func (m *Manager) Start() {
	c := m.host.Catalog()
	for _, database := range catalog.Referrers[*catalog.Database](c, 0) {
		for _, s := range catalog.Referrers[*catalog.Subscription](c, database.OID) {
			m.Pause(s.OID)()
		}
	}
}

// Stop returns once every worker has ended.
func (m *Manager) Stop() {
	m.mu.Lock()
	m.cancel()
	m.mu.Unlock()
	m.running.Wait()
}

// Pause ends a subscription's worker, if it has one. resume starts another, by what the catalog says then.
func (m *Manager) Pause(oid types.OID) (resume func()) {
	m.mu.Lock()
	f := m.all[oid]
	if f == nil {
		f = &follower{}
		m.all[oid] = f
	}
	stop := f.stop
	f.pauses, f.stop = f.pauses+1, nil
	m.mu.Unlock()
	if stop != nil {
		stop()
	}
	return sync.OnceFunc(func() { m.resume(oid, f) })
}

func (m *Manager) resume(oid types.OID, f *follower) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f.pauses--; f.pauses > 0 || m.ctx.Err() != nil {
		return
	}
	c := m.host.Catalog()
	s := catalog.Get[*catalog.Subscription](c, oid)
	if s == nil {
		delete(m.all, oid)
		return
	} else if f.status.Origin.OID == 0 {
		f.status.Origin = *catalog.Find[*catalog.Origin](c, oid, catalog.OriginName)
	}
	if !s.Enabled {
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	done := make(chan struct{})
	f.stop = func() { cancel(); <-done }
	m.running.Go(func() {
		defer cancel()
		disable := m.follow(ctx, s, f)
		if close(done); disable {
			m.disable(s)
		}
	})
}

// Status describes a subscription.
func (m *Manager) Status(oid types.OID) Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.all[oid]; f != nil {
		return f.status
	}
	return Status{}
}

const firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second

// follow runs one worker after another. It reports whether the subscription is to be disabled.
func (m *Manager) follow(ctx context.Context, s *catalog.Subscription, f *follower) (disable bool) {
	report := func(change func(*Status)) {
		m.mu.Lock()
		defer m.mu.Unlock()
		change(&f.status)
	}
	var singlyUntil fdw.LSN
	for pause := firstPause; m.host.Catalog().Object(s.OID) != nil; pause = min(2*pause, longestPause) {
		w := &worker{host: m.host, Subscription: s, origin: m.Status(s.OID).Origin, report: report, singlyUntil: singlyUntil}
		failure := pgerr.From(pgerr.Contain(func() error { return w.run(ctx) }))
		report(func(s *Status) { s.PID, s.Copying, s.Following = 0, 0, false })
		if ctx.Err() != nil {
			return false
		} else if w.committed {
			pause = firstPause
		}
		// The transactions before the one at fault can be applied, if each is committed by itself.
		if w.batched > 1 && w.current > singlyUntil && !isPassing(failure) {
			singlyUntil = w.current
			continue
		}
		if w.batched > 0 && !isPassing(failure) {
			failure = failure.WithWhere("applying the transaction that committed at %s", w.current)
		}
		m.note(s, failure, w.copying, report)
		if s.DisableOnError && !isPassing(failure) {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return false
}

// isPassing reports whether an error says nothing of the data: a lost connection, a deadlock, a cancel or a slot still in use.
func isPassing(err *pgerr.Error) bool {
	return err.Code[:2] == "08" || err.Code[:2] == "40" || err.Code[:2] == "57" || err.Code == pgerr.ObjectInUse
}

func (m *Manager) note(s *catalog.Subscription, failure *pgerr.Error, copying bool, report func(func(*Status))) {
	if last := m.Status(s.OID).Failure; last == nil || last.Message != failure.Message {
		slog.Warn("a subscription has stopped", "subscription", s.Name, "error", failure.Message, "detail", failure.Detail, "hint", failure.Hint, "context", failure.Where)
	}
	report(func(status *Status) {
		if status.Failure = failure; copying {
			status.CopyErrors++
		} else {
			status.ApplyErrors++
		}
	})
}

func (m *Manager) disable(s *catalog.Subscription) {
	ctx, cancel := context.WithCancelCause(m.ctx)
	defer cancel(nil)
	session, err := m.host.Connect(ctx, s, cancel)
	if err == nil {
		defer session.Close()
		_, err = session.Exec(0, "ALTER SUBSCRIPTION "+quote.QuoteIdent(s.Name)+" DISABLE")
	}
	if err != nil {
		slog.Warn("could not disable a subscription", "subscription", s.Name, "error", err)
	}
}
