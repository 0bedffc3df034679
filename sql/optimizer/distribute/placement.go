package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// placement is where a tree over distributed and reference tables can be computed.
// "Shard i computes it" means with each distributed table cut down to its shard i, and reference tables whole.
type placement struct {
	reach reachKind
	// table is any of its distributed tables. They are all co-located.
	table *plan.Relation
	// shards marks those that may yield rows. It is nil for the shard of an outer row.
	shards []bool
	// keys are the columns whose values, unless NULL, belong to the shard that yields their row.
	keys expr.Set
	// picks is set if two servers might compute it in different ways, as they may a LIMIT with no order.
	picks bool
	// obstacle says why it is nowhere.
	obstacle string
}

type reachKind uint8

const (
	nowhere   reachKind = iota // no shard can compute it alone
	anywhere                   // it reads no distributed table
	oneShard                   // one shard computes all its rows
	eachShard                  // its rows are those that the shards compute, each by itself
)

func blocked(obstacle string) placement { return placement{obstacle: obstacle} }

func (p placement) readsShards() bool { return p.reach >= oneShard }

// narrowed notices that only one shard is left.
func (p placement) narrowed() placement {
	if first := slices.Index(p.shards, true); p.reach == eachShard && first >= 0 && !slices.Contains(p.shards[first+1:], true) {
		p.reach = oneShard
	}
	return p
}

func (p placement) withKeys(keys expr.Set) placement {
	p.keys = keys
	return p
}

func (p placement) isKey(e *expr.Expr) bool {
	e = e.Bare()
	return (e.Op == expr.Column || e.Op == expr.Outer) && p.keys.Has(e.ID)
}

// colocated reports whether equal keys of two distributed tables are in shards with one number, on one server.
func colocated(a, b *plan.Relation) bool {
	return a.Distribution.Group == b.Distribution.Group && (a.IsOnHome() || hashesAlike(a.KeyExprs[0].Type, b.KeyExprs[0].Type))
}

func hashesAlike(a, b types.Type) bool { return catalog.KeyType(a) == catalog.KeyType(b) }

// placer derives placements, within one query.
type placer struct {
	*pass.Context
	known map[plan.Node]placement
	ctes  map[*plan.CTE]placement
	// outer has the outer values that are keys of the outer row's shard, each with a table of that shard.
	outer map[expr.ColumnID]*plan.Relation
	// subqueries has the filtered copy of each.
	subqueries map[*plan.Subquery]*plan.Subquery
}

func newPlacer(c *pass.Context) *placer {
	return &placer{
		Context: c, known: map[plan.Node]placement{}, ctes: map[*plan.CTE]placement{},
		outer: map[expr.ColumnID]*plan.Relation{}, subqueries: map[*plan.Subquery]*plan.Subquery{},
	}
}

func (pl *placer) of(node plan.Node) placement {
	p, ok := pl.known[node]
	if !ok {
		if p = pl.ofRows(node); p.reach != nowhere {
			p = pl.withSubqueries(p, node)
		}
		pl.known[node] = p
	}
	return p
}

func (pl *placer) ofRows(node plan.Node) placement {
	switch n := node.(type) {
	case *plan.Scan:
		return pl.ofScan(n)
	case *plan.Values:
		return placement{reach: anywhere}
	case *plan.Filter:
		return pl.ofFilter(pl.of(n.Input), n.Conditions)
	case *plan.ProjectSet:
		return pl.of(n.Input)
	case *plan.Project:
		p := pl.of(n.Input)
		return p.withKeys(keysAmong(p, n.Vars, n.Exprs))
	case *plan.Aggregate:
		p := byKey(pl.of(n.Input), n.Keys, "a group spans shards")
		p.picks = p.picks || slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.ShowsOrder() })
		return p.withKeys(keysAmong(p, n.KeyVars, n.Keys))
	case *plan.Window:
		return picking(byKey(pl.of(unsorted(n.Input)), n.Partition, "a window spans shards"))
	case *plan.Unique:
		return picking(byKey(pl.of(unsorted(n.Input)), n.Keys, "DISTINCT ON spans shards"))
	case *plan.Sort:
		return byKey(pl.of(n.Input), nil, "")
	case *plan.Limit:
		return picking(byKey(pl.of(n.Input), nil, ""))
	case *plan.LockRows:
		if slices.ContainsFunc(n.Locks, func(lock plan.RowLock) bool { return !lock.Relation.IsDistributed() }) {
			return blocked("it locks rows that are here")
		} else if n.OnFetch {
			return blocked("a cursor locks each row when it is fetched")
		}
		return byKey(pl.of(n.Input), nil, "")
	case *plan.Join:
		return pl.ofJoin(n)
	case *plan.Append:
		return pl.ofUnion(n.Inputs)
	case *plan.With:
		return pl.ofWith(n)
	case *plan.CTEScan:
		p := pl.ctes[n.CTE]
		return p.withKeys(keysAmong(p, n.Vars, expr.Exprs(n.CTE.Vars)))
	case *plan.RecursiveUnion:
		return pl.ofRecursion(n)
	}
	return placement{}
}

