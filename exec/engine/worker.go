package engine

import (
	"context"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/binder"
)

// workerSession implements operator.StandIn. It has a copy of the session's view, and besides that only what any
// goroutine may use. It is no builtin.LiveSession, so nothing that a worker computes can change the session.
type workerSession struct {
	view
	ctx     *atomic.Pointer[context.Context]
	account *operator.Account
	// original is read only by Refresh, on the session's goroutine.
	original *view
}

var _ syscat.Reader = (*workerSession)(nil)

// StandIn implements operator.Host.
func (s *Session) StandIn() operator.StandIn {
	w := &workerSession{ctx: &s.sharedCtx, account: s.Memory(), original: &s.view}
	w.Refresh()
	return w
}

// Refresh implements operator.StandIn.
func (w *workerSession) Refresh() {
	relations := w.original.relations()
	w.view = *w.original
	w.relations = func() *binder.Relations { return relations }
	w.format.Relations = &w.view
}

// Context implements builtin.Session.
func (w *workerSession) Context() context.Context { return *w.ctx.Load() }

// Reserve implements builtin.Session.
func (w *workerSession) Reserve(bytes int64) error { return w.account.Reserve(bytes) }
