package extend

import (
	"slices"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

func placing(rule testbed.Rule) optimizer.Rule {
	return optimizer.Rule{Name: rule.Name, Phase: optimizer.Placing, Apply: pass.EachNode(func(c *pass.Context, n plan.Node) plan.Node {
		if changesRows(n) {
			return n
		}
		placement := rule.Apply(node{n, c})
		if placement == nil {
			return n
		}
		custom := &plan.Custom{
			Name: placement.Name, Inputs: convert(placement.Inputs, planOf), Vars: n.Columns(), Exprs: plan.Exprs(n), Rows: c.Rows(n),
			Streams: placement.Streams && len(placement.Inputs) == 1,
		}
		if slices.Contains(custom.Inputs, n) {
			custom.Exprs = nil
		}
		custom.Provider = exec.CustomProvider(func(inputs []operator.Operator, over func([]expr.Var) eval.Compiler, r *operator.Resources) operator.Operator {
			return placement.New(builder{lend(r), custom, inputs, over})
		})
		return custom
	})}
}

// builder implements testbed.Builder.
type builder struct {
	resources
	custom *plan.Custom
	inputs []operator.Operator
	over   func([]expr.Var) eval.Compiler
}

func (b builder) Inputs() []testbed.Operator {
	return convert(b.inputs, func(input operator.Operator) testbed.Operator { return input })
}

func (b builder) NewBatch() *vector.Batch { return vector.NewBatch(expr.Kinds(b.custom.Vars)) }

func (b builder) Compile(e testbed.Expr, inputs ...int) testbed.Evaluator {
	var layout []expr.Var
	for _, i := range inputs {
		layout = append(layout, b.custom.Inputs[i].Columns()...)
	}
	return testbed.Evaluator(b.over(layout).Compile(treeOf(e)))
}

func (b builder) Encode(keys []testbed.Key, input int) testbed.Evaluator {
	return testbed.Evaluator(exec.EncodeKeys(b.over(b.custom.Inputs[input].Columns()), convert(keys, sortKeyOf)))
}
