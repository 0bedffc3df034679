package txn

import (
	"runtime"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// attempts takes snapshots of servers 1 and 2, and calls between after the first of each attempt.
type attempts struct {
	count    int
	deferred bool
	between  func(attempt int)
}

func (a *attempts) Take(c *Cut) bool {
	a.count++
	_ = c.Took(1)
	a.between(a.count)
	_ = c.Took(2)
	return a.deferred
}

func (*attempts) Drop() {}

func (g *gate) pass(places ...Place) { g.leave(g.enter(places, nil, 0)) }

func (g *gate) paused() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.pauses) > 0
}

func takeCut(t *testing.T, m *Manager, a *attempts) *Cut {
	t.Helper()
	cut, err := m.Begin(&Owner{}).TakeCut(t.Context(), nil, []Place{1, 2}, []Place{2}, a)
	if err != nil {
		t.Fatal(err)
	}
	return cut
}

func TestOtherCommitsCostAReaderNothing(t *testing.T) {
	m := NewManager()
	stalled := m.gate.enter([]Place{1, 2, 3}, nil, 0)
	m.gate.markVisible(stalled, 1)
	m.gate.markVisible(stalled, 2)
	a := &attempts{between: func(int) {
		m.gate.pass(2)
		m.gate.pass(1, 3)
	}}
	if takeCut(t, m, a); a.count != 1 {
		t.Errorf("it took %d attempts", a.count)
	}
}

// The second commit can pass only once the pause has run out.
func TestReaderPausesCommitsOnRetryAndNotForLong(t *testing.T) {
	m := NewManager()
	a := &attempts{between: func(attempt int) {
		if attempt <= 2 {
			m.gate.pass(1, 2)
		}
	}}
	if takeCut(t, m, a); a.count != 3 || m.gate.paused() {
		t.Errorf("after %d attempts, paused is %t", a.count, m.gate.paused())
	}
}

func TestLateSnapshotFailsRatherThanTear(t *testing.T) {
	m := NewManager()
	cut := takeCut(t, m, &attempts{deferred: true, between: func(int) {}})
	defer cut.Release()
	if err := cut.Took(2); err != nil {
		t.Fatal(err)
	}
	m.gate.pass(2)
	if err := cut.Took(2); !pgerr.Is(err, pgerr.SerializationFailure) {
		t.Fatalf("got %v", err)
	}
}

func TestACommitWaitsForASnapshotThatCouldMissAnEarlierOne(t *testing.T) {
	m := NewManager()
	done := make(chan struct{})
	a := &attempts{between: func(int) {
		m.gate.pass(2) // nothing precedes it
		m.gate.pass(1) // its server's snapshot has been taken
		go func() {
			defer close(done)
			m.gate.pass(2)
		}()
		for queued := false; !queued; runtime.Gosched() {
			m.gate.mu.Lock()
			queued = len(m.gate.inFlight) > 0 && m.gate.inFlight[0].queued
			m.gate.mu.Unlock()
		}
	}}
	if takeCut(t, m, a); a.count != 1 {
		t.Errorf("it took %d attempts", a.count)
	}
	<-done
}

// The second commit can pass only once the pause has run out.
func TestSnapshotsOutOfOrderAreTakenAgain(t *testing.T) {
	m := NewManager()
	a := &attempts{between: func(attempt int) {
		if attempt == 1 {
			m.gate.pass(1)
			m.gate.pass(2)
		}
	}}
	if takeCut(t, m, a); a.count != 2 || m.gate.paused() {
		t.Errorf("after %d attempts, paused is %t", a.count, m.gate.paused())
	}
}
