package physical

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// worthSwapping is the number of rows from which the smaller side is the one held in memory.
// Smaller inputs keep their order, which people expect of small results.
var worthSwapping = threshold.Of[float64](64, 1)

// ChooseJoinMethods looks up each row of one side in an index if there are few, and otherwise holds the smaller side in memory.
func ChooseJoinMethods(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Join)
	if n == nil {
		return node
	} else if len(n.Params) > 0 {
		n.Method = plan.Lookup
		return n
	}
	swapped := plan.Shallow(n)
	swapped.Swap()
	for _, candidate := range []*plan.Join{n, swapped} {
		if lookup := cheaperByLookup(c, candidate); lookup != nil {
			*n = *lookup
			return n
		}
	}
	cost := func(side plan.Node) float64 { return estimate.BuildCost(c.Rows(side), estimate.Width(side)) }
	if cost(n.Left) < cost(n.Right) && c.Rows(n.Right) >= worthSwapping {
		n.Swap()
	}
	hashes, merges := c.Settings.EnableHashjoin, c.Settings.EnableMergejoin
	keys, rest := keysOf(n, n.On)
	switch {
	case !hashes && !merges && c.Settings.EnableNestloop:
	case len(keys.Keyed) == 0:
		if n.Alternatives = alternativesOf(c, n); n.Alternatives != nil {
			n.Method = plan.HashAlternatives
		} else {
			n.Band = bandOf(n)
		}
	case !hashes && merges: // a hash join is the faster, even where indexes give the order
		n.Method, n.JoinKeys, n.On = plan.MergeJoin, keys, rest
		n.Left, n.Right = sorted(c, n.Left, n.LeftKeys), sorted(c, n.Right, n.RightKeys)
	default:
		n.Method, n.JoinKeys, n.On = plan.Hash, keys, rest
	}
	return n
}

// cheaperByLookup returns the join as lookups into its right side, if that costs less than reading that side once.
func cheaperByLookup(c *pass.Context, n *plan.Join) *plan.Join {
	const hashSetUpCost, pairCost = 2 * access.SeekCost, 3
	lookup, each := access.Lookup(c, n)
	if lookup == nil {
		return nil
	}
	// A scan below a hash join drops most rows by their key alone, and so costs no more than a bare one.
	other := hashSetUpCost + access.TableRows(c, n.Right)
	if keys, _ := keysOf(n, n.On); len(keys.Keyed) == 0 && alternativesOf(c, n) == nil {
		other += pairCost * c.Rows(n.Left) * c.Rows(n.Right)
	}
	if (c.Settings.EnableHashjoin || c.Settings.EnableMergejoin) && c.Rows(n.Left)*each > other {
		return nil
	}
	return lookup
}

// keysOf splits some conditions of a join into its keys and the rest.
func keysOf(n *plan.Join, conditions []*expr.Expr) (keys plan.JoinKeys, rest []*expr.Expr) {
	left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
	keys.Keyed, rest = expr.Partition(conditions, func(e *expr.Expr) bool {
		leftKey, rightKey := e.Equated(left, right)
		if e.Op == expr.NotDistinct && e.Func.Compare == builtin.Equal && e.Args[0].Type.Is(e.Args[1].Type) {
			if leftKey, rightKey = e.Sides(left, right); leftKey != nil && !props.NotNull(n.Left, leftKey) && !props.NotNull(n.Right, rightKey) {
				leftKey, rightKey = asRow(leftKey), asRow(rightKey)
			}
		}
		if leftKey != nil {
			keys.LeftKeys, keys.RightKeys = append(keys.LeftKeys, leftKey), append(keys.RightKeys, rightKey)
		}
		return leftKey != nil
	})
	return keys, rest
}

// asRow makes a key under which NULL equals NULL.
func asRow(e *expr.Expr) *expr.Expr {
	return expr.New(expr.Row, types.RecordOf([]types.Field{{Name: "key", Type: e.Type}}), e)
}

// maxAlternatives bounds the hash tables of one join.
const maxAlternatives = 16

// alternativesOf returns the keys of each branch of an OR or an IN among a join's conditions, if every branch has some.
// They are computed for every row. One that can fail must lead its branch, and each row must have so many others
// to meet that some pair would reach that branch.
func alternativesOf(c *pass.Context, n *plan.Join) []plan.JoinKeys {
	many := min(c.Rows(n.Left), c.Rows(n.Right)) >= worthSwapping
next:
	for _, e := range n.On {
		branches := access.Alternatives(e, []*expr.Expr{e})
		if len(branches) == 0 || len(branches) > maxAlternatives || plan.OwnEffects(n).Has(expr.Volatile) {
			continue
		}
		alternatives := make([]plan.JoinKeys, len(branches))
		for i, branch := range branches {
			parts := expr.Conjuncts(branch)
			safe, _ := expr.Partition(parts, func(part *expr.Expr) bool { return !part.CanFail() || part == parts[0] && (i == 0 || many) })
			if alternatives[i], _ = keysOf(n, safe); len(alternatives[i].Keyed) == 0 {
				continue next
			}
		}
		return alternatives
	}
	return nil
}

// bandOf finds, among a join's conditions, one that keeps a right value at or below a left one, and another that keeps one at or above. Otherwise it returns nil.
func bandOf(n *plan.Join) *plan.Band {
	var band plan.Band
	left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
	for _, e := range n.On {
		if e.Comparison() == 0 || e.Effects()&^(expr.CanFail|expr.ReadsSession) != 0 {
			continue
		}
		l, r := e.Sides(left, right)
		compare := e.Comparison()
		if l == e.Args[0] {
			compare = compare.Commuted()
		}
		switch {
		case r == nil || !ordersAlike(l.Type, r.Type):
		case compare&^builtin.Equal == builtin.Less && band.Right[0] == nil:
			band.Right[0], band.Left[1] = r, l
		case compare&^builtin.Equal == builtin.Greater && band.Right[1] == nil:
			band.Right[1], band.Left[0] = r, l
		}
	}
	if band.Right[0] == nil || band.Right[1] == nil || !ordersAlike(band.Right[0].Type, band.Right[1].Type) || plan.OwnEffects(n).Has(expr.Volatile) {
		return nil
	}
	return &band
}

func ordersAlike(a, b types.Type) bool {
	integers := a.Kind == vector.Int && b.Kind == vector.Int && a.Category == types.CategoryNumeric && b.Category == types.CategoryNumeric
	return integers || a.Is(b) && a.Collation.OrdersLike(b.Collation)
}

func sorted(c *pass.Context, node plan.Node, keys []*expr.Expr) plan.Node {
	order := plan.Ascending(keys)
	if props.SortedBy(node, order) || access.InOrder(c, node, order, math.Inf(1)) {
		props.KeepOrder(node, 0)
		return node
	}
	return &plan.Sort{Input: node, Keys: order}
}
