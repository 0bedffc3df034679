package extend

import (
	"strings"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// node implements testbed.Node.
type node struct {
	plan.Node
	c *pass.Context
}

func convert[From, To any](list []From, f func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, f(item))
	}
	return converted
}

func planOf(n testbed.Node) plan.Node { return n.(node).Node }

// namer says what a column is called.
type namer func(expr.Var) testbed.Column

func namerOf(names *plan.Names) namer {
	return func(v expr.Var) testbed.Column {
		return testbed.Column{Name: names.Label(v.ID).Name, Type: v.Type.Name, ID: int(v.ID)}
	}
}

func (n node) expr(e *expr.Expr) testbed.Expr { return namerOf(n.c.Names).expr(e) }

func (n node) key(k plan.SortKey) testbed.Key {
	return testbed.Key{Expr: n.expr(k.Expr), Descending: k.Descending, NullsFirst: k.NullsFirst}
}

func sortKeyOf(k testbed.Key) plan.SortKey {
	return plan.SortKey{Expr: treeOf(k.Expr), Direction: types.Direction{Descending: k.Descending, NullsFirst: k.NullsFirst}}
}

func (n node) Kind() testbed.Kind {
	switch n.Node.(type) {
	case *plan.Scan:
		return testbed.Scan
	case *plan.ForeignScan:
		return testbed.ForeignScan
	case *plan.Filter:
		return testbed.Filter
	case *plan.Project:
		return testbed.Project
	case *plan.Sort:
		return testbed.Sort
	case *plan.Aggregate:
		return testbed.Grouping
	case *plan.Join:
		return testbed.Join
	case *plan.Append:
		return testbed.Append
	case *plan.Limit:
		return testbed.Limit
	}
	return testbed.Other
}

func (n node) Columns() []testbed.Column { return convert(n.Node.Columns(), namerOf(n.c.Names)) }

func (n node) Inputs() []testbed.Node {
	if join, ok := n.Node.(*plan.Join); ok && len(join.Params) > 0 || n.Kind() == testbed.Other {
		return nil
	}
	return convert(plan.Inputs(n.Node), func(input plan.Node) testbed.Node { return node{input, n.c} })
}

func (n node) Table() string {
	if scan, ok := n.Node.(*plan.Scan); ok {
		return scan.Relation.Name
	}
	return ""
}

func (n node) Keys(input int) []testbed.Key {
	var own []plan.SortKey
	switch n := n.Node.(type) {
	case *plan.Sort:
		own = n.Keys
	case *plan.Aggregate:
		own = plan.Ascending(n.Keys)
	case *plan.Join:
		own = plan.Ascending([][]*expr.Expr{n.LeftKeys, n.RightKeys}[input])
	}
	return convert(own, n.key)
}

func (n node) Conditions() []testbed.Expr {
	var own []*expr.Expr
	switch n := n.Node.(type) {
	case *plan.Scan:
		own = n.Filter
	case *plan.Filter:
		own = n.Conditions
	case *plan.Join:
		own = n.On
	}
	return convert(own, n.expr)
}

func (n node) JoinType() string {
	if join, ok := n.Node.(*plan.Join); ok {
		return join.Kind.String()
	}
	return ""
}

func (n node) Values() []testbed.Expr {
	if project, ok := n.Node.(*plan.Project); ok {
		return convert(project.Exprs, n.expr)
	}
	return nil
}

func (n node) Aggregates() (calls []testbed.Expr, plain bool) {
	group, ok := n.Node.(*plan.Aggregate)
	if !ok || group.Phase != plan.Complete {
		return nil, false
	}
	for _, call := range group.Calls {
		if call.Distinct || len(call.Order) > 0 || call.Filter != nil {
			return nil, false
		}
		calls = append(calls, n.expr(call.Call))
	}
	return calls, true
}

func (n node) Bounds() (count, offset testbed.Expr, withTies bool) {
	if limit, ok := n.Node.(*plan.Limit); ok {
		return n.expr(limit.Count), n.expr(limit.Offset), limit.Ties != nil
	}
	return nil, nil, false
}

func (n node) Rows() float64 { return n.c.Rows(n.Node) }

func (n node) Groups(keys ...testbed.Expr) float64 { return n.c.Groups(n.Node, convert(keys, treeOf)) }

func (n node) Unique(columns ...testbed.Column) bool {
	var set expr.Set
	for _, column := range columns {
		set.Add(expr.ColumnID(column.ID))
	}
	return props.Unique(n.Node, set)
}

func (n node) NotNull(e testbed.Expr) bool { return props.NotNull(n.Node, treeOf(e)) }

func (n node) Ordering() []testbed.Key {
	props.KeepOrder(n.Node, 0) // the caller may rely on it
	return convert(props.Ordering(n.Node), n.key)
}

func (n node) Provides(exprs ...testbed.Expr) bool {
	return expr.Columns(convert(exprs, treeOf)...).Within(plan.ColumnSet(n.Node))
}

func (n node) Volatile() bool { return props.Volatile(n.Node) }

func (n node) Remote() bool { return props.ReadsServers(n.Node) }

func (n node) String() string {
	return strings.Join(explain.Describe(&plan.Statement{Root: n.Node, Names: n.c.Names}, explain.Options{}).Lines(), "\n")
}
