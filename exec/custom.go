package exec

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// CustomProvider makes the operator of a plan.Custom from its inputs'. over gives the compiler for a layout.
type CustomProvider func(inputs []operator.Operator, over func([]expr.Var) eval.Compiler, resources *operator.Resources) operator.Operator

// ProvidesOperator implements plan.CustomProvider.
func (CustomProvider) ProvidesOperator() {}

// custom is an extension's operator, and what it has been lent.
type custom struct {
	operator.Operator
	inputs    []operator.Operator
	resources *operator.Resources
}

func newCustom(b operator.Builder, n *plan.Custom) operator.Operator {
	c := &custom{resources: b.Resources(n, b.Run.WorkMem())}
	for _, input := range n.Inputs {
		c.inputs = append(c.inputs, b.Build(input))
	}
	c.Operator = n.Provider.(CustomProvider)(c.inputs, b.Over, c.resources)
	return c
}

// Close must not panic, or the statement would keep its snapshots and its workers.
func (c *custom) Close() {
	if pgerr.Contain(func() error { c.Operator.Close(); return nil }) != nil {
		for _, input := range c.inputs {
			input.Close()
		}
	}
	c.resources.Release()
}

// EncodeKeys returns the evaluator of byte strings that compare as rows do under some sort keys.
func EncodeKeys(compiler eval.Compiler, keys []plan.SortKey) eval.Evaluator {
	return keyed.NewEncoder(compiler, keys).Encode
}
