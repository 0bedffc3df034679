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

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.Inner, pg.JoinType_JOIN_LEFT: plan.Left,
	pg.JoinType_JOIN_RIGHT: plan.Right, pg.JoinType_JOIN_FULL: plan.Full,
}

// join joins the right side of n to left.
func (b *Binder) join(left *fromItem, n *pg.JoinExpr, s, lateral *scope) (*fromItem, error) {
	inner := lateral.child(left.sources...).in("FROM clause of their own query level", 0).subplan()
	right, err := b.fromItem(n.Rarg, s, inner)
	if err != nil {
		return nil, err
	}
	node := &plan.Join{Kind: joinKinds[n.Jointype], Left: left.node, Right: right.node}
	if err := correlate(node, inner.capture); err != nil {
		return nil, err
	}
	if err := checkDistinctNames(left.sources, right.sources); err != nil {
		return nil, err
	}
	item := &fromItem{node: node, sources: slices.Concat(left.sources, right.sources), columns: slices.Concat(left.columns, right.columns)}
	switch {
	case n.IsNatural || len(n.UsingClause) > 0:
		err = b.joinUsing(item, node, n, left, right)
	case n.Quals != nil:
		var on *expr.Expr
		on, err = b.typed(n.Quals, s.child(item.sources...).in("JOIN conditions", subqueries), types.Bool, "JOIN/ON")
		node.On = expr.Split(expr.And, on)
	}
	if err != nil {
		return nil, err
	}
	for _, src := range item.sources {
		src.joined = src.joined || n.Larg != nil // a comma has none
	}
	item.keep(left, &node.Left, node.Kind == plan.Right || node.Kind == plan.Full)
	item.keep(right, &node.Right, node.Kind == plan.Left || node.Kind == plan.Full)
	if project, ok := item.node.(*plan.Project); ok {
		for _, src := range item.sources {
			if src.nullable {
				src.projects = append(src.projects, project)
			}
		}
	}
	if node.Kind == plan.Inner {
		item.conditions = append(item.conditions, node.On...)
	}
	if n.Alias != nil {
		src := &source{name: n.Alias.Aliasname, kind: kindJoin, tables: item.sources}
		src.columns, err = renamed(item.columns, n.Alias.Colnames, `join expression "`+src.name+`"`)
		item.sources, item.columns, src.columns = []*source{src}, src.columns, withoutPlaceholders(src.columns)
	}
	return item, err
}

// keep carries over what is known of one side of a join.
func (item *fromItem) keep(side *fromItem, input *plan.Node, nullable bool) {
	if !nullable {
		item.conditions = append(item.conditions, side.conditions...)
		return
	}
	for _, src := range side.sources {
		if !src.nullable {
			src.nullable, src.side = true, input
		}
	}
}

// presence returns a column that is NULL just where an outer join has made up a source's row.
func (b *Binder) presence(src *source) *expr.Expr {
	if src.rows != nil {
		return src.rows.TableOID.Expr()
	}
	if src.present == nil {
		marked := plan.Extend(*src.side)
		v := b.names.New(types.Bool, plan.Label{Table: src.name, Name: "*"})
		marked.Add(v, expr.NewBool(true))
		*src.side, src.present = marked, v.Expr()
		for _, project := range src.projects {
			project.Add(v, src.present)
		}
	}
	return src.present
}

// correlate makes parameters of the left columns that the right side reads. Values from further out need none.
func correlate(node *plan.Join, c *capture) error {
	c.dropUnused(node.Right)
	for i, arg := range c.args {
		if arg.Op == expr.Column {
			node.Params = append(node.Params, c.params[i])
			node.Args = append(node.Args, arg)
		} else {
			plan.Substitute(node.Right, c.params[i:i+1], c.args[i:i+1])
		}
	}
	if len(node.Params) > 0 && (node.Kind == plan.Right || node.Kind == plan.Full) {
		return pgerr.New(pgerr.InvalidColumnReference, "invalid reference to FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	}
	return nil
}

func checkDistinctNames(left, right []*source) error {
	for _, l := range left {
		for _, r := range right {
			if l.name == r.name && l.name != "" && (l.schema == r.schema || l.schema == "" || r.schema == "") {
				return pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.name)
			}
		}
	}
	return nil
}

// takeUsing removes a USING column from one side's list.
func takeUsing(columns *[]column, name, side string) (column, error) {
	named := func(c column) bool { return c.Name == name && !isPlaceholder(c) }
	i := slices.IndexFunc(*columns, named)
	if i < 0 {
		return column{}, pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	c := (*columns)[i]
	if *columns = slices.Delete(*columns, i, i+1); slices.ContainsFunc(*columns, named) {
		return c, pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return c, nil
}

func (b *Binder) joinUsing(item *fromItem, node *plan.Join, n *pg.JoinExpr, left, right *fromItem) error {
	names := syntax.Strings(n.UsingClause)
	for _, l := range withoutPlaceholders(left.columns) {
		if n.IsNatural && slices.ContainsFunc(right.columns, func(r column) bool { return r.Name == l.Name && !isPlaceholder(r) }) {
			names = append(names, l.Name)
		}
	}
	if b.tracing() {
		b.trace.Using[n], b.trace.bare = names, append(b.trace.bare, names...)
	}
	leftRest, rightRest := slices.Clone(left.columns), slices.Clone(right.columns)
	project := plan.Extend(node)
	var merged []column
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
		item.node = project
	}
	for _, src := range item.sources {
		src.qualifiedOnly = true
	}
	item.columns = slices.Concat(merged, leftRest, rightRest)
	item.sources = append(item.sources, &source{columns: withoutPlaceholders(item.columns), kind: kindJoin})
	if alias := n.JoinUsingAlias; alias != nil {
		if err := checkDistinctNames(item.sources, []*source{{name: alias.Aliasname}}); err != nil {
			return err
		}
		item.sources = append(item.sources, &source{name: alias.Aliasname, columns: merged, qualifiedOnly: true, kind: kindJoin})
	}
	return nil
}

// mergeColumns joins on a pair of columns, and returns the one that stands for both.
func (b *Binder) mergeColumns(node *plan.Join, project *plan.Project, l, r column) (column, error) {
	b.noteUse(&l)
	b.noteUse(&r)
	pair := []*expr.Expr{l.Expr(), r.Expr()}
	t, err := b.unify("JOIN/USING", pair)
	if err != nil {
		return l, err
	}
	equal, err := b.operator("=", l.Expr(), r.Expr())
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
	if value.Op != expr.Column && c.computed != nil && node.Kind != plan.Full {
		c.computed, c.Type = value, t
	} else if value.Op != expr.Column {
		c = column{Output: plan.Output{Var: b.names.New(t, plan.Label{Name: l.Name, Expr: value}), Name: l.Name}}
		project.Add(c.Var, value)
	}
	return c, nil
}
