package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

func (q *selection) isTarget(e *expr.Expr) bool {
	return slices.ContainsFunc(q.targets, func(t scope.Target) bool { return t.Value.Equal(e) })
}

func (b *Binder) orderAndDistinct(q *selection) (err error) {
	q.order, err = b.Scalar.SortKeys(q.stmt.SortClause, func(node *pg.Node) (*expr.Expr, error) {
		e, err := b.outputRef(node, q.targets, q.scope.In("ORDER BY", outputFeatures))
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
		return pgerr.Syntax("SELECT DISTINCT must have at least one column")
	}
	for i := range q.targets {
		t := &q.targets[i]
		if t.Value, err = b.Coercer.Settle(t.Value); err != nil {
			return err
		}
		q.distinctOn = append(q.distinctOn, t.Value)
	}
	if slices.ContainsFunc(q.order, func(key plan.SortKey) bool { return !q.isTarget(key.Expr) }) {
		return pgerr.New(pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
	}
	return aggregate.CheckEquality(q.distinctOn)
}

func (b *Binder) bindDistinctOn(q *selection) error {
	for _, node := range q.stmt.DistinctClause {
		e, err := b.outputRef(node, q.targets, q.scope.In("DISTINCT ON", outputFeatures))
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
	return aggregate.CheckEquality(q.distinctOn)
}

// expandsLate reports whether set-returning calls follow DISTINCT ON, as they do in PostgreSQL if ORDER BY does not read them.
func (q *selection) expandsLate() bool {
	reads := expr.Columns(plan.KeyExprs(q.order)...)
	return !q.distinct && len(q.distinctOn) > 0 && len(q.stmt.SortClause) > 0 &&
		!slices.ContainsFunc(slices.Concat(q.scope.Level.Sets...), func(call plan.SetCall) bool { return reads.Has(call.Vars[0].ID) })
}

// computeKeys makes a column of each sort and DISTINCT key, so that a target that equals one is computed once.
func (b *Binder) computeKeys(q *selection) {
	keys, all := &aggregate.Grouping{}, slices.Concat(q.distinctOn, plan.KeyExprs(q.order))
	if slices.ContainsFunc(all, (*expr.Expr).Stateful) { // each row's targets see what its own keys have done
		inputs := expr.SetOf(q.node.Columns())
		for _, t := range q.targets {
			if t.Value.Volatility() == builtin.Stable && expr.Columns(t.Value).Within(inputs) || slices.ContainsFunc(all, t.Value.Equal) {
				keys.Add(b.Vars, t.Value)
			}
		}
	}
	for _, e := range all {
		if q.distinct || e.Op != expr.Column {
			keys.Add(b.Vars, e)
		}
	}
	// Volatile targets of a DISTINCT that are written alike still have a value each.
	for i, t := range q.targets {
		if q.distinct && t.Value.Volatile() && !slices.Contains(keys.Keys, t.Value) {
			v := b.Vars.For(t.Value)
			keys.Keys, keys.Vars, q.targets[i].Value = append(keys.Keys, t.Value), append(keys.Vars, v), v.Expr()
		}
	}
	switch {
	case q.distinct:
		q.node = &plan.Aggregate{Input: q.node, Keys: keys.Keys, KeyVars: keys.Vars}
	case len(keys.Keys) > 0:
		project := plan.Extend(q.node)
		for i, e := range keys.Keys {
			project.Add(keys.Vars[i], e)
		}
		q.node = project
	}
	q.scope.Level.Sets = nil
	q.outputExprs(func(e **expr.Expr) {
		if i := slices.IndexFunc(keys.Keys, (*e).Equal); i >= 0 {
			*e = keys.Vars[i].Expr()
		}
	})
}

// computeBeforeOffset makes columns of the targets if any has an effect, which the rows that OFFSET skips have too.
func (b *Binder) computeBeforeOffset(q *selection) {
	if q.stmt.LimitOffset == nil || !slices.ContainsFunc(q.targets, func(t scope.Target) bool { return t.Value.Stateful() }) {
		return
	}
	project := plan.Extend(q.node)
	for i := range q.targets {
		if t := &q.targets[i]; t.Value.Volatility() != builtin.Immutable {
			v := b.Vars.For(t.Value)
			project.Add(v, t.Value)
			t.Value = v.Expr()
		}
	}
	q.node = project
}

func (b *Binder) limit(q *selection) (err error) {
	allows := scope.AllowSubqueries
	if b.Names.Params.LiftsLimits {
		allows |= scope.AllowLifting
	}
	bind := func(node *pg.Node, clause string) (e *expr.Expr) {
		if node == nil || err != nil {
			return nil
		}
		if e, err = b.Scalar.Typed(node, q.scope.In(clause, allows), types.Int8, clause); err == nil && e.HasOp(expr.Column) {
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
