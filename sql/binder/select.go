package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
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

func (b *Binder) selectStatement(stmt *pg.SelectStmt, s *scope) (*relation, error) {
	return b.bindSelect(stmt, s, false)
}

// openSelect is selectStatement for a reader that decides the types of bare literals: an INSERT or a set operation.
func (b *Binder) openSelect(stmt *pg.SelectStmt, s *scope) (*relation, error) {
	return b.bindSelect(stmt, s, true)
}

func (b *Binder) bindSelect(stmt *pg.SelectStmt, s *scope, keepLiterals bool) (*relation, error) {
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
		if err == nil && b.tracing() {
			b.trace.Targets[q.stmt] = b.tracedTargets(q.targets, q.scope)
			b.trace.locksByName = b.trace.locksByName || len(stmt.LockingClause) > 0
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
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s",
			lockStrength(q.stmt.LockingClause[0].GetLockingClause()), kind)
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
	regroup(&q.having)
	if err != nil {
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
		b.computeBeforeOffset(q)
		err = b.limit(q)
	}
	if err != nil {
		return nil, err
	}
	return b.project(q.node, q.targets, keepLiterals)
}
