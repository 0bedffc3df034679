package conformance

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server/testbed"
)

// fickle starts, cancels and reads children at random.
type fickle struct{ cancels int }

func (p *fickle) Choose(s testbed.Schedule) int {
	children := s.Children()
	s.Start(rand.IntN(len(children)))
	if p.cancels < 3 && s.Cancel(rand.IntN(len(children))) {
		p.cancels++
	}
	for i := rand.IntN(len(children)); ; i = (i + 1) % len(children) {
		if children[i].State != testbed.Done {
			return i
		}
	}
}

// rebuild makes each node again from its parts, in another shape where it can.
func rebuild(p testbed.Planner, n testbed.Node) testbed.Node {
	inputs := n.Inputs()
	switch calls, plain := n.Aggregates(); {
	case n.Kind() == testbed.Join && n.JoinType() == "Inner" && inputs != nil && n.Conditions() != nil:
		return p.Filter(p.Join("Inner", inputs[1], inputs[0], n.Conditions()[0]), n.Conditions()[1:]...)
	case plain:
		var keys []testbed.Expr
		for _, key := range n.Keys(0) {
			keys = append(keys, key.Expr)
		}
		return p.Group(inputs[0], keys, calls)
	case n.Kind() == testbed.Join || n.Kind() == testbed.Append:
		return p.WithInputs(n, inputs...)
	}
	return nil
}

// halves reads a table as the rows where its first column is NULL, and then the others.
func halves(p testbed.Planner, n testbed.Node) testbed.Node {
	if n.Table() != "u" || len(n.Columns()) == 0 {
		return nil
	}
	other := p.Copy(n)
	return p.Append(p.Filter(n, p.Call("IS NULL", p.Ref(n.Columns()[0]))), p.Filter(other, p.Call("IS NOT NULL", p.Ref(other.Columns()[0]))))
}

func backwards(g testbed.JoinGraph) testbed.JoinTree {
	leaves := g.Leaves()
	slices.Reverse(leaves)
	if first := g.Join(leaves[0], leaves[1]); first != nil {
		leaves = append(leaves[2:], first)
	}
	return g.Cheapest(leaves...)
}

func TestSoundAdditionsPass(t *testing.T) {
	for name, x := range map[string]testbed.Extensions{
		"policy": {AppendPolicies: map[string]func(testbed.Settings) testbed.AppendPolicy{"fickle": func(testbed.Settings) testbed.AppendPolicy { return &fickle{} }}},
		"order":  {JoinOrders: map[string]testbed.JoinOrder{"backwards": backwards}},
		"copy":   {Rewrites: []testbed.Rewrite{{Name: "halves", Apply: halves}}},
		"phases": {Rewrites: []testbed.Rewrite{{Name: "rebuild", Phase: testbed.AfterJoinOrder, Apply: rebuild}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := Check(t.Context(), x, ""); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestARewriteThatChangesAnAnswerFails(t *testing.T) {
	t.Parallel()
	err := Check(t.Context(), testbed.Extensions{Rewrites: []testbed.Rewrite{{Name: "first", Apply: func(p testbed.Planner, n testbed.Node) testbed.Node {
		return p.Limit(n, p.Const("int8", "1000"), nil)
	}}}}, "")
	if err == nil || !strings.Contains(err.Error(), "the answer differs") {
		t.Errorf("got %v", err)
	}
}
