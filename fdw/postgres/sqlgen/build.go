package sqlgen

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// maxExpansion bounds the nodes that stacked projections may add to an expression.
var maxExpansion = threshold.Of(10000, 50)

// Query is a plan as query blocks. It is immutable once built.
type Query struct {
	root    *block
	outputs []*expr.Expr
	// write is set if the root's rows are those of one.
	write *write
	withs []*with
	locks bool

	terms      []term
	scans      []*plan.Scan
	subqueries int
	exprs      []*expr.Expr
}

// Scans lists the scans of its tables.
func (q *Query) Scans() []*plan.Scan { return q.scans }

// Exprs lists its expressions. The arguments of its Statement are among their parts.
func (q *Query) Exprs() []*expr.Expr { return q.exprs }

// ForWrite reports whether it locks rows or changes them, now or later.
func (q *Query) ForWrite() bool { return q.write != nil || q.locks }

type builder struct {
	Query
	// failed is set once the plan is found to have no SQL. Building goes on, and its result is dropped.
	failed bool
	// outer defines the values that subqueries take from the blocks around them.
	outer map[expr.ColumnID]*expr.Expr
	named map[*plan.CTE]*with
}

// Build returns the query that yields some columns of a tree, or nil if SQL cannot say it.
func Build(tree plan.Node, columns []expr.Var) *Query {
	g := &builder{}
	if n, ok := tree.(*plan.Modify); ok {
		g.change(n)
	} else {
		g.root = g.build(tree)
	}
	for _, v := range columns {
		g.outputs = append(g.outputs, g.substitute(g.root, v.Expr()))
	}
	if g.failed {
		return nil
	}
	return &g.Query
}

func (g *builder) build(node plan.Node) *block {
	switch n := node.(type) {
	case *plan.Scan:
		return g.scan(n)
	case *plan.Filter:
		return g.filter(g.build(n.Input), keptAboveJoins(n))
	case *plan.Project:
		return g.project(g.build(n.Input), n.Vars, n.Exprs)
	case *plan.Join:
		return g.join(n)
	case *plan.Append:
		return g.union(n)
	case *plan.Aggregate:
		return g.group(n)
	case *plan.Window:
		return g.window(n)
	case *plan.Sort:
		return g.sort(n)
	case *plan.Unique:
		return g.distinctOn(n)
	case *plan.LockRows:
		return g.lockRows(n)
	case *plan.Limit:
		return g.limit(n)
	case *plan.Values:
		return g.values(n)
	case *plan.ProjectSet:
		return g.functions(n)
	case *plan.With:
		g.name(n.CTE, g.once(func() *block { return g.build(n.Query) }, n.CTE.Vars))
		return g.build(n.Input)
	case *plan.RecursiveUnion:
		return g.recursion(n)
	case *plan.CTEScan:
		if w := g.named[n.CTE]; w != nil {
			return g.read(w, n.Vars)
		}
	}
	g.failed = true
	return &block{from: &source{}, columns: map[expr.ColumnID]*expr.Expr{}}
}

// require fails the query unless something holds.
func (g *builder) require(holds bool) { g.failed = g.failed || !holds }

// define adds a term, and returns a reference to it with the type of like.
func (g *builder) define(t term, like *expr.Expr) *expr.Expr {
	g.terms = append(g.terms, t)
	return expr.Var{ID: expr.ColumnID(len(g.terms) - 1), Type: like.Type}.Expr()
}

// substitute replaces the plan's columns by their definitions in a block.
func (g *builder) substitute(b *block, e *expr.Expr) *expr.Expr {
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.Nested {
			return g.nested(b, n)
		} else if n.Op != expr.Column {
			return nil
		}
		definition := b.columns[n.ID]
		if definition == nil {
			definition = g.outer[n.ID]
		}
		g.require(definition != nil)
		return definition
	})
}

// resolve turns an expression of the plan, which may be nil, into one of a block.
func (g *builder) resolve(b *block, e *expr.Expr) *expr.Expr {
	if e == nil || g.failed {
		return e
	}
	room, resolved := maxExpansion+e.Size(), g.substitute(b, e)
	if resolved.Has(func(*expr.Expr) bool { room--; return room < 0 }) {
		g.failed = true
		return e
	}
	resolved = listsAsArrays(resolved)
	g.exprs = append(g.exprs, resolved)
	return resolved
}

func (g *builder) resolveAll(b *block, exprs []*expr.Expr) (resolved []*expr.Expr) {
	for _, e := range exprs {
		resolved = append(resolved, g.resolve(b, e))
	}
	return resolved
}

func (g *builder) conditions(b *block, tests []*expr.Expr) (conditions []condition) {
	for _, e := range tests {
		conditions = append(conditions, condition{test: g.resolve(b, e)})
	}
	return conditions
}

// subquery returns the block that reads the UNION ALL of some others, as yet with no columns.
func (g *builder) subquery(branches ...*block) *block {
	for _, b := range branches {
		g.require(b.locks == nil) // the server might lock other rows than the plan would
	}
	g.subqueries++
	return &block{from: &source{branches: branches, number: g.subqueries - 1}, columns: map[expr.ColumnID]*expr.Expr{}}
}

