package operator

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/plan"
)

// SharedState is what the copies of one node have in common. The leader prepares it before any worker starts.
type SharedState interface {
	Prepare(ctx context.Context) error
	Release()
}

// Team is the shared state below one Gather.
type Team struct {
	ByNode map[plan.Node]SharedState
	All    []SharedState
	Size   int
	// Session is that of the goroutine that opens the Gather.
	Session builtin.Session
}

// Shared returns the state that all copies of a parallel node use, or a serial node's own, which it must prepare itself.
func Shared[T SharedState](b Builder, node plan.Node, parallel bool, create func() T) T {
	if !parallel {
		return create()
	}
	if b.Team.ByNode[node] == nil {
		state := create()
		b.Team.ByNode[node] = state
		b.Team.All = append(b.Team.All, state)
	}
	return b.Team.ByNode[node].(T)
}
