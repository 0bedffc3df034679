package exec

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// CustomProvider makes the operator of a plan.Custom from its inputs'. over gives the compiler for a layout.
type CustomProvider func(inputs []operator.Operator, over func([]expr.Var) eval.Compiler) operator.Operator

// ProvidesOperator implements plan.CustomProvider.
func (CustomProvider) ProvidesOperator() {}

func newCustom(b operator.Builder, n *plan.Custom) operator.Operator {
	var inputs []operator.Operator
	for _, input := range n.Inputs {
		inputs = append(inputs, b.Build(input))
	}
	return n.Provider.(CustomProvider)(inputs, b.Over)
}

// EncodeKeys returns the evaluator of byte strings that compare as rows do under some sort keys.
func EncodeKeys(compiler eval.Compiler, keys []plan.SortKey) eval.Evaluator {
	return keyed.NewEncoder(compiler, keys).Encode
}
