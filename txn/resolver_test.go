package txn

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// slowServers is a log that owes some commits, and servers that each take a moment to hear of them.
type slowServers struct {
	Log
	decisions map[string]Decision

	mu               sync.Mutex
	busy, mostAtOnce int
	sizes            []int
}

func (s *slowServers) Load() (Stored, error) {
	return Stored{Cluster: "this", Decisions: s.decisions}, nil
}
func (s *slowServers) Database(Participant) Database            { return s }
func (*slowServers) StartRun(Amendment)                         {}
func (*slowServers) Enlist(Participant)                         {}
func (*slowServers) Forget(string, Amendment)                   {}
func (*slowServers) Waits(context.Context) []Wait               { return nil }
func (*slowServers) Prepared(context.Context) ([]string, error) { return nil, nil }
func (*slowServers) Promoted(context.Context) (bool, error)     { return false, nil }

func (s *slowServers) Resolve(_ context.Context, ids []Branch, _ bool) []error {
	s.mu.Lock()
	s.busy++
	s.mostAtOnce, s.sizes = max(s.mostAtOnce, s.busy), append(s.sizes, len(ids))
	s.mu.Unlock()
	time.Sleep(retryInterval / 10)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	return make([]error, len(ids))
}

func TestResolversAreCappedAndSendInBulk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &slowServers{decisions: map[string]Decision{}}
		for i := range 10 {
			s.decisions[fmt.Sprint(i)] = Decision{participant(1): "", participant(2): "", participant(3): "", participant(4): "", participant(5): ""}
		}
		c, err := NewManager().Coordinate(s, s, Limits{Prepared: 100, Resolvers: 2})
		if err != nil {
			t.Fatal(err)
		}
		c.Start()
		time.Sleep(retryInterval)
		left := len(c.ForeignTransactions())
		c.Stop()
		if got := fmt.Sprint(left, s.mostAtOnce, s.sizes); got != "0 2 [10 10 10 10 10]" {
			t.Errorf("left, most at once and sizes of the sends: got %s", got)
		}
	})
}
