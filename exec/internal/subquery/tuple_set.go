package subquery

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// tupleSet spares "(a, b) IN (SELECT ...)" from testing every row of the subquery.
type tupleSet struct {
	candidate, member *eval.List
	table             *keyed.Table
	probe             *keyed.Probe
	// first has a row for each key of the table. partial has the rows with a NULL, which are not in it.
	first   []batchRow
	partial []*vector.Batch

	live  []int32
	match [1]*vector.Batch
}

type batchRow struct{ batch, row int32 }

// newTupleSet returns nil unless the test is made of equalities between outer values and the subquery's row.
func newTupleSet(b operator.Builder, test *expr.Expr, layout []expr.Var) *tupleSet {
	var outer, inner []*expr.Expr
	for _, e := range expr.Split(expr.And, test) {
		if e.Comparison() != builtin.Equal || !e.Args[0].Fixed() || e.Args[1].HasOp(expr.Outer) {
			return nil
		}
		outer = append(outer, e.Args[0])
		inner = append(inner, e.Args[1])
	}
	if inner == nil {
		return nil
	}
	return &tupleSet{
		candidate: b.Over(nil).CompileList(outer), member: b.Over(layout).CompileList(inner),
		table: keyed.NewTable(expr.Types(inner)), probe: keyed.NewProbe(expr.Types(inner)), match: [1]*vector.Batch{{}},
	}
}

func (t *tupleSet) fill(all []*vector.Batch) error {
	t.table.Clear()
	t.first, t.partial = nil, nil
	for i, b := range all {
		keys, err := t.member.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		whole := eval.NonNull(&t.live, keys, b.Rows)
		if len(whole) < b.Len() {
			t.partial = append(t.partial, &vector.Batch{Cols: b.Cols, Rows: vector.Without(nil, b.Rows, whole)})
		}
		t.probe.Add(t.table, keys, whole)
		for _, row := range t.probe.Added {
			t.first = append(t.first, batchRow{int32(i), row})
		}
	}
	return nil
}

// narrow returns those of the rows it was filled with that decide the answer for the outer values at hand.
func (t *tupleSet) narrow(all []*vector.Batch) ([]*vector.Batch, error) {
	keys, err := t.candidate.Eval(nil, vector.All(1))
	if err != nil || slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.IsNull(0) }) {
		return all, err
	}
	t.probe.Find(t.table, keys, vector.All(1))
	if t.probe.IDs[0] == keyed.Absent {
		return t.partial, nil
	}
	at := t.first[t.probe.IDs[0]]
	t.match[0].Cols, t.match[0].Rows = all[at.batch].Cols, vector.Only(at.row)
	return t.match[:], nil
}
