package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// selection is a SELECT while its clauses are bound, and then stacked onto node.
type selection struct {
	stmt  *pg.SelectStmt
	scope *scope
	node  plan.Node
	// conditions are those of WHERE and of the inner joins, which a locked row must still meet.
	conditions []*expr.Expr

	targets    []target
	having     *expr.Expr
	order      []plan.SortKey
	distinctOn []*expr.Expr
	distinct   bool
}

func newSelection(stmt *pg.SelectStmt, s *scope) *selection {
	q := &selection{stmt: stmt, scope: s.child()}
	q.scope.level = &level{}
	return q
}

func (b *Binder) selectStatement(stmt *pg.SelectStmt, s *scope, keepLiterals bool) (*relation, error) {
	if stmt.IntoClause != nil {
		return nil, errSyntax("SELECT ... INTO is not allowed here").At(stmt.IntoClause.Rel.Location)
	}
	return b.with(stmt.WithClause, s, func(s *scope) (*relation, error) {
		q := newSelection(stmt, s)
		var err error
		switch {
		case stmt.Op != pg.SetOperation_SETOP_NONE:
			err = b.fromResult(q, "UNION/INTERSECT/EXCEPT", b.setOperation)
		case len(stmt.ValuesLists) > 0:
			err = b.fromResult(q, "VALUES", b.values)
		default:
			err = b.fromAndWhere(q)
		}
		if err == nil {
			err = b.orderAndDistinct(q)
		}
		if err == nil && b.trace != nil {
			b.traceTargets(q)
		}
		if err == nil {
			err = b.group(q)
		}
		if err != nil {
			return nil, err
		}
		if stmt == b.cursor {
			b.exposeRows(q)
		}
		return b.finishSelect(q, keepLiterals)
	})
}

// outputFeatures are what the select list and ORDER BY allow.
const outputFeatures = aggregates | windows | setFunctions | subqueries

func (b *Binder) fromAndWhere(q *selection) error {
	s := q.scope.parent.child()
	s.locking = q.stmt.LockingClause
	from, err := b.from(q.stmt.FromClause, nil, s)
	if err != nil {
		return err
	}
	return b.selectFrom(q, from)
}

// selectFrom binds the select list, WHERE and HAVING.
func (b *Binder) selectFrom(q *selection, from *fromItem) (err error) {
	q.scope.sources = from.sources
	if err := q.scope.level.declareWindows(q.stmt.WindowClause); err != nil {
		return err
	}
	if q.targets, err = b.targetList(q.stmt.TargetList, q.scope.in("SELECT", outputFeatures)); err != nil {
		return err
	}
	if err := b.checkUnusedWindows(q.scope); err != nil {
		return err
	}
	where, err := b.condition(q.stmt.WhereClause, q.scope.in("WHERE", subqueries|lifting))
	if err != nil {
		return err
	}
	where = from.behindBarrier(where)
	q.node = plan.NewFilter(from.node, expr.Split(expr.And, where))
	if len(q.stmt.LockingClause) > 0 {
		if where, err = b.recheck(where, q.stmt.WhereClause, q.scope); err != nil {
			return err
		}
	}
	q.conditions = slices.Concat(from.conditions, expr.Split(expr.And, where))
	q.having, err = b.condition(q.stmt.HavingClause, q.scope.in("HAVING", aggregates|subqueries))
	return err
}

