package binder

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// grouping is a GROUP BY clause.
type grouping struct {
	keys []*expr.Expr
	vars []expr.Var
	// sets lists, for each grouping set, the indexes of its keys. A plain GROUP BY has one.
	sets [][]int
}

// groupingCall is a call of GROUPING.
type groupingCall struct {
	v    expr.Var
	args []*expr.Expr
}

const maxGroupingSets = 4096

var errTooManySets = pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)

func (b *Binder) groupingCall(n *pg.GroupingFunc, s *scope) (*expr.Expr, error) {
	args, err := b.exprs(n.Args, s)
	if err != nil {
		return nil, err
	}
	const maxArguments = 31
	owner := ownerOf(&plan.Values{Rows: [][]*expr.Expr{args}}, s)
	switch {
	case len(args) > maxArguments:
		return nil, pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments")
	case owner.allows&aggregates == 0:
		return nil, errGrouping("grouping operations are not allowed in %s", owner.clause)
	}
	l := owner.level
	i := slices.IndexFunc(l.groupings, func(g groupingCall) bool { return slices.EqualFunc(g.args, args, (*expr.Expr).Equal) })
	if i < 0 {
		i = len(l.groupings)
		l.groupings = append(l.groupings, groupingCall{b.names.New(types.Int4, plan.Label{Name: "grouping"}), args})
	}
	return b.bring(l.groupings[i].v.Expr(), owner, s), nil
}

func (g *grouping) add(b *Binder, key *expr.Expr) int {
	i := slices.IndexFunc(g.keys, key.Equal)
	if i < 0 {
		i = len(g.keys)
		g.keys, g.vars = append(g.keys, key), append(g.vars, b.names.For(key))
	}
	return i
}

// product binds a list of GROUP BY items, and returns every way of taking one set from each.
func (g *grouping) product(b *Binder, items []*pg.Node, key func(*pg.Node) (*expr.Expr, error)) ([][]int, error) {
	sets := [][]int{nil}
	for _, item := range items {
		choices, err := g.choices(b, item, key)
		if err != nil {
			return nil, err
		}
		if len(sets)*len(choices) > maxGroupingSets {
			return nil, errTooManySets
		}
		var next [][]int
		for _, set := range sets {
			for _, choice := range choices {
				next = append(next, slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, choice)))))
			}
		}
		sets = next
	}
	return sets, nil
}

// choices binds one GROUP BY item, and returns the sets that it stands for.
func (g *grouping) choices(b *Binder, item *pg.Node, key func(*pg.Node) (*expr.Expr, error)) (sets [][]int, err error) {
	if row := item.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return g.product(b, row.Args, key)
	}
	set := item.GetGroupingSet()
	if set == nil {
		e, err := key(item)
		if err != nil {
			return nil, err
		}
		return [][]int{{g.add(b, e)}}, checkEquality([]*expr.Expr{e})
	}
	if set.Kind != pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = [][]int{nil}
	}
	for _, part := range set.Content {
		parts, err := g.choices(b, part, key)
		if err != nil {
			return nil, err
		}
		switch set.Kind {
		case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], parts[0]))
		case pg.GroupingSetKind_GROUPING_SET_CUBE:
			for _, smaller := range slices.Clone(sets) {
				sets = append(sets, slices.Concat(smaller, parts[0]))
			}
		default:
			sets = append(sets, parts...)
		}
		if len(sets) > maxGroupingSets {
			return nil, errTooManySets
		}
	}
	return sets, nil
}

// regroup rewrites an expression over the rows of FROM into one over the groups.
func (b *Binder) regroup(e *expr.Expr, g *grouping, s *scope, inputs expr.Set) (_ *expr.Expr, err error) {
	e = e.Replace(func(n *expr.Expr) *expr.Expr {
		// A constant is a key only in the very place that GROUP BY names.
		if i := slices.IndexFunc(g.keys, n.Equal); i >= 0 && (n.Op != expr.Const || n == g.keys[i] && len(g.sets) > 1) {
			return g.vars[i].Expr()
		}
		if n.Op != expr.Column || !inputs.Has(n.ID) {
			return nil
		}
		table, key := g.determiningKey(n.ID, s.sources)
		if key == nil {
			err = b.errUngrouped(n, e)
			return n
		}
		if b.view != nil && !slices.Contains(b.view.keys, key.OID) {
			b.view.keys = append(b.view.keys, key.OID)
		}
		// The column can join the keys only if it has equality, and no child table can repeat the primary key.
		if n.Type.Order() == nil || table.Kind != catalog.Partitioned && len(b.Resolver.Descendants(table.Table)) > 1 {
			value, failure := b.anyValue(n, s.level)
			err = cmp.Or(err, failure)
			return value
		}
		i := g.add(b, n)
		for k := range g.sets {
			g.sets[k] = append(g.sets[k], i)
		}
		return g.vars[i].Expr()
	})
	return e, err
}

