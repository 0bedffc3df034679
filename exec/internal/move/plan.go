package move

import (
	"cmp"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// load is a shard as the planner sees it.
type load struct {
	catalog.Placement
	bytes  int64
	pinned bool
}

// baseWeight is what a shard weighs besides its rows, so that empty ones are spread by their number.
const baseWeight = 32 << 10

func (l load) weight() float64 { return float64(l.bytes + baseWeight) }

// step moves a shard to a server.
type step struct {
	catalog.Placement
	to types.OID
}

// balance is a plan in the making. No shard moves twice in one.
type balance struct {
	loads []load
	// open has the servers that take shards.
	open    []types.OID
	weights map[types.OID]float64
	steps   []step
}

func newBalance(loads []load, open []types.OID) *balance {
	b := &balance{loads: slices.Clone(loads), open: slices.Clone(open), weights: map[types.OID]float64{}}
	slices.SortStableFunc(b.loads, func(x, y load) int { return cmp.Compare(y.bytes, x.bytes) })
	for _, l := range loads {
		b.weights[l.Server] += l.weight()
	}
	return b
}

func (b *balance) byWeight(x, y types.OID) int { return cmp.Compare(b.weights[x], b.weights[y]) }

func (b *balance) move(l *load, to types.OID) {
	b.steps = append(b.steps, step{l.Placement, to})
	b.weights[l.Server] -= l.weight()
	b.weights[to] += l.weight()
	l.Server, l.pinned = to, true
}

// drain gives each shard of some servers, largest first, to the lightest open one.
func (b *balance) drain(servers []types.OID) {
	for i := range b.loads {
		if l := &b.loads[i]; !l.pinned && slices.Contains(servers, l.Server) {
			b.move(l, slices.MinFunc(b.open, b.byWeight))
		}
	}
}

// even moves shards until every open server is within a fraction of the mean, or no move helps.
func (b *balance) even(threshold float64) {
	var mean float64
	for _, server := range b.open {
		mean += b.weights[server] / float64(len(b.open))
	}
	for moved := true; moved; {
		slices.SortStableFunc(b.open, b.byWeight)
		lightest := b.open[0]
		moved = false
		for _, from := range slices.Backward(b.open[1:]) {
			if b.weights[from] <= mean*(1+threshold) && b.weights[lightest] >= mean*(1-threshold) {
				return
			} else if l := b.bestOf(from, b.weights[from]-b.weights[lightest]); l != nil {
				b.move(l, lightest)
				moved = true
				break
			}
		}
	}
}

// bestOf returns the shard of a server that best closes its gap to another, or nil. One that would all but reverse the gap is not worth moving.
func (b *balance) bestOf(server types.OID, gap float64) (best *load) {
	const worthwhile = 0.75
	for i := range b.loads {
		l := &b.loads[i]
		if l.Server == server && !l.pinned && l.weight() <= gap*worthwhile && (best == nil || math.Abs(gap/2-l.weight()) < math.Abs(gap/2-best.weight())) {
			best = l
		}
	}
	return best
}
