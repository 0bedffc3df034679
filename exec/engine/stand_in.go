package engine

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/binder"
)

// standIn implements exec.StandIn. It answers from its own copy of the view, and leaves the rest to the session.
type standIn struct {
	view
	original
}

// original puts the session's methods a level below the view's, which so take precedence.
type original struct{ *Session }

// StandIn implements exec.Host.
func (s *Session) StandIn() operator.StandIn {
	in := &standIn{original: original{s}}
	in.Refresh()
	return in
}

// Refresh implements exec.StandIn.
func (in *standIn) Refresh() {
	relations := in.Session.relations()
	in.view = in.Session.view
	in.relations = func() *binder.Relations { return relations }
	in.format.Relations = &in.view
}