// anyValue returns what stands for a column's value in some row of each group.
func (b *Binder) anyValue(column *expr.Expr, l *level) (*expr.Expr, error) {
	call, err := Call("any_value", column)
	if err != nil {
		return column, err
	}
	v := b.names.For(column)
	l.aggregates = append(l.aggregates, plan.AggregateCall{Var: v, Call: call})
	return v.Expr(), nil
}

func (b *Binder) errUngrouped(column, within *expr.Expr) error {
	label := b.names.Label(column.ID)
	format := `column "%s" must appear in the GROUP BY clause or be used in an aggregate function`
	within.Walk(func(e *expr.Expr) {
		if s, ok := e.Plan.(*plan.Subquery); ok {
			if i := slices.Index(e.Args, column); i >= 0 && plan.AnyExpr(s.Input, plan.ReadsOuter(s.Params[i:i+1])) {
				format = `subquery uses ungrouped column "%s" from outer query`
			}
		}
	})
	return errGrouping(format, strings.TrimPrefix(label.Table+"."+label.Name, ".")).At(column.Location)
}

// determiningKey returns the table that a column is of and its primary key, if every set holds all of that.
func (g *grouping) determiningKey(id expr.ColumnID, sources []*source) (*plan.Relation, *catalog.Constraint) {
	grouped := func(key *expr.Expr) bool {
		i := slices.IndexFunc(g.keys, key.Equal)
		return !slices.ContainsFunc(g.sets, func(set []int) bool { return !slices.Contains(set, i) })
	}
	for _, src := range sources {
		if src.rows == nil || expr.Position(src.rows.Vars, id) < 0 {
			continue
		}
		table := src.rows.Relation
		for _, ix := range table.Indexes {
			if ix.Constraint != nil && ix.Constraint.Kind == catalog.PrimaryKey && !ix.Deferrable() &&
				!slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool {
					return !grouped(key.Expr.Substitute(table.Vars, expr.Exprs(src.rows.Vars)))
				}) {
				return table, ix.Constraint
			}
		}
	}
	return nil, nil
}

// aggregate returns the node that groups input. Several grouping sets each read a stored copy of it.
func (b *Binder) aggregate(input plan.Node, g *grouping, l *level) (plan.Node, error) {
	if len(g.sets) == 1 {
		return b.groupBy(input, g, g.sets[0], l)
	}
	input = b.computeVolatile(input, g, l)
	read := expr.Columns(plan.Exprs(&plan.Aggregate{Keys: g.keys, Calls: l.aggregates})...).Filter(input.Columns())
	rows := &plan.CTE{Name: "grouping input", Vars: read}
	all := &plan.Append{}
	for _, set := range g.sets {
		node, err := b.groupBy(&plan.CTEScan{CTE: rows, Vars: read}, g, set, l)
		if err != nil {
			return nil, err
		}
		all.Inputs, all.Vars = append(all.Inputs, node), node.Columns()
	}
	return &plan.With{CTE: rows, Query: input, Input: all}, nil
}

// computeVolatile makes a column of each volatile key and argument, so that every grouping set sees the same value.
func (b *Binder) computeVolatile(input plan.Node, g *grouping, l *level) plan.Node {
	project := plan.Extend(input)
	once := func(e *expr.Expr) *expr.Expr {
		if e == nil || !e.Volatile() {
			return e
		}
		v := b.names.For(e)
		project.Add(v, e)
		return v.Expr()
	}
	for i, key := range g.keys {
		g.keys[i] = once(key)
		for _, call := range l.groupings {
			if k := slices.IndexFunc(call.args, key.Equal); k >= 0 {
				call.args[k] = g.keys[i]
			}
		}
	}
	for i := range l.aggregates {
		call := &l.aggregates[i]
		call.Call, call.Filter = call.Call.MapArgs(once), once(call.Filter)
	}
	return project
}

func (b *Binder) groupBy(input plan.Node, g *grouping, set []int, l *level) (plan.Node, error) {
	node := &plan.Aggregate{Input: input, Calls: slices.Clone(l.aggregates)}
	for _, i := range set {
		node.Keys = append(node.Keys, g.keys[i])
		node.KeyVars = append(node.KeyVars, g.vars[i])
	}
	if len(set) == len(g.keys) && len(l.groupings) == 0 {
		return node, nil
	}
	project := plan.Extend(node)
	for i, v := range g.vars {
		if !slices.Contains(set, i) {
			project.Add(v, expr.NewNull(v.Type))
		}
	}
	for _, call := range l.groupings {
		var mask int64
		for _, arg := range call.args {
			i := slices.IndexFunc(g.keys, arg.Equal)
			if i < 0 {
				return nil, errGrouping("arguments to GROUPING must be grouping expressions of the associated query level").At(arg.Location)
			}
			mask = mask<<1 | vector.BoolWord(!slices.Contains(set, i))
		}
		project.Add(call.v, expr.NewConst(vector.IntValue(mask), types.Int4))
	}
	return project, nil
}
