package aggregate

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Grouping is a GROUP BY clause.
type Grouping struct {
	Keys []*expr.Expr
	Vars []expr.Var
	// Sets lists, for each grouping set, the indexes of its keys. A plain GROUP BY has one.
	Sets [][]int
}

const maxGroupingSets = 4096

var errTooManySets = pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)

// Grouping binds GROUPING(...).
func (b *Binder) Grouping(n *pg.GroupingFunc, s *scope.Scope) (*expr.Expr, error) {
	args, err := b.Scalar.Exprs(n.Args, s)
	if err != nil {
		return nil, err
	}
	const maxArguments = 31
	owner := ownerOf(&plan.Values{Rows: [][]*expr.Expr{args}}, s)
	switch {
	case len(args) > maxArguments:
		return nil, pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments")
	case owner.Allows&scope.AllowAggregates == 0:
		return nil, ErrGrouping("grouping operations are not allowed in %s", owner.Clause)
	}
	l := owner.Level
	i := slices.IndexFunc(l.Groupings, func(g scope.GroupingCall) bool { return slices.EqualFunc(g.Args, args, (*expr.Expr).Equal) })
	if i < 0 {
		i = len(l.Groupings)
		l.Groupings = append(l.Groupings, scope.GroupingCall{Var: b.Vars.New(types.Int4, plan.Label{Name: "grouping"}), Args: args})
	}
	return b.Vars.Bring(l.Groupings[i].Var.Expr(), owner, s), nil
}

// Add returns the index of a key, which it adds unless there is an equal one.
func (g *Grouping) Add(vars *scope.Vars, key *expr.Expr) int {
	i := slices.IndexFunc(g.Keys, key.Equal)
	if i < 0 {
		i = len(g.Keys)
		g.Keys, g.Vars = append(g.Keys, key), append(g.Vars, vars.For(key))
	}
	return i
}

