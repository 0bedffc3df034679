package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// selection is a SELECT while its clauses are bound, and then stacked onto node.
type selection struct {
	stmt  *pg.SelectStmt
	scope *scope.Scope
	node  plan.Node
	// conditions are those of WHERE and of the inner joins, which a locked row must still meet.
	conditions []*expr.Expr

	targets    []scope.Target
	having     *expr.Expr
	order      []plan.SortKey
	distinctOn []*expr.Expr
	distinct   bool
}

func newSelection(stmt *pg.SelectStmt, s *scope.Scope) *selection {
	q := &selection{stmt: stmt, scope: s.Child()}
	q.scope.Level = &scope.Level{}
	return q
}

// SelectStatement binds a SELECT, a VALUES list or a set operation.
func (b *Binder) SelectStatement(stmt *pg.SelectStmt, s *scope.Scope) (*scope.Relation, error) {
	return b.bindSelect(stmt, s, false)
}

// OpenSelect is SelectStatement for a reader that decides the types of bare literals: an INSERT or a set operation.
func (b *Binder) OpenSelect(stmt *pg.SelectStmt, s *scope.Scope) (*scope.Relation, error) {
	return b.bindSelect(stmt, s, true)
}

func (b *Binder) bindSelect(stmt *pg.SelectStmt, s *scope.Scope, keepLiterals bool) (*scope.Relation, error) {
	if stmt.IntoClause != nil {
		return nil, pgerr.Syntax("SELECT ... INTO is not allowed here").At(stmt.IntoClause.Rel.Location)
	}
	return b.With(stmt.WithClause, s, func(s *scope.Scope) (*scope.Relation, error) {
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
		if err == nil && b.Trace.Active() {
			b.Trace.NoteSelect(stmt, q.targets, q.scope)
		}
		if err == nil {
			err = b.group(q)
		}
		if err != nil {
			return nil, err
		}
		if stmt == b.Cursor {
			b.exposeRows(q)
		}
		return b.finishSelect(q, keepLiterals)
	})
}

// outputFeatures are what the select list and ORDER BY allow.
const outputFeatures = scope.AllowAggregates | scope.AllowWindows | scope.AllowSetFunctions | scope.AllowSubqueries

func (b *Binder) fromAndWhere(q *selection) error {
	s := q.scope.Parent.Child()
	s.Locking = q.stmt.LockingClause
	from, err := b.From.List(q.stmt.FromClause, nil, s)
	if err != nil {
		return err
	}
	return b.selectFrom(q, from)
}

// selectFrom binds the select list, WHERE and HAVING.
func (b *Binder) selectFrom(q *selection, from *fromclause.Item) (err error) {
	q.scope.Sources = from.Sources
	if err := aggregate.DeclareWindows(q.scope.Level, q.stmt.WindowClause); err != nil {
		return err
	}
	if q.targets, err = b.Scalar.TargetList(q.stmt.TargetList, q.scope.In("SELECT", outputFeatures)); err != nil {
		return err
	}
	if err := b.Aggregates.CheckUnusedWindows(q.scope); err != nil {
		return err
	}
	where, err := b.Scalar.Condition(q.stmt.WhereClause, q.scope.In("WHERE", scope.AllowSubqueries|scope.AllowLifting))
	if err != nil {
		return err
	}
	where = from.BehindBarrier(where)
	q.node = plan.NewFilter(from.Node, expr.Split(expr.And, where))
	if len(q.stmt.LockingClause) > 0 {
		if where, err = b.Recheck(where, q.stmt.WhereClause, q.scope); err != nil {
			return err
		}
	}
	q.conditions = slices.Concat(from.Conditions, expr.Split(expr.And, where))
	q.having, err = b.Scalar.Condition(q.stmt.HavingClause, q.scope.In("HAVING", scope.AllowAggregates|scope.AllowSubqueries))
	return err
}

// fromResult treats a set operation or a VALUES list as "SELECT * FROM" it.
func (b *Binder) fromResult(q *selection, kind string, bind func(*pg.SelectStmt, *scope.Scope) (*scope.Relation, error)) error {
	if len(q.stmt.LockingClause) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s",
			lockStrength(q.stmt.LockingClause[0].GetLockingClause()), kind)
	}
	r, err := bind(q.stmt, q.scope.Parent)
	if err != nil {
		return err
	}
	q.node, q.scope.Sources = r.Node, []*scope.Source{{Columns: r.Columns}}
	for _, c := range r.Columns {
		q.targets = append(q.targets, scope.Target{Output: c.Output, Value: c.Expr()})
	}
	return nil
}