// unsorted skips the sort that a window or a DISTINCT ON needs, which each shard can do for itself.
func unsorted(node plan.Node) plan.Node {
	if sort, ok := node.(*plan.Sort); ok && len(plan.Subqueries(sort)) == 0 {
		return sort.Input
	}
	return node
}

func picking(p placement) placement {
	p.picks = p.picks || p.reach == anywhere
	return p
}

// byKey is the placement of work that brings together the rows which agree on some values.
func byKey(p placement, values []*expr.Expr, obstacle string) placement {
	if p.reach == eachShard && !slices.ContainsFunc(values, p.isKey) {
		return blocked(obstacle)
	}
	return p
}

func keysAmong(p placement, vars []expr.Var, values []*expr.Expr) (keys expr.Set) {
	for i, v := range vars {
		if p.isKey(values[i]) {
			keys.Add(v.ID)
		}
	}
	return keys
}

func (pl *placer) ofScan(n *plan.Scan) placement {
	table := n.Relation
	if table.IsReference() {
		return placement{reach: anywhere}
	} else if !table.IsDistributed() || table.Kind == catalog.Foreign {
		return blocked("table " + table.Name + " is not distributed")
	}
	key := distributionColumn(n)
	for table.Kind == catalog.Partitioned { // its partitions are all spread alike
		if len(table.Partitions) == 0 {
			return placement{reach: anywhere}
		}
		var err error
		if table, err = pl.Relations.Relation(table.Partitions[0]); err != nil {
			pl.Fail(err)
			return placement{}
		}
	}
	p := placement{reach: eachShard, table: table, shards: shardsReached(pl.Context, table, n, key)}
	if key != nil {
		p.keys.Add(key.ID)
	}
	return pl.ofFilter(p.narrowed(), n.Filter)
}

// ofFilter confines rows to one shard, if a condition gives them the key of an outer row, or one of a subquery's.
func (pl *placer) ofFilter(p placement, conditions []*expr.Expr) placement {
	for i := 0; i < len(conditions) && p.reach == eachShard; i++ {
		if compare, other := conditions[i].Versus(p.isKey); compare == builtin.Equal && other.Bare().Op == expr.Outer {
			if table := pl.outer[other.Bare().ID]; table != nil && colocated(table, p.table) {
				p.reach, p.shards = oneShard, nil
			}
		} else if compare == builtin.Equal && other.Bare().Op == expr.Subquery {
			p = pl.ofKeyFrom(p, other.Bare())
		} else if conditions[i].Op == expr.Subquery {
			p = pl.ofMembership(p, conditions[i])
		}
	}
	return p
}

// ofKeyFrom confines rows whose key must equal a subquery's to that one's shard, as in "tenant = (SELECT id FROM tenants WHERE slug = 'a')".
func (pl *placer) ofKeyFrom(p placement, value *expr.Expr) placement {
	s := pl.filtered(value.Plan.(*plan.Subquery))
	if s.Kind != plan.Scalar || len(s.Params) > 0 {
		return p
	}
	if inner := pl.of(s.Input); inner.reach == oneShard && inner.shards != nil && colocated(inner.table, p.table) && inner.isKey(s.Result.Expr()) {
		p.reach, p.shards = oneShard, inner.shards
	}
	return p
}

// ofMembership confines rows whose key must be IN a subquery to that one's shard, if it has just one.
func (pl *placer) ofMembership(p placement, condition *expr.Expr) placement {
	s := pl.filtered(condition.Plan.(*plan.Subquery))
	if s.Kind != plan.AnyRow {
		return p
	}
	inner := pl.within(p, s.Params, condition.Args, s.Input)
	if inner.reach != oneShard || inner.shards == nil || !colocated(inner.table, p.table) {
		return p
	}
	for _, test := range expr.Conjuncts(s.Test) {
		if compare, other := test.Versus(inner.isKey); compare == builtin.Equal && other.Bare().Op == expr.Outer {
			if i := expr.Position(s.Params, other.Bare().ID); i >= 0 && p.isKey(condition.Args[i]) {
				p.reach, p.shards = oneShard, inner.shards
			}
		}
	}
	return p
}

// within returns the placement of a tree that runs for each row of another, with some of that row's values.
func (pl *placer) within(outer placement, params []expr.Var, args []*expr.Expr, inner plan.Node) placement {
	for i, param := range params {
		if arg := args[i].Bare(); outer.isKey(arg) {
			pl.outer[param.ID] = outer.table
		} else if arg.Op == expr.Outer && pl.outer[arg.ID] != nil {
			pl.outer[param.ID] = pl.outer[arg.ID]
		}
	}
	return pl.of(inner)
}