// Product binds a list of GROUP BY items, and returns every way of taking one set from each.
func (b *Binder) Product(g *Grouping, items []*pg.Node, key func(*pg.Node) (*expr.Expr, error)) ([][]int, error) {
	sets := [][]int{nil}
	for _, item := range items {
		choices, err := b.choices(g, item, key)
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
func (b *Binder) choices(g *Grouping, item *pg.Node, key func(*pg.Node) (*expr.Expr, error)) (sets [][]int, err error) {
	if row := item.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return b.Product(g, row.Args, key)
	}
	set := item.GetGroupingSet()
	if set == nil {
		e, err := key(item)
		if err != nil {
			return nil, err
		}
		return [][]int{{g.Add(b.Vars, e)}}, CheckEquality([]*expr.Expr{e})
	}
	if set.Kind != pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = [][]int{nil}
	}
	for _, part := range set.Content {
		parts, err := b.choices(g, part, key)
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

// Regroup rewrites an expression over the rows of FROM into one over the groups.
func (b *Binder) Regroup(e *expr.Expr, g *Grouping, s *scope.Scope, inputs expr.Set) (_ *expr.Expr, err error) {
	e = e.Replace(func(n *expr.Expr) *expr.Expr {
		// A constant is a key only in the very place that GROUP BY names.
		if i := slices.IndexFunc(g.Keys, n.Equal); i >= 0 && (n.Op != expr.Const || n == g.Keys[i] && len(g.Sets) > 1) {
			return g.Vars[i].Expr()
		}
		if n.Op != expr.Column || !inputs.Has(n.ID) {
			return nil
		}
		table, key := g.determiningKey(n.ID, s.Sources)
		if key == nil {
			err = b.errUngrouped(n, e)
			return n
		}
		if b.Names.Stored != nil && !slices.Contains(b.Names.Stored.Keys, key.OID) {
			b.Names.Stored.Keys = append(b.Names.Stored.Keys, key.OID)
		}
		// The column can join the keys only if it has equality, and no child table can repeat the primary key.
		if n.Type.Order() == nil || table.Kind != catalog.Partitioned && len(b.Names.Resolver.Descendants(table.Table)) > 1 {
			value, failure := b.anyValue(n, s.Level)
			err = cmp.Or(err, failure)
			return value
		}
		i := g.Add(b.Vars, n)
		for k := range g.Sets {
			g.Sets[k] = append(g.Sets[k], i)
		}
		return g.Vars[i].Expr()
	})
	return e, err
}

// anyValue returns what stands for a column's value in some row of each group.
func (b *Binder) anyValue(column *expr.Expr, l *scope.Level) (*expr.Expr, error) {
	call, err := b.Coercer.Call("any_value", column)
	if err != nil {
		return column, err
	}
	v := b.Vars.For(column)
	l.Aggregates = append(l.Aggregates, plan.AggregateCall{Var: v, Call: call})
	return v.Expr(), nil
}

func (b *Binder) errUngrouped(column, within *expr.Expr) error {
	label := b.Vars.Label(column.ID)
	format := `column "%s" must appear in the GROUP BY clause or be used in an aggregate function`
	within.Walk(func(e *expr.Expr) {
		if s, ok := e.Plan.(*plan.Subquery); ok {
			if i := slices.Index(e.Args, column); i >= 0 && plan.AnyExpr(s.Input, plan.ReadsOuter(s.Params[i:i+1])) {
				format = `subquery uses ungrouped column "%s" from outer query`
			}
		}
	})
	return ErrGrouping(format, strings.TrimPrefix(label.Table+"."+label.Name, ".")).At(column.Location)
}

// determiningKey returns the table that a column is of and its primary key, if every set holds all of that.
func (g *Grouping) determiningKey(id expr.ColumnID, sources []*scope.Source) (*plan.Relation, *catalog.Constraint) {
	grouped := func(key *expr.Expr) bool {
		i := slices.IndexFunc(g.Keys, key.Equal)
		return !slices.ContainsFunc(g.Sets, func(set []int) bool { return !slices.Contains(set, i) })
	}
	for _, src := range sources {
		if src.Rows == nil || expr.Position(src.Rows.Vars, id) < 0 {
			continue
		}
		table := src.Rows.Relation
		for _, ix := range table.Indexes {
			if ix.Constraint != nil && ix.Constraint.Kind == catalog.PrimaryKey && !ix.Deferrable() &&
				!slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool {
					return !grouped(key.Expr.Substitute(table.Vars, expr.Exprs(src.Rows.Vars)))
				}) {
				return table, ix.Constraint
			}
		}
	}
	return nil, nil
}

// Plan returns the node that groups input. Several grouping sets each read a stored copy of it.
func (b *Binder) Plan(input plan.Node, g *Grouping, l *scope.Level) (plan.Node, error) {
	if len(g.Sets) == 1 {
		return b.groupBy(input, g, g.Sets[0], l)
	}
	input = b.computeVolatile(input, g, l)
	read := expr.Columns(plan.Exprs(&plan.Aggregate{Keys: g.Keys, Calls: l.Aggregates})...).Filter(input.Columns())
	rows := &plan.CTE{Name: "grouping input", Vars: read}
	all := &plan.Append{}
	for _, set := range g.Sets {
		node, err := b.groupBy(&plan.CTEScan{CTE: rows, Vars: read}, g, set, l)
		if err != nil {
			return nil, err
		}
		all.Inputs, all.Vars = append(all.Inputs, node), node.Columns()
	}
	return &plan.With{CTE: rows, Query: input, Input: all}, nil
}

// computeVolatile makes a column of each volatile key and argument, so that every grouping set sees the same value.
func (b *Binder) computeVolatile(input plan.Node, g *Grouping, l *scope.Level) plan.Node {
	project := plan.Extend(input)
	once := func(e *expr.Expr) *expr.Expr {
		if e == nil || !e.Volatile() {
			return e
		}
		v := b.Vars.For(e)
		project.Add(v, e)
		return v.Expr()
	}
	for i, key := range g.Keys {
		g.Keys[i] = once(key)
		for _, call := range l.Groupings {
			if k := slices.IndexFunc(call.Args, key.Equal); k >= 0 {
				call.Args[k] = g.Keys[i]
			}
		}
	}
	for i := range l.Aggregates {
		call := &l.Aggregates[i]
		call.Call, call.Filter = call.Call.MapArgs(once), once(call.Filter)
	}
	return project
}

func (b *Binder) groupBy(input plan.Node, g *Grouping, set []int, l *scope.Level) (plan.Node, error) {
	node := &plan.Aggregate{Input: input, Calls: slices.Clone(l.Aggregates)}
	for _, i := range set {
		node.Keys = append(node.Keys, g.Keys[i])
		node.KeyVars = append(node.KeyVars, g.Vars[i])
	}
	if len(set) == len(g.Keys) && len(l.Groupings) == 0 {
		return node, nil
	}
	project := plan.Extend(node)
	for i, v := range g.Vars {
		if !slices.Contains(set, i) {
			project.Add(v, expr.NewNull(v.Type))
		}
	}
	for _, call := range l.Groupings {
		var mask int64
		for _, arg := range call.Args {
			i := slices.IndexFunc(g.Keys, arg.Equal)
			if i < 0 {
				return nil, ErrGrouping("arguments to GROUPING must be grouping expressions of the associated query level").At(arg.Location)
			}
			mask = mask<<1 | vector.BoolWord(!slices.Contains(set, i))
		}
		project.Add(call.Var, expr.NewConst(vector.IntValue(mask), types.Int4))
	}
	return project, nil
}
