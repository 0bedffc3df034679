package extend

import (
	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func rewrite(rule testbed.Rule) optimizer.Rewrite {
	return optimizer.Rewrite{Name: rule.Name, Apply: func(n plan.Node, statement *plan.Statement) plan.Node {
		// The engine counts a write's rows, and rereads locked ones, by those very nodes.
		switch n.(type) {
		case *plan.Modify, *plan.LockRows:
			return n
		}
		placement := rule.Apply(node{n, statement})
		if placement == nil {
			return n
		}
		custom := &plan.Custom{
			Name: placement.Name, Vars: n.Columns(), Exprs: plan.Exprs(n), Rows: statement.Estimate(n),
			Streams: placement.Streams && len(placement.Inputs) == 1,
		}
		for _, input := range placement.Inputs {
			custom.Inputs = append(custom.Inputs, input.(node).Node)
			if input.(node).Node == n {
				custom.Exprs = nil
			}
		}
		custom.Provider = exec.CustomProvider(func(inputs []operator.Operator, over func([]expr.Var) eval.Compiler) operator.Operator {
			return placement.New(builder{custom, inputs, over})
		})
		return custom
	}}
}

type node struct {
	plan.Node
	statement *plan.Statement
}

func (n node) Kind() testbed.Kind {
	switch n.Node.(type) {
	case *plan.Scan:
		return testbed.Scan
	case *plan.Filter:
		return testbed.Filter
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

func (n node) Columns() (columns []testbed.Column) {
	for _, v := range n.Node.Columns() {
		columns = append(columns, testbed.Column{Name: n.statement.Names.Label(v.ID).Name, Type: v.Type.Name, ID: int(v.ID)})
	}
	return columns
}

func (n node) Rows() float64 { return n.statement.Estimate(n.Node) }

func (n node) Inputs() (inputs []testbed.Node) {
	if join, ok := n.Node.(*plan.Join); ok && len(join.Params) > 0 || n.Kind() == testbed.Other {
		return nil
	}
	for _, input := range plan.Inputs(n.Node) {
		inputs = append(inputs, node{input, n.statement})
	}
	return inputs
}

func (n node) Keys(input int) (keys []testbed.Key) {
	var own []plan.SortKey
	switch n := n.Node.(type) {
	case *plan.Sort:
		own = n.Keys
	case *plan.Aggregate:
		own = plan.Ascending(n.Keys)
	case *plan.Join:
		own = plan.Ascending([][]*expr.Expr{n.LeftKeys, n.RightKeys}[input])
	}
	for _, key := range own {
		keys = append(keys, testbed.Key{Expr: expression{key.Expr}, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return keys
}

func (n node) Conditions() (conditions []testbed.Expr) {
	var own []*expr.Expr
	switch n := n.Node.(type) {
	case *plan.Filter:
		own = n.Conditions
	case *plan.Join:
		own = n.On
	}
	for _, e := range own {
		conditions = append(conditions, expression{e})
	}
	return conditions
}

func (n node) JoinType() string {
	if join, ok := n.Node.(*plan.Join); ok {
		return join.Kind.String()
	}
	return ""
}

type expression struct{ tree *expr.Expr }

func (e expression) Type() string { return e.tree.Type.Name }

type builder struct {
	custom *plan.Custom
	inputs []operator.Operator
	over   func([]expr.Var) eval.Compiler
}

func (b builder) Inputs() (inputs []testbed.Operator) {
	for _, input := range b.inputs {
		inputs = append(inputs, input)
	}
	return inputs
}

func (b builder) NewBatch() *vector.Batch { return vector.NewBatch(expr.Kinds(b.custom.Vars)) }

func (b builder) Compile(e testbed.Expr, inputs ...int) testbed.Evaluator {
	var layout []expr.Var
	for _, i := range inputs {
		layout = append(layout, b.custom.Inputs[i].Columns()...)
	}
	return testbed.Evaluator(b.over(layout).Compile(e.(expression).tree))
}

func (b builder) Encode(keys []testbed.Key, input int) testbed.Evaluator {
	own := make([]plan.SortKey, len(keys))
	for i, key := range keys {
		own[i] = plan.SortKey{Expr: key.Expr.(expression).tree, Direction: types.Direction{Descending: key.Descending, NullsFirst: key.NullsFirst}}
	}
	return testbed.Evaluator(exec.EncodeKeys(b.over(b.custom.Inputs[input].Columns()), own))
}
