package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/memory"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// Memory implements operator.Host.
func (s *Session) Memory() *operator.Account { return &s.memory.Account }

// Reserve implements builtin.Session.
func (s *Session) Reserve(bytes int64) error { return s.memory.Account.Reserve(bytes) }

func (e *Engine) memoryConsumers() (all []*memory.Consumer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.sessions {
		all = append(all, s.memory)
	}
	return all
}

// evictable implements memory.Session.
type evictable struct{ session *Session }

func (v evictable) Activity() memory.Activity {
	s := v.session
	s.mu.Lock()
	activity, running, stopped := memory.Activity{Since: s.statementTime}, s.running, s.ctx.Err() != nil
	s.mu.Unlock()
	switch {
	case !running:
	case stopped:
		activity.State = memory.Stopping
	case v.AwaitsClient() || s.sleeping.Load() || len(s.engine.txns.Blockers(s.owner)) > 0:
		activity.State = memory.Waiting
	default:
		activity.State = memory.Working
	}
	return activity
}

func (v evictable) AwaitsClient() bool {
	client, ok := v.session.client.(interface{ Awaited() bool })
	return ok && client.Awaited()
}

func (v evictable) Stop(reason error)          { v.session.Stop(reason) }
func (v evictable) Hangup(reason *pgerr.Error) { v.session.client.Hangup(reason) }
