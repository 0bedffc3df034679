package aggregate

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

func errWindowing(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.WindowingError, format, args...)
}

// DeclareWindows resolves a WINDOW clause, in which each may build on an earlier one.
func DeclareWindows(l *scope.Level, nodes []*pg.Node) error {
	for _, node := range nodes {
		def := node.GetWindowDef()
		if _, err := namedWindow(l, def.Name); err == nil {
			return errWindowing(`window "%s" is already defined`, def.Name).At(def.Location)
		}
		resolved, err := extendWindow(l, def)
		if err != nil {
			return pgerr.At(err, def.Location)
		}
		l.Declared = append(l.Declared, resolved)
	}
	return nil
}

func namedWindow(l *scope.Level, name string) (*pg.WindowDef, error) {
	if i := slices.IndexFunc(l.Declared, func(def *pg.WindowDef) bool { return def.Name == name }); i >= 0 {
		return l.Declared[i], nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `window "%s" does not exist`, name)
}

// extendWindow fills in what a definition takes from the window that it names.
func extendWindow(l *scope.Level, def *pg.WindowDef) (*pg.WindowDef, error) {
	if def.Refname == "" {
		return def, nil
	}
	base, err := namedWindow(l, def.Refname)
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

func (b *Binder) windowCall(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	if s.Allows&scope.AllowWindows == 0 {
		return nil, errWindowing("window functions are not allowed in %s", s.Clause)
	}
	inner := s.In("window function calls", s.Allows&(scope.AllowAggregates|scope.AllowSubqueries))
	call, err := b.windowFunction(n, inner)
	if err != nil {
		return nil, err
	}
	def, err := extendWindow(s.Level, n.Over)
	if n.Over.Name != "" {
		def, err = namedWindow(s.Level, n.Over.Name)
	}
	if err != nil {
		return nil, pgerr.At(err, n.Over.Location)
	}
	node, err := b.window(def, s.In("window definitions", inner.Allows))
	if err == nil {
		call.Frame, err = b.frame(def, node.Order, s)
	}
	if err != nil {
		return nil, pgerr.At(err, def.Location)
	}
	return b.addWindow(s.Level, node, call).Expr(), nil
}

func (b *Binder) windowFunction(n *pg.FuncCall, s *scope.Scope) (call plan.WindowCall, err error) {
	if call.Call, err = b.Scalar.ResolveCall(n, s); err != nil {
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
	call.Filter, err = b.Scalar.Condition(n.AggFilter, s.In("FILTER", s.Allows))
	return call, err
}

// plainFunction stands in where a call has turned out to be a cast.
var plainFunction = &builtin.Function{}

func (b *Binder) window(def *pg.WindowDef, s *scope.Scope) (*plan.Window, error) {
	node := &plan.Window{}
	for _, item := range def.PartitionClause {
		e, err := b.Scalar.Settled(item, s)
		if err != nil {
			return nil, err
		}
		node.Partition = append(node.Partition, e)
	}
	var err error
	node.Order, err = b.Scalar.SortKeys(def.OrderClause, func(item *pg.Node) (*expr.Expr, error) { return b.Scalar.Settled(item, s) })
	return node, cmp.Or(err, CheckEquality(node.Partition))
}

// CheckUnusedWindows binds the definitions of a WINDOW clause for their errors, and forgets what that registers.
// A view was checked when it was defined.
func (b *Binder) CheckUnusedWindows(s *scope.Scope) error {
	if len(s.Level.Declared) == 0 || b.Names.Stored != nil && !b.Names.Stored.Recording {
		return nil
	}
	defer func(view *resolve.StoredNames) { b.Names.Stored = view }(b.Names.Stored)
	b.Names.Stored = nil
	s = s.In("window definitions", scope.AllowAggregates|scope.AllowSubqueries)
	declared := s.Level.Declared
	s.Level = &scope.Level{}
	for _, def := range declared {
		node, err := b.window(def, s)
		if err == nil {
			_, err = b.frame(def, node.Order, s)
		}
		if err != nil {
			return pgerr.At(err, def.Location)
		}
	}
	return nil
}

// addWindow registers a call, with the others that need the same order.
func (b *Binder) addWindow(l *scope.Level, node *plan.Window, call plan.WindowCall) expr.Var {
	i := slices.IndexFunc(l.Windows, func(other *plan.Window) bool {
		return slices.EqualFunc(node.Partition, other.Partition, (*expr.Expr).Equal) && slices.EqualFunc(node.Order, other.Order, sameKey)
	})
	if i < 0 {
		i, l.Windows = len(l.Windows), append(l.Windows, node)
	}
	for _, other := range l.Windows[i].Calls {
		if other.Call.Equal(call.Call) && !call.Call.Volatile() && other.Filter.Equal(call.Filter) && sameFrame(other.Frame, call.Frame) {
			return other.Var
		}
	}
	call.Var = b.Vars.For(call.Call)
	l.Windows[i].Calls = append(l.Windows[i].Calls, call)
	return call.Var
}

// ComputeWindows stacks the registered windows onto node. As in PostgreSQL, those that sort come first.
func (b *Binder) ComputeWindows(node plan.Node, l *scope.Level) plan.Node {
	width := func(w *plan.Window) int { return len(w.Partition) + len(w.Order) }
	slices.SortStableFunc(l.Windows, func(a, b *plan.Window) int { return width(b) - width(a) })
	for _, window := range l.Windows {
		// A volatile key must be the same when it is sorted by and when it is compared.
		project := plan.Extend(node)
		fix := func(e **expr.Expr) {
			if (*e).Volatile() {
				project.Add(b.Vars.For(*e), *e)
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
			node = &plan.Sort{Input: node, Keys: keys, Grouping: len(window.Partition)}
		}
		window.Input, node = node, window
	}
	l.Windows = nil
	return node
}
