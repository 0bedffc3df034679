package exec

import (
	"context"
	"fmt"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// sharedState is what the copies of one node have in common. The leader prepares it before any worker starts.
type sharedState interface {
	prepare(ctx context.Context) error
	release()
}

// team is the shared state below one Gather.
type team struct {
	byNode map[plan.Node]sharedState
	all    []sharedState
	size   int
	// session is that of the goroutine that opens the Gather.
	session builtin.Session
}

// shared returns the state that all copies of a parallel node use, or a serial node's own, which it must prepare itself.
func shared[T sharedState](b builder, node plan.Node, parallel bool, create func() T) T {
	if !parallel {
		return create()
	}
	if b.team.byNode[node] == nil {
		state := create()
		b.team.byNode[node] = state
		b.team.all = append(b.team.all, state)
	}
	return b.team.byNode[node].(T)
}

// gather runs a copy of its input in the leader and in each worker that it can get.
type gather struct {
	// Operator combines the copies of this run.
	Operator
	combine  func(leader Operator, workers []Operator) Operator
	budget   *WorkerBudget
	team     *team
	copies   []Operator // the leader's is first
	workers  int
	node     *plan.Gather
	measures *Measures
}

func (b builder) gather(n *plan.Gather) Operator {
	b.team, b.mayStopEarly = &team{byNode: map[plan.Node]sharedState{}, session: b.env.Session}, false
	b = b.aside()
	g := &gather{budget: b.run.Workers, team: b.team, node: n, measures: b.run.Measures}
	b.team.size = 1 + min(n.Workers, b.run.Settings.MaxParallelWorkers)
	for b.worker = 0; b.worker < b.team.size; b.worker++ {
		if b.worker > 0 {
			b.lane = fmt.Sprint("worker ", b.worker)
		}
		op := b.build(n.Input)
		if len(n.Keys) > 0 {
			op = b.withKeys(op, n.Columns(), n.Keys)
		}
		g.copies = append(g.copies, op)
	}
	g.combine = func(leader Operator, workers []Operator) Operator {
		if len(n.Keys) == 0 {
			return b.exchange(leader, workers...)
		}
		inputs := []Operator{leader}
		for _, op := range workers {
			inputs = append(inputs, b.prefetch(op))
		}
		return newMerger(inputs, expr.Kinds(n.Columns()), b.run.Settings.BatchSize)
	}
	return g
}

func (g *gather) Open(ctx context.Context) error {
	for _, state := range g.team.all {
		if err := state.prepare(ctx); err != nil {
			return err
		}
	}
	g.workers = g.budget.take(len(g.copies) - 1)
	g.measures.update(g.node, func(a *explain.Actual) { a.Workers = int64(g.workers) })
	g.Operator = g.combine(g.copies[0], g.copies[1:1+g.workers])
	return g.Operator.Open(ctx)
}

func (g *gather) Close() {
	if g.Operator != nil {
		g.Operator.Close()
	}
	g.budget.free.Add(int64(g.workers))
	g.Operator, g.workers = nil, 0
	for _, state := range g.team.all {
		state.release()
	}
}
