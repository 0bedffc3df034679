package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

func errWindowing(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.WindowingError, format, args...)
}

// declareWindows resolves a WINDOW clause, in which each may build on an earlier one.
func (l *level) declareWindows(nodes []*pg.Node) error {
	for _, node := range nodes {
		def := node.GetWindowDef()
		if _, err := l.namedWindow(def.Name); err == nil {
			return errWindowing(`window "%s" is already defined`, def.Name).At(def.Location)
		}
		resolved, err := l.extendWindow(def)
		if err != nil {
			return at(err, def.Location)
		}
		l.declared = append(l.declared, resolved)
	}
	return nil
}

func (l *level) namedWindow(name string) (*pg.WindowDef, error) {
	if i := slices.IndexFunc(l.declared, func(def *pg.WindowDef) bool { return def.Name == name }); i >= 0 {
		return l.declared[i], nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `window "%s" does not exist`, name)
}

// extendWindow fills in what a definition takes from the window that it names.
func (l *level) extendWindow(def *pg.WindowDef) (*pg.WindowDef, error) {
	if def.Refname == "" {
		return def, nil
	}
	base, err := l.namedWindow(def.Refname)
	switch {
	case err != nil:
		return nil, err
	case len(def.PartitionClause) > 0:
		return nil, errWindowing(`cannot override PARTITION BY clause of window "%s"`, def.Refname)
	case len(def.OrderClause) > 0 && len(base.OrderClause) > 0:
		return nil, errWindowing(`cannot override ORDER BY clause of window "%s"`, def.Refname)
	case base.FrameOptions&frameWritten != 0:
		return nil, errWindowing(`cannot copy window "%s" because it has a frame clause`, def.Refname)
	}
	return &pg.WindowDef{
		Name: def.Name, PartitionClause: base.PartitionClause, OrderClause: slices.Concat(base.OrderClause, def.OrderClause),
		FrameOptions: def.FrameOptions, StartOffset: def.StartOffset, EndOffset: def.EndOffset, Location: def.Location,
	}, nil
}

func (b *Binder) windowCall(n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	if s.allows&windows == 0 {
		return nil, errWindowing("window functions are not allowed in %s", s.clause)
	}
	inner := s.in("window function calls", s.allows&(aggregates|subqueries))
	call, err := b.windowFunction(n, inner)
	if err != nil {
		return nil, err
	}
	def, err := s.level.extendWindow(n.Over)
	if n.Over.Name != "" {
		def, err = s.level.namedWindow(n.Over.Name)
	}
	if err != nil {
		return nil, at(err, n.Over.Location)
	}
	node, err := b.window(def, s.in("window definitions", inner.allows))
	if err == nil {
		call.Frame, err = b.frame(def, node.Order, s)
	}
	if err != nil {
		return nil, at(err, def.Location)
	}
	return s.level.addWindow(b, node, call).Expr(), nil
}

func (b *Binder) windowFunction(n *pg.FuncCall, s *scope) (call plan.WindowCall, err error) {
	if call.Call, err = b.resolveCall(n, s); err != nil {
		return call, err
	}
	refuse := func(what string) error {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not implemented for window functions", what)
	}
	switch f := cmp.Or(call.Call.Func, plainFunction); {
	case f.Window == nil && f.Aggregate == nil:
		return call, pgerr.New(pgerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function",
			syntax.ColumnName(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: n}}))
	case f.Aggregate != nil && f.Aggregate.WithinGroup:
		return call, pgerr.New(pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", f.Name)
	case n.AggDistinct:
		return call, refuse("DISTINCT")
	case len(n.AggOrder) > 0:
		return call, refuse("aggregate ORDER BY")
	case n.AggFilter != nil && f.Aggregate == nil:
		return call, pgerr.New(pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	case len(n.Args) == 0 && f.Aggregate != nil && !n.AggStar:
		return call, pgerr.New(pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", f.Name)
	}
	call.Filter, err = b.condition(n.AggFilter, s.in("FILTER", s.allows))
	return call, err
}

// plainFunction stands in where a call has turned out to be a cast.
var plainFunction = &builtin.Function{}

func (b *Binder) window(def *pg.WindowDef, s *scope) (*plan.Window, error) {
	node := &plan.Window{}
	for _, item := range def.PartitionClause {
		e, err := b.settled(item, s)
		if err != nil {
			return nil, err
		}
		node.Partition = append(node.Partition, e)
	}
	var err error
	node.Order, err = b.sortKeys(def.OrderClause, func(item *pg.Node) (*expr.Expr, error) { return b.settled(item, s) })
	return node, cmp.Or(err, checkEquality(node.Partition))
}

// checkUnusedWindows binds the definitions of a WINDOW clause for their errors, and forgets what that registers.
// A view was checked when it was defined.
func (b *Binder) checkUnusedWindows(s *scope) error {
	if len(s.level.declared) == 0 || b.view != nil && !b.view.recording {
		return nil
	}
	defer func(view *viewNames) { b.view = view }(b.view)
	b.view = nil
	s = s.in("window definitions", aggregates|subqueries)
	declared := s.level.declared
	s.level = &level{}
	for _, def := range declared {
		node, err := b.window(def, s)
		if err == nil {
			_, err = b.frame(def, node.Order, s)
		}
		if err != nil {
			return at(err, def.Location)
		}
	}
	return nil
}

// addWindow registers a call, with the others that need the same order.
func (l *level) addWindow(b *Binder, node *plan.Window, call plan.WindowCall) expr.Var {
	i := slices.IndexFunc(l.windows, func(other *plan.Window) bool {
		return slices.EqualFunc(node.Partition, other.Partition, (*expr.Expr).Equal) && slices.EqualFunc(node.Order, other.Order, sameKey)
	})
	if i < 0 {
		i, l.windows = len(l.windows), append(l.windows, node)
	}
	for _, other := range l.windows[i].Calls {
		if other.Call.Equal(call.Call) && !call.Call.Volatile() && other.Filter.Equal(call.Filter) && sameFrame(other.Frame, call.Frame) {
			return other.Var
		}
	}
	call.Var = b.names.For(call.Call)
	l.windows[i].Calls = append(l.windows[i].Calls, call)
	return call.Var
}

// computeWindows stacks the registered windows onto node. As in PostgreSQL, those that sort come first.
func (b *Binder) computeWindows(node plan.Node, l *level) plan.Node {
	width := func(w *plan.Window) int { return len(w.Partition) + len(w.Order) }
	slices.SortStableFunc(l.windows, func(a, b *plan.Window) int { return width(b) - width(a) })
	for _, window := range l.windows {
		// A volatile key must be the same when it is sorted by and when it is compared.
		project := plan.Extend(node)
		fix := func(e **expr.Expr) {
			if (*e).Volatile() {
				project.Add(b.names.For(*e), *e)
				*e, node = project.Vars[len(project.Vars)-1].Expr(), project
			}
		}
		var keys []plan.SortKey
		for i := range window.Partition {
			fix(&window.Partition[i])
			keys = append(keys, plan.SortKey{Expr: window.Partition[i]})
		}
		for i := range window.Order {
			fix(&window.Order[i].Expr)
		}
		if keys = append(keys, window.Order...); len(keys) > 0 {
			node = &plan.Sort{Input: node, Keys: keys}
		}
		window.Input, node = node, window
	}
	l.windows = nil
	return node
}
