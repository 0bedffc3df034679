package txn

import (
	"context"
	"slices"
)

// decide marks a commit as in its second phase, which lasts until it is delivered or left to the resolver.
func (g *gate) decide(p *inFlightCommit, t *Txn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	p.decider = t
}

// SecondPhases lists the commits that are visible here and still being delivered to their servers.
// A read that starts now has to wait for them (invariant 3 in consistent_reads.go).
type SecondPhases struct {
	gate     *gate
	inFlight []*inFlightCommit
}

// SecondPhases returns nil if there are none.
func (m *Manager) SecondPhases() *SecondPhases {
	c, g := m.coordinator, &m.gate
	if c == nil || c.deciding.Load() == 0 {
		return nil
	}
	watermark := m.published()
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &SecondPhases{gate: g}
	for _, p := range g.inFlight {
		if p.decider != nil && p.decider.CommitTimestamp() != 0 && p.decider.CommitTimestamp() <= watermark {
			s.inFlight = append(s.inFlight, p)
		}
	}
	if s.inFlight == nil {
		return nil
	}
	return s
}

// Await returns once those that make some changes are visible on some servers, or have been left to the resolver. s may be nil.
func (s *SecondPhases) Await(ctx context.Context, servers []Place, changes Changes) error {
	if s == nil {
		return nil
	}
	for _, p := range s.inFlight {
		pending := func(place, _ Place) bool { return p.decider != nil && slices.Contains(servers, place) }
		if changes == AnyChanges || p.changes&changes != 0 {
			if err := s.gate.await(ctx, p, pending, func() {}); err != nil {
				return err
			}
		}
	}
	return nil
}
