package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

func (q *selection) isTarget(e *expr.Expr) bool {
	return slices.ContainsFunc(q.targets, func(t target) bool { return t.value.Equal(e) })
}

func (b *Binder) orderAndDistinct(q *selection) (err error) {
	q.order, err = b.sortKeys(q.stmt.SortClause, func(node *pg.Node) (*expr.Expr, error) {
		e, err := b.outputRef(node, q.targets, q.scope.in("ORDER BY", outputFeatures))
		if err == nil && q.stmt.Op != pg.SetOperation_SETOP_NONE && !q.isTarget(e) {
			err = pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
				WithDetail("Only result column names can be used, not expressions or functions.").At(syntax.Location(node))
		}
		return e, err
	})
	switch clause := q.stmt.DistinctClause; {
	case err != nil || len(clause) == 0:
		return err
	case clause[0].GetNode() != nil:
		return b.bindDistinctOn(q)
	}
	q.distinct = true
	if len(q.targets) == 0 {
		return errSyntax("SELECT DISTINCT must have at least one column")
	}
	for i := range q.targets {
		t := &q.targets[i]
		if t.value, err = b.settle(t.value); err != nil {
			return err
		}
		q.distinctOn = append(q.distinctOn, t.value)
	}
	if slices.ContainsFunc(q.order, func(key plan.SortKey) bool { return !q.isTarget(key.Expr) }) {
		return pgerr.New(pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
	}
	return checkEquality(q.distinctOn)
}

func (b *Binder) bindDistinctOn(q *selection) error {
	for _, node := range q.stmt.DistinctClause {
		e, err := b.outputRef(node, q.targets, q.scope.in("DISTINCT ON", outputFeatures))
		if err != nil {
			return err
		}
		q.distinctOn = append(q.distinctOn, e)
	}
	leading := slices.IndexFunc(q.order, func(key plan.SortKey) bool { return !slices.ContainsFunc(q.distinctOn, key.Expr.Equal) })
	for _, e := range q.distinctOn {
		position := slices.IndexFunc(q.order, func(key plan.SortKey) bool { return key.Expr.Equal(e) })
		if leading >= 0 && (position < 0 || position > leading) {
			return pgerr.New(pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(e.Location)
		}
		if position < 0 {
			q.order = append(q.order, plan.SortKey{Expr: e})
		}
	}
	return checkEquality(q.distinctOn)
}

// expandsLate reports whether set-returning calls follow DISTINCT ON, as they do in PostgreSQL if ORDER BY does not read them.
func (q *selection) expandsLate() bool {
	reads := expr.Columns(plan.KeyExprs(q.order)...)
	return !q.distinct && len(q.distinctOn) > 0 && len(q.stmt.SortClause) > 0 &&
		!slices.ContainsFunc(slices.Concat(q.scope.level.sets...), func(call plan.SetCall) bool { return reads.Has(call.Vars[0].ID) })
}

// computeKeys makes a column of each sort and DISTINCT key, so that a target that equals one is computed once.
func (b *Binder) computeKeys(q *selection) {
	keys, all := &grouping{}, slices.Concat(q.distinctOn, plan.KeyExprs(q.order))
	if slices.ContainsFunc(all, (*expr.Expr).Stateful) { // each row's targets see what its own keys have done
		inputs := expr.SetOf(q.node.Columns())
		for _, t := range q.targets {
			if t.value.Volatility() == builtin.Stable && expr.Columns(t.value).Within(inputs) || slices.ContainsFunc(all, t.value.Equal) {
				keys.add(b, t.value)
			}
		}
	}
	for _, e := range all {
		if q.distinct || e.Op != expr.Column {
			keys.add(b, e)
		}
	}
	// Volatile targets of a DISTINCT that are written alike still have a value each.
	for i, t := range q.targets {
		if q.distinct && t.value.Volatile() && !slices.Contains(keys.keys, t.value) {
			v := b.names.For(t.value)
			keys.keys, keys.vars, q.targets[i].value = append(keys.keys, t.value), append(keys.vars, v), v.Expr()
		}
	}
	switch {
	case q.distinct:
		q.node = &plan.Aggregate{Input: q.node, Keys: keys.keys, KeyVars: keys.vars}
	case len(keys.keys) > 0:
		project := plan.Extend(q.node)
		for i, e := range keys.keys {
			project.Add(keys.vars[i], e)
		}
		q.node = project
	}
	q.scope.level.sets = nil
	q.outputExprs(func(e **expr.Expr) {
		if i := slices.IndexFunc(keys.keys, (*e).Equal); i >= 0 {
			*e = keys.vars[i].Expr()
		}
	})
}

// computeBeforeOffset makes columns of the targets if any has an effect, which the rows that OFFSET skips have too.
func (b *Binder) computeBeforeOffset(q *selection) {
	if q.stmt.LimitOffset == nil || !slices.ContainsFunc(q.targets, func(t target) bool { return t.value.Stateful() }) {
		return
	}
	project := plan.Extend(q.node)
	for i := range q.targets {
		if t := &q.targets[i]; t.value.Volatility() != builtin.Immutable {
			v := b.names.For(t.value)
			project.Add(v, t.value)
			t.value = v.Expr()
		}
	}
	q.node = project
}

func (b *Binder) limit(q *selection) (err error) {
	allows := subqueries
	if b.Params.LiftsLimits {
		allows |= lifting
	}
	bind := func(node *pg.Node, clause string) (e *expr.Expr) {
		if node == nil || err != nil {
			return nil
		}
		if e, err = b.typed(node, q.scope.in(clause, allows), types.Int8, clause); err == nil && e.HasOp(expr.Column) {
			err = pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", clause).At(syntax.Location(node))
		}
		return e
	}
	node := &plan.Limit{Input: q.node, Offset: bind(q.stmt.LimitOffset, "OFFSET"), Count: bind(q.stmt.LimitCount, "LIMIT")}
	if q.stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		if q.stmt.LimitCount.GetAConst().GetIsnull() {
			return pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
		}
		node.Ties = plan.KeyExprs(q.order)
	}
	if node.Count != nil || node.Offset != nil {
		q.node = node
	}
	return err
}
