package flow

import (
	"context"
	"fmt"

	"github.com/tributarydb/tributary/exec/internal/sorting"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// gather runs a copy of its input in the leader and in each worker that it can get.
type gather struct {
	// Operator combines the copies of this run.
	operator.Operator
	combine  func(leader operator.Operator, workers []operator.Operator) operator.Operator
	budget   *operator.WorkerBudget
	team     *operator.Team
	copies   []operator.Operator // the leader's is first
	workers  int
	node     *plan.Gather
	measures *operator.Measures
}

// NewGather returns the operator of a Gather.
func NewGather(b operator.Builder, n *plan.Gather) operator.Operator {
	b.Team = &operator.Team{ByNode: map[plan.Node]operator.SharedState{}, Session: b.Env.Session}
	b = b.Eager().Aside()
	g := &gather{budget: b.Run.Workers, team: b.Team, node: n, measures: b.Run.Measures}
	b.Team.Size = 1 + min(n.Workers, b.Run.Settings.MaxParallelWorkers)
	for b.Worker = 0; b.Worker < b.Team.Size; b.Worker++ {
		if b.Worker > 0 {
			b.Lane = fmt.Sprint("worker ", b.Worker)
		}
		op := b.Build(n.Input)
		if len(n.Keys) > 0 {
			op = withKeys(b, op, n.Columns(), n.Keys)
		}
		g.copies = append(g.copies, op)
	}
	g.combine = func(leader operator.Operator, workers []operator.Operator) operator.Operator {
		if len(n.Keys) == 0 {
			all := newExchange(b, leader, workers...)
			all.batchSize = b.Run.Settings.BatchSize
			return all
		}
		inputs := []operator.Operator{leader}
		for _, op := range workers {
			inputs = append(inputs, prefetch(b, op))
		}
		return sorting.NewMerger(inputs, expr.Kinds(n.Columns()), b.Run.Settings.BatchSize)
	}
	return g
}

func (g *gather) Open(ctx context.Context) error {
	for _, state := range g.team.All {
		if err := state.Prepare(ctx); err != nil {
			return err
		}
	}
	g.workers = g.budget.Take(len(g.copies) - 1)
	g.measures.Update(g.node, func(a *explain.Actual) { a.Workers = int64(g.workers) })
	g.Operator = g.combine(g.copies[0], g.copies[1:1+g.workers])
	return g.Operator.Open(ctx)
}

func (g *gather) Close() {
	if g.Operator != nil {
		g.Operator.Close()
	}
	g.budget.Return(g.workers)
	g.Operator, g.workers = nil, 0
	for _, state := range g.team.All {
		state.Release()
	}
}
