package engine

import (
	"context"
	"math/rand/v2"
	"time"
)

// Context implements builtin.Session.
func (s *Session) Context() context.Context { return *s.sharedCtx.Load() }

// Sleep implements builtin.Session.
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