// bindsAll reports whether a tree that keeps to an outer row's shard can only have that from these rows, and from none further out.
func (pl *placer) bindsAll(rows placement, args []*expr.Expr) bool {
	return !slices.ContainsFunc(args, func(arg *expr.Expr) bool { return arg.Bare().Op == expr.Outer && pl.outer[arg.Bare().ID] != nil }) &&
		slices.ContainsFunc(args, rows.isKey)
}

// withSubqueries adds those in a node's expressions. One that is the same for all rows can also be computed here, and its value sent.
func (pl *placer) withSubqueries(p placement, node plan.Node) placement {
	for _, e := range plan.Exprs(node) {
		e.Walk(func(e *expr.Expr) {
			if e.Op != expr.Subquery || p.reach == nowhere {
				return
			}
			s, rows := pl.filtered(e.Plan.(*plan.Subquery)), p
			for _, input := range plan.Inputs(node) { // its arguments read the node's input
				if below := pl.of(unsorted(input)); below.readsShards() && len(plan.Inputs(node)) == 1 {
					rows = below
				}
			}
			both := besideOrWithin(p, pl.within(rows, s.Params, e.Args, s.Input), pl.bindsAll(rows, e.Args))
			if s.Test != nil && s.Test.HasSubquery() {
				both = placement{}
			}
			if both.reach != nowhere {
				p = both.withKeys(p.keys)
			} else if len(e.Args) > 0 {
				p = blocked("a subquery needs other shards than its outer row's")
			}
		})
	}
	return p
}

// beside is the placement of work that needs, for each row of outer, all the rows of inner.
func beside(outer, inner placement) placement { return besideOrWithin(outer, inner, false) }

// besideOrWithin also takes an inner tree that is correlated, and so may keep to the shard of each outer row.
func besideOrWithin(outer, inner placement, correlated bool) placement {
	switch {
	case outer.reach == nowhere:
		return outer
	case inner.reach == nowhere:
		return inner
	case inner.reach == anywhere && inner.picks && outer.reach == eachShard:
		return blocked("the copies of a reference table might give different rows")
	case inner.reach == anywhere:
		outer.picks = outer.picks || inner.picks
		return outer
	case inner.reach == eachShard:
		return blocked("a join needs the rows of several shards")
	case outer.reach == anywhere:
		return inner
	case !colocated(outer.table, inner.table):
		return blocked("tables " + outer.table.Name + " and " + inner.table.Name + " are not co-located")
	case inner.shards == nil && (outer.shards == nil || correlated):
		return outer
	case outer.reach == oneShard && slices.Equal(outer.shards, inner.shards):
		return outer
	}
	return blocked("a join needs the rows of several shards")
}

func (pl *placer) ofUnion(inputs []plan.Node) placement {
	all := pl.of(inputs[0])
	for _, input := range inputs[1:] {
		p := pl.of(input)
		keys := expr.SetOf(all.keys.Filter(p.keys.Filter(input.Columns())))
		if all.reach == eachShard && p.reach == eachShard && colocated(all.table, p.table) {
			all.shards = combine(all.shards, p.shards, func(a, b bool) bool { return a || b })
		} else if all.reach == eachShard || all.readsShards() && p.readsShards() && (all.shards == nil) != (p.shards == nil) {
			return blocked("")
		} else {
			all = beside(all, p)
		}
		all.keys = keys
	}
	return all
}

func combine(a, b []bool, f func(a, b bool) bool) []bool {
	both := make([]bool, len(a))
	for i := range both {
		both[i] = f(a[i], b[i])
	}
	return both
}

func (pl *placer) ofWith(n *plan.With) placement {
	query := pl.of(n.Query)
	if n.Writes {
		query = placement{}
	}
	pl.ctes[n.CTE] = query
	if p := pl.of(n.Input); query.reach != nowhere && (!query.readsShards() || p.readsShards()) {
		return p
	}
	return blocked(query.obstacle)
}

// ofRecursion supposes that each round keeps the keys of the first, and failing that, that it has none.
func (pl *placer) ofRecursion(n *plan.RecursiveUnion) placement {
	start := pl.of(n.Start)
	for start.reach == anywhere || start.reach == oneShard {
		pl.ctes[n.Working] = start
		plan.Any(n.Step, func(node plan.Node) bool { delete(pl.known, node); return false })
		step := pl.of(n.Step)
		if start.keys.Within(step.keys) || start.keys.Empty() {
			return beside(start, step).withKeys(start.keys)
		}
		start.keys = expr.Set{}
	}
	return blocked("a recursive query spans shards")
}
