package group

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// arguments computes what one aggregate function is given of each batch. Each worker has its own.
type arguments struct {
	filter eval.Predicate
	list   *eval.List
	strict bool
	// probe is nil without DISTINCT. hashed says that it has hashed the rows of this batch.
	probe  *keyed.Probe
	hashed bool

	// rows are those of the last batch that passed the FILTER, and that have no NULL which the function ignores.
	rows   []int32
	values []*vector.Vector
	live   []int32
	// byPart divides rows among partitions. It may point to own.
	byPart *operator.RowsByPart
	own    operator.RowsByPart
}

func newArguments(compiler eval.Compiler, n *plan.Aggregate, call *plan.AggregateCall) *arguments {
	if n.Phase.ReadsStates() {
		return &arguments{filter: compiler.Predicate(call.StateFilter), list: compiler.CompileList(expr.Exprs(call.State))}
	}
	a := &arguments{filter: compiler.Predicate(call.Filter), list: compiler.CompileList(call.Call.Args), strict: !call.Call.Func.CalledOnNull}
	if call.Distinct {
		a.probe = keyed.NewProbe(distinctTypes(n, call))
	}
	return a
}

// distinctTypes are those of the values that DISTINCT compares: the arguments, and then the group if there can be several.
func distinctTypes(n *plan.Aggregate, call *plan.AggregateCall) []types.Type {
	if len(n.Keys) == 0 {
		return expr.Types(call.Call.Args)
	}
	return append(expr.Types(call.Call.Args), types.Int4)
}

func (a *arguments) compute(cols []*vector.Vector, rows []int32) (err error) {
	if a.rows, err = a.filter(cols, rows); err != nil || len(a.rows) == 0 {
		return err
	}
	if a.values, err = a.list.Eval(cols, a.rows); err == nil && a.strict {
		a.rows = eval.NonNull(&a.live, a.values, a.rows)
	}
	return err
}
