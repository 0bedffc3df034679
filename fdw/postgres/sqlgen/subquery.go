package sqlgen

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// Every item of a statement has an alias of its own. So a subquery reads an outer value by that value's own spelling.

func anyNested(exprs []*expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e != nil && e.HasOp(expr.Nested) })
}

// lastBefore returns the last stage that a node's clause can follow in one block: the usual one, unless it has a subquery.
func lastBefore(usual stage, node plan.Node) stage {
	if anyNested(plan.Exprs(node)) {
		return scanning
	}
	return usual
}

// lend defines some outer values, from the columns of a block, until end is called.
func (g *builder) lend(b *block, params []expr.Var, args []*expr.Expr) (end func()) {
	enclosing, own := g.outer, map[expr.ColumnID]*expr.Expr{}
	maps.Copy(own, enclosing)
	// Within a subquery, a call over several rows would be taken for one of its own.
	g.require(b.stage() == scanning || len(params) == 0)
	for i, param := range params {
		own[param.ID] = g.substitute(b, args[i])
		g.require(!args[i].Volatile())
	}
	g.outer = own
	return func() { g.outer = enclosing }
}

// nested returns the term for a subquery within an expression of a block.
func (g *builder) nested(b *block, e *expr.Expr) *expr.Expr {
	s := e.Plan.(*plan.Subquery)
	defer g.lend(b, s.Params, e.Args)()
	g.subqueries++
	sub := &nested{kind: s.Kind, query: g.build(s.Input)}
	if sub.query.locks != nil || s.Kind == plan.AnyRow && sub.query.stage() > scanning {
		sub.query = g.nest(sub.query)
	}
	switch inner := plan.ColumnSet(s.Input); {
	case s.Kind == plan.Exists:
	case s.Kind != plan.AnyRow:
		sub.value = g.resolve(sub.query, s.Result.Expr())
	case s.Test.Comparison() != 0 && !expr.Columns(s.Test.Args[0]).Meets(inner) && !expr.Columns(s.Test.Args[1]).Meets(expr.SetOf(s.Params)):
		// In this form the server can hash the subquery's rows.
		sub.operand, sub.operator, sub.value = g.resolve(sub.query, s.Test.Args[0]), s.Test.Func.Op, g.resolve(sub.query, s.Test.Args[1])
	default:
		sub.operand, sub.operator, sub.value = expr.NewBool(true), "=", g.resolve(sub.query, s.Test)
	}
	return g.define(term{nested: sub}, e)
}

// once makes a WITH query of some columns of a block. It comes ahead of the statement, and so can take no outer value.
func (g *builder) once(build func() *block, vars []expr.Var) *with {
	outer := g.outer
	g.outer = nil
	b := build()
	w := g.addWith(b, g.resolveAll(b, expr.Exprs(vars)))
	g.outer = outer
	return w
}

func (g *builder) addWith(b *block, values []*expr.Expr) *with {
	w := &with{number: len(g.withs), branches: []*block{b}, values: [][]*expr.Expr{values}}
	g.withs = append(g.withs, w)
	return w
}

func (g *builder) name(cte *plan.CTE, w *with) {
	if g.named == nil {
		g.named = map[*plan.CTE]*with{}
	}
	g.named[cte] = w
}

// read returns a block that has the columns of a WITH query.
func (g *builder) read(w *with, vars []expr.Var) *block {
	g.subqueries++
	b := &block{from: &source{with: w, number: g.subqueries - 1}, columns: map[expr.ColumnID]*expr.Expr{}}
	for position, v := range vars {
		b.columns[v.ID] = g.define(term{source: b.from, position: position}, v.Expr())
	}
	return b
}

// nestLocking is nest for a block that locks rows. As a subquery, it could be run many times, or under a condition from outside.
func (g *builder) nestLocking(b *block) *block {
	g.require(!b.correlated)
	var vars []expr.Var
	var values []*expr.Expr
	for _, id := range slices.Sorted(maps.Keys(b.columns)) {
		if e := b.columns[id]; e.Op != expr.Column || !g.isRowID(e.ID) {
			vars, values = append(vars, expr.Var{ID: id, Type: e.Type}), append(values, e)
		}
	}
	for i, key := range b.orderBy {
		vars, values = append(vars, expr.Var{ID: keyColumn(i), Type: key.Expr.Type}), append(values, key.Expr)
	}
	outer := g.read(g.addWith(b, values), vars)
	for i, key := range b.orderBy {
		outer.orderBy = append(outer.orderBy, plan.SortKey{Expr: outer.columns[keyColumn(i)], Direction: key.Direction})
	}
	return outer
}

func (g *builder) recursion(n *plan.RecursiveUnion) *block {
	vars, outer := n.Working.Vars, g.outer
	arm := func(node plan.Node) *block {
		b := g.build(node)
		if !b.plain() {
			b = g.unordered(b)
		}
		return b
	}
	w := g.once(func() *block { return arm(n.Start) }, vars)
	g.name(n.Working, w)
	g.outer = nil
	step := arm(n.Step)
	w.branches, w.values, w.distinct = append(w.branches, step), append(w.values, g.resolveAll(step, expr.Exprs(vars))), n.Distinct
	g.outer = outer
	return g.read(w, vars)
}

// maxValues is the most rows of a VALUES list that are spelled out.
var maxValues = threshold.Of(200, 3)

func (g *builder) values(n *plan.Values) *block {
	g.require(len(n.Rows) <= maxValues)
	var branches []*block
	add := func(row []*expr.Expr) *block {
		b := &block{from: &source{}, columns: map[expr.ColumnID]*expr.Expr{}}
		for i, v := range n.Vars {
			b.columns[v.ID] = g.resolve(b, row[i])
		}
		branches = append(branches, b)
		return b
	}
	for i := 0; i < len(n.Rows) && !g.failed; i++ {
		add(n.Rows[i])
	}
	if branches == nil {
		nulls := make([]*expr.Expr, len(n.Vars))
		for i, v := range n.Vars {
			nulls[i] = expr.NewNull(v.Type)
		}
		add(nulls).where = []condition{{test: expr.NewBool(false)}}
	}
	return g.unite(branches, n.Vars)
}

// functions joins a block to the rows of some set-returning calls.
func (g *builder) functions(n *plan.ProjectSet) *block {
	b := g.build(n.Input)
	if g.require(len(b.orderBy) == 0); !b.plain() { // a join does not keep the order
		b = g.nest(b)
	}
	g.subqueries++
	from := &source{number: g.subqueries - 1, numbered: n.Ordinality.ID != 0}
	var vars []expr.Var
	for _, call := range n.Calls {
		from.calls, vars = append(from.calls, call.Call.WithArgs(g.resolveAll(b, call.Call.Args)...)), append(vars, call.Vars...)
	}
	if from.numbered {
		vars = append(vars, n.Ordinality)
	}
	for position, v := range vars {
		b.columns[v.ID] = g.define(term{source: from, position: position}, v.Expr())
	}
	from.width, b.from = len(vars), &source{left: b.from, right: from}
	return b
}
