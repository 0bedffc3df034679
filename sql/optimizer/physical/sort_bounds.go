package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// PushSortCutoffs lets the scans below a bounded Sort drop the rows that come after all that it wants of those it has seen.
// That is safe if each row that reaches the Sort takes its first keys from one scanned row, and no other row depends on that one.
func PushSortCutoffs(c *pass.Context, node plan.Node) plan.Node {
	if n, ok := node.(*plan.Sort); ok && len(n.Bound) > 0 && !plan.OwnEffects(n).Has(expr.Volatile) {
		pushCutoff(c, n.Input, n.Keys)
	}
	return node
}

func pushCutoff(c *pass.Context, node plan.Node, keys []plan.SortKey) {
	if len(keys) == 0 || plan.OwnEffects(node).Has(expr.Volatile) {
		return
	}
	// A key that can fail must not be computed for a row that a node on the way would drop.
	through := func(input plan.Node) {
		pushCutoff(c, input, leadingKeys(keys, func(e *expr.Expr) bool { return !e.CanFail() && plan.Within(input)(e) }))
	}
	switch n := node.(type) {
	case *plan.Scan:
		if n.Index == nil && n.Relation.Kind == catalog.Heap && c.Large(c.Statistics.Rows(n.Relation)) {
			n.CutoffKeys = leadingKeys(keys, func(e *expr.Expr) bool {
				return !e.HasSubquery() && !e.NeedsSession() && !e.CallsRoutine() && !e.Stateful()
			})
		}
	case *plan.Project:
		pushCutoff(c, n.Input, n.KeysBelow(keys))
	case *plan.Append:
		for _, input := range n.Inputs {
			pushCutoff(c, input, keys)
		}
	case *plan.Filter:
		through(n.Input)
	case *plan.Join:
		if n.Kind == plan.Inner || n.Kind == plan.Left || n.Kind == plan.Semi || n.Kind == plan.Anti {
			through(n.Left)
		}
	}
}

// leadingKeys returns those before the first that fails a test.
func leadingKeys(keys []plan.SortKey, passes func(*expr.Expr) bool) []plan.SortKey {
	if i := slices.IndexFunc(keys, func(key plan.SortKey) bool { return !passes(key.Expr) }); i >= 0 {
		return keys[:i:i]
	}
	return keys
}

// maxGroupBound keeps it cheap to follow the first rows of a group.
const maxGroupBound = 1000

// BoundGroups tells a Sort that only the first rows of each group are wanted: by a DISTINCT ON, or by a filter such as "row_number() OVER w <= 3".
func BoundGroups(c *pass.Context, node plan.Node) plan.Node {
	var input plan.Node
	var bound plan.GroupBound
	switch n := node.(type) {
	case *plan.Unique:
		input, bound = n.Input, plan.GroupBound{Keys: len(n.Keys), Rows: 1}
		if sort, ok := input.(*plan.Sort); !ok || !groupsBy(sort, n.Keys) {
			return node
		}
	case *plan.Filter:
		if window, ok := n.Input.(*plan.Window); ok && !plan.OwnEffects(n).Has(expr.Volatile) {
			input, bound = window.Input, rankBound(c, window, n.Conditions)
		}
	}
	if sort, ok := input.(*plan.Sort); ok && bound.Rows > 0 && bound.Keys < len(sort.Keys) && props.Repeatable(sort) && c.Large(c.Rows(sort)) {
		sort.GroupBound = &bound
	}
	return node
}

// groupsBy reports whether a Sort's first keys are just the given ones, in any order.
func groupsBy(sort *plan.Sort, keys []*expr.Expr) bool {
	leading := plan.KeyExprs(sort.Keys[:min(len(keys), len(sort.Keys))])
	return len(leading) == len(keys) && containsAll(keys, leading) && containsAll(leading, keys)
}

func containsAll(all, some []*expr.Expr) bool {
	return !slices.ContainsFunc(some, func(e *expr.Expr) bool { return !slices.ContainsFunc(all, e.Equal) })
}

// rankBound returns the tightest bound that some conditions put on a window's ranks. It has no rows if there is none,
// or if any call's result depends on the rows after its own.
func rankBound(c *pass.Context, window *plan.Window, conditions []*expr.Expr) (bound plan.GroupBound) {
	sort, _ := window.Input.(*plan.Sort)
	if sort == nil || len(window.Order) == 0 || !groupsBy(sort, window.Partition) || !window.OnlyRanks() {
		return bound
	}
	for _, e := range conditions {
		key, compare, limit := eval.WordTest(e)
		i := slices.IndexFunc(window.Calls, func(call plan.WindowCall) bool { return key != nil && key.Op == expr.Column && key.ID == call.Var.ID })
		if i < 0 || !limit.IsConst() {
			c.WantParamsIf(i >= 0 && limit.HasOp(expr.Param) && c.Large(c.Rows(sort)))
			continue
		}
		if _, last := eval.WordRange(compare, limit.Value); last > 0 && last <= maxGroupBound && (bound.Rows == 0 || int(last) < bound.Rows) {
			bound = plan.GroupBound{Keys: len(window.Partition), Rows: int(last), Dense: window.Calls[i].Call.Func.Ranks == builtin.DenseRank}
		}
	}
	return bound
}
