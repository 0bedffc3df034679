package engine

import (
	"cmp"
	"maps"
	"slices"
)

// suspect is a session that might be made to give up its memory.
type suspect struct {
	session *Session
	// weight is what it is known to hold.
	weight int64
	state  suspectState
	since  int64
}

// suspectState orders those that are not known to hold much, from the least likely to do so.
type suspectState uint8

const (
	idleSuspect suspectState = iota
	stoppingSuspect
	waitingSuspect
	workingSuspect
)

// weight counts the statement's largest allocation too, since values in variables and buffers belong to no holding.
func (s *Session) weight() int64 {
	return max(s.account.Held(), s.largest.Load()) + s.owner.Written.Load()
}

// stopping reports whether the session is about to let go of its memory.
func (s *Session) stopping() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running && s.ctx.Err() != nil
}

func (s *Session) awaitsClient() bool {
	client, ok := s.client.(interface{ Awaited() bool })
	return ok && client.Awaited()
}

func (s *Session) waiting() bool {
	return s.awaitsClient() || s.sleeping.Load() || len(s.engine.txns.Blockers(s.owner)) > 0
}

func (s *Session) suspect() suspect {
	s.mu.Lock()
	v, running := suspect{session: s, weight: s.weight(), since: s.statementTime}, s.running
	s.mu.Unlock()
	switch {
	case s.stopping():
		v.state = stoppingSuspect
	case !running:
	case s.waiting():
		v.state = waitingSuspect
	default:
		v.state = workingSuspect
	}
	return v
}

// chooseVictim returns the session that holds the most. Failing that, it is the statement that has run
// the longest, and one that only waits comes last. The suspect has no session if ending none could help.
func (e *Engine) chooseVictim() (victim suspect) {
	e.mu.Lock()
	sessions := slices.Collect(maps.Values(e.sessions))
	e.mu.Unlock()
	suspects, known := make([]suspect, len(sessions)), int64(0)
	for i, s := range sessions {
		suspects[i] = s.suspect()
		known += suspects[i].weight
	}
	for _, v := range suspects {
		// A modest holder is not to blame, unless such holders together are.
		if limit := e.settings.MaxServerMemory; v.weight < limit/8 && known < limit/2 {
			v.weight = 0
		}
		if (v.weight > 0 || v.state >= waitingSuspect) &&
			cmp.Or(cmp.Compare(v.weight, victim.weight), cmp.Compare(v.state, victim.state), cmp.Compare(victim.since, v.since)) > 0 {
			victim = v
		}
	}
	return victim
}

// evict ends the statement. It ends the connection if that is the only way to have the memory back:
// an idle session's cursors have no statement, and one that waits for its client heeds nothing else.
func (v suspect) evict() {
	s := v.session
	reason := errOutOfMemory.WithDetail("The server's heap has reached max_server_memory, and this session held the most.")
	if v.weight == 0 {
		reason = errOutOfMemory.WithDetail("The server's heap has passed max_server_memory, and this statement had run the longest.")
	}
	if v.state <= stoppingSuspect && s.awaitsClient() {
		s.client.Hangup(reason)
	} else {
		s.stop(reason)
	}
}