// outputExprs shows visit every expression that is computed after grouping.
func (q *selection) outputExprs(visit func(**expr.Expr)) {
	for i := range q.targets {
		visit(&q.targets[i].Value)
	}
	for i := range q.order {
		visit(&q.order[i].Expr)
	}
	for i := range q.distinctOn {
		visit(&q.distinctOn[i])
	}
	for _, window := range q.scope.Level.Windows {
		window.Visit(plan.Visitor{Expr: visit})
	}
	for _, calls := range q.scope.Level.Sets {
		for i := range calls {
			visit(&calls[i].Call)
		}
	}
}

func (q *selection) grouped() bool {
	return len(q.stmt.GroupClause) > 0 || q.stmt.HavingClause != nil || !q.scope.Level.Computed().Empty()
}

// distinguish makes a key of its own of a target that equals another which GROUP BY has named: grouping sets may hold either alone.
func (q *selection) distinguish(key *expr.Expr, named []*expr.Expr) *expr.Expr {
	place := func(e *expr.Expr) int {
		return slices.IndexFunc(q.targets, func(t scope.Target) bool { return t.Value == e })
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
	l, g, inputs := q.scope.Level, &aggregate.Grouping{}, expr.SetOf(q.node.Columns())
	var named []*expr.Expr
	g.Sets, err = b.Aggregates.Product(g, q.stmt.GroupClause, func(node *pg.Node) (*expr.Expr, error) {
		e, err := b.outputRef(node, q.targets, q.scope.In("GROUP BY", scope.AllowSubqueries|scope.AllowSetFunctions))
		if err == nil {
			q.node = l.ExpandEarly(q.node, expr.Columns(e))
			inputs = expr.SetOf(q.node.Columns())
		}
		switch {
		case err != nil:
		case expr.Columns(e).Meets(l.Computed()):
			err = aggregate.ErrGrouping("aggregate functions are not allowed in GROUP BY").At(syntax.Location(node))
		case !expr.Columns(e).Within(inputs):
			err = pgerr.New(pgerr.WindowingError, "window functions are not allowed in GROUP BY").At(syntax.Location(node))
		default:
			e = q.distinguish(e, named)
			named = append(named, e)
		}
		return e, err
	})
	if q.stmt.GroupDistinct {
		slices.SortStableFunc(g.Sets, slices.Compare)
		g.Sets = slices.CompactFunc(g.Sets, slices.Equal)
	}
	regroup := func(e **expr.Expr) {
		if err == nil && *e != nil {
			*e, err = b.Aggregates.Regroup(*e, g, q.scope, inputs)
		}
	}
	if len(g.Sets) > 1 && !expr.Columns(l.Direct...).Empty() { // they are computed before the sets make any key NULL
		return pgerr.Unsupported("a column among the direct arguments of an ordered-set aggregate, with grouping sets,")
	}
	for i := range l.Direct {
		regroup(&l.Direct[i])
	}
	q.outputExprs(regroup)
	regroup(&q.having)
	if err != nil {
		return err
	}
	q.node, err = b.Aggregates.Plan(q.node, g, l)
	q.node = plan.NewFilter(q.node, expr.Split(expr.And, q.having))
	return err
}

// finishSelect stacks the nodes that follow grouping. The select list comes last where it can,
// so that it is computed only for the rows that are returned.
func (b *Binder) finishSelect(q *selection, keepLiterals bool) (_ *scope.Relation, err error) {
	var late scope.Level
	if len(q.stmt.LockingClause) == 0 {
		q.node = b.Aggregates.ComputeWindows(q.node, q.scope.Level)
		if q.expandsLate() {
			late.Sets, q.scope.Level.Sets = q.scope.Level.Sets, nil
		}
		q.node = q.scope.Level.ExpandSets(q.node)
		b.computeKeys(q)
	}
	if len(q.order) > 0 {
		q.node = &plan.Sort{Input: q.node, Keys: q.order}
	}
	if len(q.distinctOn) > 0 && !q.distinct {
		q.node = &plan.Unique{Input: q.node, Keys: q.distinctOn}
	}
	q.node = late.ExpandSets(q.node)
	if err = b.lockRows(q); err == nil {
		b.computeBeforeOffset(q)
		err = b.limit(q)
	}
	if err != nil {
		return nil, err
	}
	return b.Project(q.node, q.targets, keepLiterals)
}
