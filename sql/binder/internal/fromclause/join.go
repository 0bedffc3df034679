package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.Inner, pg.JoinType_JOIN_LEFT: plan.Left,
	pg.JoinType_JOIN_RIGHT: plan.Right, pg.JoinType_JOIN_FULL: plan.Full,
}

// join joins the right side of n to left.
func (b *Binder) join(left *Item, n *pg.JoinExpr, s, lateral *scope.Scope) (*Item, error) {
	inner := lateral.Child(left.Sources...).In("FROM clause of their own query level", 0).Subplan()
	right, err := b.Item(n.Rarg, s, inner)
	if err != nil {
		return nil, err
	}
	node := &plan.Join{Kind: joinKinds[n.Jointype], Left: left.Node, Right: right.Node}
	if err := correlate(node, inner.Capture); err != nil {
		return nil, err
	}
	if err := scope.CheckDistinctNames(left.Sources, right.Sources); err != nil {
		return nil, err
	}
	item := &Item{Node: node, Sources: slices.Concat(left.Sources, right.Sources), Columns: slices.Concat(left.Columns, right.Columns)}
	switch {
	case n.IsNatural || len(n.UsingClause) > 0:
		err = b.joinUsing(item, node, n, left, right)
	case n.Quals != nil:
		var on *expr.Expr
		on, err = b.Scalar.Typed(n.Quals, s.Child(item.Sources...).In("JOIN conditions", scope.AllowSubqueries), types.Bool, "JOIN/ON")
		node.On = expr.Split(expr.And, on)
	}
	if err != nil {
		return nil, err
	}
	for _, src := range item.Sources {
		src.Joined = src.Joined || n.Larg != nil // a comma has none
	}
	item.keep(left, &node.Left, node.Kind == plan.Right || node.Kind == plan.Full)
	item.keep(right, &node.Right, node.Kind == plan.Left || node.Kind == plan.Full)
	if project, ok := item.Node.(*plan.Project); ok {
		for _, src := range item.Sources {
			if src.Nullable {
				src.Projects = append(src.Projects, project)
			}
		}
	}
	if node.Kind == plan.Inner {
		item.Conditions = append(item.Conditions, node.On...)
	}
	if n.Alias != nil {
		src := &scope.Source{Name: n.Alias.Aliasname, Kind: scope.KindJoin, Tables: item.Sources}
		src.Columns, err = scope.Renamed(item.Columns, n.Alias.Colnames, `join expression "`+src.Name+`"`)
		item.Sources, item.Columns, src.Columns = []*scope.Source{src}, src.Columns, scope.WithoutPlaceholders(src.Columns)
	}
	return item, err
}

// keep carries over what is known of one side of a join.
func (item *Item) keep(side *Item, input *plan.Node, nullable bool) {
	if !nullable {
		item.Conditions = append(item.Conditions, side.Conditions...)
		return
	}
	for _, src := range side.Sources {
		if !src.Nullable {
			src.Nullable, src.Side = true, input
		}
	}
}

// correlate makes parameters of the left columns that the right side reads. Values from further out need none.
func correlate(node *plan.Join, c *scope.Capture) error {
	c.DropUnused(node.Right)
	for i, arg := range c.Args {
		if arg.Op == expr.Column {
			node.Params = append(node.Params, c.Params[i])
			node.Args = append(node.Args, arg)
		} else {
			plan.Substitute(node.Right, c.Params[i:i+1], c.Args[i:i+1])
		}
	}
	if len(node.Params) > 0 && (node.Kind == plan.Right || node.Kind == plan.Full) {
		return pgerr.New(pgerr.InvalidColumnReference, "invalid reference to FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	}
	return nil
}

// takeUsing removes a USING column from one side's list.
func takeUsing(columns *[]scope.Column, name, side string) (scope.Column, error) {
	named := func(c scope.Column) bool { return c.Name == name && !scope.IsPlaceholder(c) }
	i := slices.IndexFunc(*columns, named)
	if i < 0 {
		return scope.Column{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	c := (*columns)[i]
	if *columns = slices.Delete(*columns, i, i+1); slices.ContainsFunc(*columns, named) {
		return c, pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return c, nil
}

func (b *Binder) joinUsing(item *Item, node *plan.Join, n *pg.JoinExpr, left, right *Item) error {
	names := syntax.Strings(n.UsingClause)
	for _, l := range scope.WithoutPlaceholders(left.Columns) {
		if n.IsNatural && slices.ContainsFunc(right.Columns, func(r scope.Column) bool { return r.Name == l.Name && !scope.IsPlaceholder(r) }) {
			names = append(names, l.Name)
		}
	}
	if b.Trace.Active() {
		b.Trace.NoteUsing(n, names)
	}
	leftRest, rightRest := slices.Clone(left.Columns), slices.Clone(right.Columns)
	project := plan.Extend(node)
	var merged []scope.Column
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		l, err := takeUsing(&leftRest, name, "left")
		if err != nil {
			return err
		}
		r, err := takeUsing(&rightRest, name, "right")
		if err != nil {
			return err
		}
		c, err := b.mergeColumns(node, project, l, r)
		if err != nil {
			return err
		}
		merged = append(merged, c)
	}
	if len(project.Vars) > len(node.Columns()) {
		item.Node = project
	}
	for _, src := range item.Sources {
		src.QualifiedOnly = true
	}
	item.Columns = slices.Concat(merged, leftRest, rightRest)
	item.Sources = append(item.Sources, &scope.Source{Columns: scope.WithoutPlaceholders(item.Columns), Kind: scope.KindJoin})
	if alias := n.JoinUsingAlias; alias != nil {
		if err := scope.CheckDistinctNames(item.Sources, []*scope.Source{{Name: alias.Aliasname}}); err != nil {
			return err
		}
		item.Sources = append(item.Sources, &scope.Source{Name: alias.Aliasname, Columns: merged, QualifiedOnly: true, Kind: scope.KindJoin})
	}
	return nil
}

// mergeColumns joins on a pair of columns, and returns the one that stands for both.
func (b *Binder) mergeColumns(node *plan.Join, project *plan.Project, l, r scope.Column) (scope.Column, error) {
	b.Names.NoteUse(&l)
	b.Names.NoteUse(&r)
	pair := []*expr.Expr{l.Expr(), r.Expr()}
	t, err := b.Coercer.Unify("JOIN/USING", pair)
	if err != nil {
		return l, err
	}
	equal, err := b.Coercer.Operator("=", l.Expr(), r.Expr())
	if err != nil {
		return l, err
	}
	node.On = append(node.On, equal)
	c, value := l, pair[0]
	switch node.Kind {
	case plan.Right:
		c, value = r, pair[1]
	case plan.Full:
		value = expr.New(expr.Coalesce, t, pair...)
	}
	if value.Op != expr.Column && c.Computed != nil && node.Kind != plan.Full {
		c.Computed, c.Type = value, t
	} else if value.Op != expr.Column {
		c = scope.Column{Output: plan.Output{Var: b.Vars.New(t, plan.Label{Name: l.Name, Expr: value}), Name: l.Name}}
		project.Add(c.Var, value)
	}
	return c, nil
}
