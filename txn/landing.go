package txn

import (
	"context"
	"slices"
)

// A two-phase commit is visible here once it is decided, and on each server as that one hears of it. Whoever has seen
// it in one place must not then miss it in another, so a read of a server waits for the second phases that are under way.

// decide marks a passage as one of those, from when its transaction's timestamp is published until it is owed.
func (g *gate) decide(p *passage, t *Txn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	p.decider = t
}

// Landing lists the second phases that a read which starts now has to wait for.
type Landing struct {
	gate     *gate
	passages []*passage
}

// Landing returns nil if there are none.
func (m *Manager) Landing() *Landing {
	c, g := m.coordinator, &m.gate
	if c == nil || c.deciding.Load() == 0 {
		return nil
	}
	watermark := m.published()
	g.mu.Lock()
	defer g.mu.Unlock()
	l := &Landing{gate: g}
	for _, p := range g.passages {
		if p.decider != nil && p.decider.timestamp() != 0 && p.decider.timestamp() <= watermark {
			l.passages = append(l.passages, p)
		}
	}
	if l.passages == nil {
		return nil
	}
	return l
}

// Await returns once those that make some changes have landed on some servers, or are owed to them. l may be nil.
func (l *Landing) Await(ctx context.Context, servers []Place, changes Changes) error {
	if l == nil {
		return nil
	}
	for _, p := range l.passages {
		pending := func(place, _ Place) bool { return p.decider != nil && slices.Contains(servers, place) }
		if changes == AnyChanges || p.changes&changes != 0 {
			if err := l.gate.await(ctx, p, pending, func() {}); err != nil {
				return err
			}
		}
	}
	return nil
}
