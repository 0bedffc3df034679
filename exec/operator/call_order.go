package operator

import (
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Operators compute a column at a time, and PostgreSQL a row at a time. That shows only if one call can see what another
// has done, as currval sees nextval. In such a statement, each node that makes a stateful call takes its rows one by one.

// callOrderShows reports whether a statement's answer could depend on the order of its calls.
func callOrderShows(statement *plan.Statement) bool {
	if statement.ChangesSession { // a routine may read what the statement writes, and any stable function what it sets
		return true
	}
	var calls []*expr.Expr
	return plan.Any(statement.Root, func(node plan.Node) bool {
		earlier := len(calls)
		_, inOrder := node.(*plan.Values) // it computes its own rows one after another
		exprs := plan.Exprs(node)
		if write, ok := node.(*plan.Modify); ok {
			exprs = append(exprs, checksOf(write.Target.Relation)...)
		}
		for _, e := range exprs {
			for _, call := range e.StatefulCalls() {
				shares := func(other *expr.Expr) bool { return shareState(call, other) }
				if slices.ContainsFunc(calls[:earlier], shares) || !inOrder && slices.ContainsFunc(calls[earlier:], shares) {
					return true
				}
				if !slices.ContainsFunc(calls[earlier:], func(other *expr.Expr) bool { return sequenceOf(other) == sequenceOf(call) }) {
					calls = append(calls, call)
				}
			}
		}
		return false
	})
}

// sequenceOf returns the OID of the one sequence that a call touches, or 0 if it may touch anything.
func sequenceOf(call *expr.Expr) int64 {
	if call.Func.OnSequence && call.Args[0].Op == expr.Const {
		return call.Args[0].Value.Word
	}
	return 0
}

func shareState(a, b *expr.Expr) bool {
	return sequenceOf(a) == 0 || sequenceOf(b) == 0 || sequenceOf(a) == sequenceOf(b)
}

func checksOf(table *plan.Relation) (checks []*expr.Expr) {
	for _, check := range table.Checks {
		checks = append(checks, check.Expr)
	}
	return checks
}

// HasStatefulCheck reports whether a table's constraints make a call that could see what another has done.
func HasStatefulCheck(table *plan.Relation) bool {
	return slices.ContainsFunc(checksOf(table), (*expr.Expr).Stateful)
}

// RowByRow reports whether a node must finish with each row before it starts on the next.
func (b Builder) RowByRow(node plan.Node) bool {
	if write, ok := node.(*plan.Modify); ok && (b.Run.ChangesSession || HasStatefulCheck(write.Target.Relation)) {
		return true // a routine anywhere in the statement must see the rows before its own, and none after
	}
	effects := plan.OwnEffects(node)
	return b.callOrderShows && effects.Has(expr.Stateful) || b.Run.ChangesSession && effects.Has(expr.CallsRoutine)
}

// EachRowInTurn returns a predicate that tests one row at a time.
func EachRowInTurn(holds eval.Predicate) eval.Predicate {
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		kept = kept[:0]
		for _, row := range rows {
			passed, err := holds(cols, vector.Only(row))
			if err != nil {
				return nil, err
			}
			kept = append(kept, passed...)
		}
		return kept, nil
	}
}
