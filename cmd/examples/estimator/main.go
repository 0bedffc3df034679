// Command estimator is Tributary with an estimator that remembers true counts and can be made wrong on purpose,
// and with a greedy order of joins. They show what wrong estimates cost, and what the search is worth.
//
//	SET estimator = feedback; EXPLAIN ANALYZE ...;   -- later plans use the counts of this run
//	SET feedback.error = 100;                        -- each estimate is off by a factor of up to 100
//	SET join_order = greedy;
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// feedback has the last true count of each relation that has been seen. It does not notice when a table changes.
type feedback struct {
	mu     sync.Mutex
	counts map[string]float64
}

func (f *feedback) observe(_ testbed.Settings, r testbed.Relation, rows float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts[r.Key] = rows
}

func (f *feedback) rows(s testbed.Settings, r testbed.Relation) float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows, seen := f.counts[r.Key]
	if !seen || !s.Bool("feedback.remember") {
		rows = r.Rows
	}
	// The error comes from the key, so that a relation has one estimate however it is reached.
	hash := sha256.Sum256([]byte(s.Text("feedback.seed") + r.Key))
	exponent := float64(int32(binary.BigEndian.Uint32(hash[:]))) / math.MaxInt32
	return rows * math.Pow(s.Number("feedback.error"), exponent)
}

// greedy always makes the join that yields the fewest rows.
func greedy(g testbed.JoinGraph) testbed.JoinTree {
	trees := g.Leaves()
	for len(trees) > 1 {
		var best testbed.JoinTree
		var first, second int
		for i, a := range trees {
			for j, b := range trees[:i] {
				if joined := g.Join(b, a); g.Linked(b, a) && (best == nil || joined.Rows() < best.Rows()) {
					best, first, second = joined, j, i
				}
			}
		}
		if best == nil { // only cross products are left
			return g.Cheapest(trees...)
		}
		trees[first] = best
		trees = slices.Delete(trees, second, second+1)
	}
	return trees[0]
}

func extensions() testbed.Extensions {
	f := &feedback{counts: map[string]float64{}}
	return testbed.Extensions{
		Estimators: map[string]testbed.Estimator{"feedback": {Rows: f.rows, Observe: f.observe}},
		JoinOrders: map[string]testbed.JoinOrder{"greedy": greedy},
		Settings: []testbed.Setting{
			{Name: "feedback.remember", Type: "bool", Default: "on", Description: "Uses the true counts that have been seen."},
			{Name: "feedback.error", Type: "real", Default: "1", Min: 1, Max: 1e6, Description: "The greatest factor by which an estimate is made wrong."},
			{Name: "feedback.seed", Type: "integer", Default: "0", Description: "Chooses the errors."},
		},
	}
}

func main() { launch.Main(extensions()) }
