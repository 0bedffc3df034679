// Command appendpolicy is Tributary with another way to schedule an Append. The built-in one asks every shard at once.
// Under a LIMIT, this one asks the shards that have answered fastest, and the others only if those fall short or are late.
//
//	SET append_policy = fastest_first; SET defer_foreign_snapshots = on;
package main

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// latencies has a moving average of each server's time to a first row. All sessions share it.
var latencies = struct {
	sync.Mutex
	of map[string]time.Duration
}{of: map[string]time.Duration{}}

// fastestFirst is the policy of one run.
type fastestFirst struct {
	patience float64
	// order lists the children from the fastest. A server that is not yet known counts as the fastest, and so gets tried.
	order    []int
	expected []time.Duration
}

func (p *fastestFirst) Choose(s testbed.Schedule) int {
	children := s.Children()
	p.learn(children)
	// coming is how many rows the children so far are expected to add.
	choice, coming := testbed.Wait, 0.0
	for _, i := range p.order {
		if children[i].State == testbed.Waiting && coming < float64(s.Wanted()) {
			s.Start(i)
			s.Count("Children Started", 1)
		}
		c := children[i]
		if c.State == testbed.Waiting || c.State == testbed.Done {
			continue
		} else if c.Ready() && choice == testbed.Wait {
			choice = i
		}
		switch left := time.Duration(p.patience*float64(p.expected[i])) + time.Millisecond - c.Elapsed; {
		case c.State == testbed.Fetched:
			coming += float64(c.Rows - c.Read)
		case c.FirstRow > 0 || c.Local:
			coming += max(c.Estimate, float64(c.Rows)) - float64(c.Read)
		case left > 0: // a late one counts for nothing, so the next is started beside it
			coming += c.Estimate
			s.WakeAfter(left)
		}
	}
	return choice
}

// learn orders the children on the first call, and on later ones notes how long they have taken.
func (p *fastestFirst) learn(children []testbed.Child) {
	latencies.Lock()
	defer latencies.Unlock()
	if p.order == nil {
		for i, c := range children {
			p.order, p.expected = append(p.order, i), append(p.expected, latencies.of[c.Server])
		}
		slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(p.expected[a], p.expected[b]) })
	}
	for i, c := range children {
		// One that has yet to answer will take at least as long as it has so far. One stall should not condemn a server.
		if took, was := cmp.Or(c.FirstRow, c.Elapsed), p.expected[i]; !c.Local && (c.FirstRow > 0 || took > was) {
			latencies.of[c.Server] = (3*cmp.Or(was, took) + min(took, 3*cmp.Or(was, took))) / 4
		}
	}
}

var extensions = testbed.Extensions{
	AppendPolicies: map[string]func(testbed.Settings) testbed.AppendPolicy{
		"fastest_first": func(s testbed.Settings) testbed.AppendPolicy {
			return &fastestFirst{patience: s.Number("fastest_first.patience")}
		},
	},
	Settings: []testbed.Setting{{
		Name: "fastest_first.patience", Type: "real", Default: "2", Min: 0, Max: 1000,
		Description: "How many times its usual latency a shard may take before another is asked.",
	}},
}

func main() { launch.Main(extensions) }