// nest returns a block that reads b as a subquery, and has the same columns and order.
func (g *builder) nest(b *block) *block {
	if b.locks != nil {
		return g.nestLocking(b)
	}
	outer := g.subquery(b)
	exported := map[*expr.Expr]*expr.Expr{}
	export := func(e *expr.Expr) *expr.Expr {
		if exported[e] == nil {
			exported[e] = g.define(term{source: outer.from, values: []*expr.Expr{e}}, e)
		}
		return exported[e]
	}
	for id, e := range b.columns {
		outer.columns[id] = export(e)
	}
	for _, key := range b.orderBy {
		outer.orderBy = append(outer.orderBy, plan.SortKey{Expr: export(key.Expr), Direction: key.Direction})
	}
	return outer
}

// upTo nests a block if it has any clause that comes after some stage.
func (g *builder) upTo(last stage, b *block) *block {
	if b.stage() > last {
		return g.nest(b)
	}
	return b
}

// unordered nests a block for a reader that does not keep its order.
func (g *builder) unordered(b *block) *block {
	b = g.nest(b)
	b.orderBy = nil
	return b
}

func (g *builder) scan(n *plan.Scan) *block {
	b := &block{from: &source{scan: n, number: len(g.scans)}, columns: make(map[expr.ColumnID]*expr.Expr, len(n.Vars))}
	g.scans = append(g.scans, n)
	for i, v := range n.Vars {
		b.columns[v.ID] = g.define(term{source: b.from, position: n.Positions[i]}, v.Expr())
	}
	b.where = g.conditions(b, n.Filter)
	return b
}

func (g *builder) filter(b *block, tests []*expr.Expr) *block {
	if b.stage() == grouping && len(b.groupBy) > 0 && !anyNested(tests) {
		b.having = append(b.having, g.resolveAll(b, tests)...)
		return b
	}
	b = g.upTo(scanning, b)
	b.where = append(b.where, g.conditions(b, tests)...)
	return b
}

// keptAboveJoins returns a filter's conditions. A server would make an outer join inner for a strict one, and then
// test it on rows that match nothing. So one that can fail is made not strict.
func keptAboveJoins(n *plan.Filter) []*expr.Expr {
	outer := plan.Any(n.Input, func(node plan.Node) bool {
		join, ok := node.(*plan.Join)
		return ok && (join.Kind == plan.Left || join.Kind == plan.Right || join.Kind == plan.Full)
	})
	tests := slices.Clone(n.Conditions)
	for i, e := range tests {
		if outer && e.FailsOnRows() {
			tests[i] = expr.New(expr.Coalesce, e.Type, e, expr.NewBool(false))
		}
	}
	return tests
}

// project adds no clause, since a select list can be computed after any other.
func (g *builder) project(b *block, vars []expr.Var, exprs []*expr.Expr) *block {
	volatile := slices.ContainsFunc(exprs, (*expr.Expr).Volatile)
	// The server may compute a select list for rows that LIMIT and DISTINCT ON then drop.
	if (b.limited || b.distinctOn != nil) && slices.ContainsFunc(exprs, (*expr.Expr).CanFail) || b.stage() > scanning && anyNested(exprs) {
		b = g.nest(b)
	}
	columns := make(map[expr.ColumnID]*expr.Expr, len(vars))
	for i, v := range vars {
		columns[v.ID] = g.resolve(b, exprs[i])
	}
	if b.columns = columns; volatile {
		return g.nest(b)
	}
	return b
}

func (g *builder) union(n *plan.Append) *block {
	branches := make([]*block, len(n.Inputs))
	for i, input := range n.Inputs {
		if branches[i] = g.build(input); branches[i].locks != nil {
			branches[i] = g.nest(branches[i])
		}
	}
	return g.unite(branches, n.Vars)
}

// unite returns the block that reads some columns of the UNION ALL of others.
func (g *builder) unite(branches []*block, vars []expr.Var) *block {
	b := g.subquery(branches...)
	for _, v := range vars {
		column := term{source: b.from}
		for _, branch := range branches {
			column.values = append(column.values, g.substitute(branch, v.Expr()))
		}
		b.columns[v.ID] = g.define(column, v.Expr())
	}
	return b
}

func (g *builder) lockRows(n *plan.LockRows) *block {
	b := g.build(n.Input)
	g.require(b.stage() == scanning)
	for i := range n.Locks {
		b.locks = append(b.locks, lock{&n.Locks[i], g.tableOf(b, &n.Locks[i].RowSource)})
	}
	g.locks = true
	b.correlated = plan.AnyExpr(n, func(e *expr.Expr) bool { return e.Op == expr.Column && g.outer[e.ID] != nil })
	return b
}

// tableOf finds the table in a block's own FROM clause that some rows come from.
func (g *builder) tableOf(b *block, rows *plan.RowSource) *source {
	if b.from.scan != nil {
		return b.from
	} else if id := b.columns[rows.RowID.ID]; id != nil && id.Op == expr.Column && g.terms[id.ID].source != nil && g.terms[id.ID].source.scan != nil {
		return g.terms[id.ID].source
	}
	g.failed = true
	return b.from
}
