package engine

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
)

var _ builtin.LiveSession = (*Session)(nil)

// Context implements builtin.Session.
func (s *Session) Context() context.Context { return *s.sharedCtx.Load() }

// Sleep implements builtin.LiveSession.
func (s *Session) Sleep(d time.Duration) error {
	s.sleeping.Store(true)
	defer s.sleeping.Store(false)
	select {
	case <-time.After(d):
		return nil
	case <-s.Context().Done():
		return context.Cause(s.Context())
	}
}

// Random implements builtin.Seedable.
func (s *Session) Random() *rand.PCG { return s.random }

// Sequences implements builtin.LiveSession.
func (s *Session) Sequences() builtin.Sequences { return &s.sequences }

// AdvisoryLocks implements builtin.LiveSession.
func (s *Session) AdvisoryLocks() builtin.AdvisoryLocks { return &s.advisory }

// Blockers implements builtin.LiveSession.
func (s *Session) Blockers(pid int32) []int32 {
	if other := s.engine.session(pid); other != nil {
		pids := s.engine.txns.Blockers(other.owner)
		for _, process := range s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).Activity(s.ctx, pid) {
			for _, blocker := range process.Blockers {
				if !slices.Contains(pids, blocker) {
					pids = append(pids, blocker)
				}
			}
		}
		return pids
	}
	return nil
}
