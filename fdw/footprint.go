package fdw

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// FootprintOf surveys a finished plan.
func FootprintOf(root plan.Node) (f Footprint) {
	plan.Any(root, func(node plan.Node) bool {
		for _, e := range plan.Exprs(node) {
			e.Walk(f.noteCall)
		}
		switch n := node.(type) {
		case *plan.ForeignScan:
			f.Scans++
			if n.Remote.Locks() {
				_, writes := n.Pushed.(*plan.Modify)
				f.Locks, f.Writes = true, f.Writes || writes
			} else {
				f.Reads++
			}
		case *plan.Scan:
			f.Local = f.Local || !n.Relation.BuiltIn()
		}
		return false
	})
	if f.Scans == 0 {
		return f
	}
	for server, n := range visits(root) {
		f.Servers = append(f.Servers, server)
		if n > 1 {
			f.Revisited = append(f.Revisited, server)
		}
	}
	return f
}

func (f *Footprint) noteCall(e *expr.Expr) {
	if fn := e.Func; fn != nil && fn.Routine != 0 && fn.Volatility != builtin.Volatile && !slices.Contains(f.StableCalls, fn.Routine) {
		f.StableCalls = append(f.StableCalls, fn.Routine)
	}
	for _, inner := range e.Inner {
		inner.Walk(f.noteCall)
	}
}

// visits counts, for each server, the moments at which scans of it may be opened. Any count above 1 means many.
func visits(node plan.Node) map[types.OID]int {
	total, together := map[types.OID]int{}, map[types.OID]int{}
	include := func(input plan.Node, times int) {
		for server, n := range visits(input) {
			total[server] += n * times
		}
	}
	inputs := plan.Inputs(node)
	switch n := node.(type) {
	case *plan.ForeignScan:
		total[n.Server.OID] = 1
	case *plan.Join:
		if len(n.Params) > 0 {
			include(n.Right, 2)
			inputs = inputs[:1]
		}
	case *plan.RecursiveUnion:
		include(n.Step, 2)
		inputs = []plan.Node{n.Start}
	case *plan.Append:
		inputs = nil
		for i, input := range n.Inputs {
			if n.Async == nil || !n.Async[i] {
				inputs = append(inputs, input)
				continue
			}
			for server, count := range visits(input) {
				together[server] = max(together[server], count)
			}
		}
	}
	for _, input := range inputs {
		include(input, 1)
	}
	for _, s := range plan.Subqueries(node) {
		if len(s.Params) > 0 { // it runs for each outer row
			include(s.Input, 2)
		} else {
			include(s.Input, 1)
		}
	}
	for server, n := range together {
		total[server] += n
	}
	return total
}
