// Command function is Tributary with two more functions: popcount(int8), and the aggregate geomean(float8).
package main

import (
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

func popcount(out *testbed.Vector, args []*testbed.Vector, rows []int32) error {
	for _, i := range rows {
		out.Words[i] = int64(bits.OnesCount64(uint64(args[0].Words[i])))
	}
	return nil
}

// geomean keeps, for each group, the sum of its logarithms and their number.
type geomean struct{ groups []logSum }

type logSum struct {
	sum   float64
	count int64
}

func (g *geomean) Grow(n int) {
	g.groups = append(g.groups, make([]logSum, max(0, n-len(g.groups)))...)
}
func (g *geomean) Size() int { return 16 * len(g.groups) }

func (g *geomean) Add(args []*testbed.Vector, rows, groups []int32) error {
	for _, i := range rows {
		x := args[0].Floats()[i]
		if x <= 0 {
			return testbed.Errorf("2201E", "cannot take the geometric mean of %g", x)
		}
		g.groups[groups[i]].sum += math.Log(x)
		g.groups[groups[i]].count++
	}
	return nil
}

func (g *geomean) Result(out *testbed.Vector, from, to int) error {
	for _, group := range g.groups[from:to] {
		if group.count == 0 {
			out.Append(testbed.Value{Null: true})
		} else {
			out.Append(testbed.FloatValue(math.Exp(group.sum / float64(group.count))))
		}
	}
	return nil
}

// State and Merge let each worker take some of the rows.
func (g *geomean) State(out []*testbed.Vector, from, to int) error {
	for _, group := range g.groups[from:to] {
		out[0].Append(testbed.FloatValue(group.sum))
		out[1].Append(testbed.Value{Word: group.count})
	}
	return nil
}

func (g *geomean) Merge(state []*testbed.Vector, rows, groups []int32) error {
	for _, i := range rows {
		g.groups[groups[i]].sum += state[0].Floats()[i]
		g.groups[groups[i]].count += state[1].Words[i]
	}
	return nil
}

var extensions = testbed.Extensions{
	Functions: []testbed.Function{{Name: "popcount", Args: []string{"int8"}, Result: "int4", Kernel: popcount}},
	Aggregates: []testbed.Aggregate{{
		Name: "geomean", Args: []string{"float8"}, Result: "float8", State: []string{"float8", "int8"},
		New: func() testbed.Accumulator { return &geomean{} },
	}},
}

func main() { launch.Main(extensions) }