// fromResult treats a set operation or a VALUES list as "SELECT * FROM" it.
func (b *Binder) fromResult(q *selection, kind string, bind func(*pg.SelectStmt, *scope) (*relation, error)) error {
	if len(q.stmt.LockingClause) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", lockStrength(q.stmt.LockingClause[0].GetLockingClause()), kind)
	}
	r, err := bind(q.stmt, q.scope.parent)
	if err != nil {
		return err
	}
	q.node, q.scope.sources = r.node, []*source{{columns: r.columns}}
	for _, c := range r.columns {
		q.targets = append(q.targets, target{Output: c.Output, value: c.Expr()})
	}
	return nil
}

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
	if q.distinct = true; len(q.targets) == 0 {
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

// outputExprs shows visit every expression that is computed after grouping.
func (q *selection) outputExprs(visit func(**expr.Expr)) {
	for i := range q.targets {
		visit(&q.targets[i].value)
	}
	for i := range q.order {
		visit(&q.order[i].Expr)
	}
	for i := range q.distinctOn {
		visit(&q.distinctOn[i])
	}
	for _, window := range q.scope.level.windows {
		window.Visit(plan.Visitor{Expr: visit})
	}
	for _, calls := range q.scope.level.sets {
		for i := range calls {
			visit(&calls[i].Call)
		}
	}
}

func (q *selection) grouped() bool {
	return len(q.stmt.GroupClause) > 0 || q.stmt.HavingClause != nil || !q.scope.level.computed().Empty()
}

// distinguish makes a key of its own of a target that equals another which GROUP BY has named: grouping sets may hold either alone.
func (q *selection) distinguish(key *expr.Expr, named []*expr.Expr) *expr.Expr {
	place := func(e *expr.Expr) int {
		return slices.IndexFunc(q.targets, func(t target) bool { return t.value == e })
	}
	if place(key) < 0 || !slices.ContainsFunc(q.stmt.GroupClause, func(n *pg.Node) bool { return n.GetGroupingSet() != nil }) ||
		!slices.ContainsFunc(named, func(e *expr.Expr) bool { return e != key && place(e) >= 0 && e.Equal(key) }) {
		return key
	}
	apart := expr.New(expr.Coalesce, key.Type, key)
	apart.Index = place(key)
	q.outputExprs(func(e **expr.Expr) {
		if *e == key {
			*e = apart
		}
	})
	return apart
}

func (b *Binder) group(q *selection) (err error) {
	if !q.grouped() {
		return nil
	}
	l, g, inputs := q.scope.level, &grouping{}, expr.SetOf(q.node.Columns())
	var named []*expr.Expr
	g.sets, err = g.product(b, q.stmt.GroupClause, func(node *pg.Node) (*expr.Expr, error) {
		e, err := b.outputRef(node, q.targets, q.scope.in("GROUP BY", subqueries))
		switch {
		case err != nil:
		case expr.Columns(e).Meets(l.computed()):
			err = errGrouping("aggregate functions are not allowed in GROUP BY").At(syntax.Location(node))
		case !expr.Columns(e).Within(inputs):
			err = pgerr.Unsupported("a set-returning or window function in GROUP BY").At(syntax.Location(node))
		default:
			e = q.distinguish(e, named)
			named = append(named, e)
		}
		return e, err
	})
	if q.stmt.GroupDistinct {
		slices.SortStableFunc(g.sets, slices.Compare)
		g.sets = slices.CompactFunc(g.sets, slices.Equal)
	}
	regroup := func(e **expr.Expr) {
		if err == nil && *e != nil {
			*e, err = b.regroup(*e, g, q.scope, inputs)
		}
	}
	if len(g.sets) > 1 && !expr.Columns(l.direct...).Empty() { // they are computed before the sets make any key NULL
		return pgerr.Unsupported("a column among the direct arguments of an ordered-set aggregate, with grouping sets,")
	}
	for i := range l.direct {
		regroup(&l.direct[i])
	}
	q.outputExprs(regroup)
	if regroup(&q.having); err != nil {
		return err
	}
	q.node, err = b.aggregate(q.node, g, l)
	q.node = plan.NewFilter(q.node, expr.Split(expr.And, q.having))
	return err
}

// finishSelect stacks the nodes that follow grouping. The select list comes last where it can,
// so that it is computed only for the rows that are returned.
func (b *Binder) finishSelect(q *selection, keepLiterals bool) (_ *relation, err error) {
	var late level
	if len(q.stmt.LockingClause) == 0 {
		q.node = b.computeWindows(q.node, q.scope.level)
		if q.expandsLate() {
			late.sets, q.scope.level.sets = q.scope.level.sets, nil
		}
		q.node = q.scope.level.expandSets(q.node)
		b.computeKeys(q)
	}
	if len(q.order) > 0 {
		q.node = &plan.Sort{Input: q.node, Keys: q.order}
	}
	if len(q.distinctOn) > 0 && !q.distinct {
		q.node = &plan.Unique{Input: q.node, Keys: q.distinctOn}
	}
	q.node = late.expandSets(q.node)
	if err = b.lockRows(q); err == nil {
		err = b.limit(q)
	}
	if err != nil {
		return nil, err
	}
	return b.project(q.node, q.targets, keepLiterals)
}

// expandsLate reports whether set-returning calls follow DISTINCT ON, as they do in PostgreSQL if ORDER BY does not read them.
func (q *selection) expandsLate() bool {
	reads := expr.Columns(plan.KeyExprs(q.order)...)
	return !q.distinct && len(q.distinctOn) > 0 && len(q.stmt.SortClause) > 0 &&
		!slices.ContainsFunc(slices.Concat(q.scope.level.sets...), func(call plan.SetCall) bool { return reads.Has(call.Vars[0].ID) })
}

// computeKeys makes a column of each sort and DISTINCT key, so that a target that equals one is computed once.
func (b *Binder) computeKeys(q *selection) {
	keys := &grouping{}
	for _, e := range slices.Concat(q.distinctOn, plan.KeyExprs(q.order)) {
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
