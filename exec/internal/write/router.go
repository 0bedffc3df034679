package write

import (
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// router finds the partition of a partitioned table for each row.
type router struct {
	table      *plan.Relation
	keys       *eval.List
	values     []*vector.Vector
	partitions []int32
	rowsOf     [][]int32 // by partition
	reached    []int32
}

// newRouter returns a router for rows whose columns are in the order of layout, a table of the same tree.
func newRouter(env eval.Env, table, layout *plan.Relation) *router {
	vars := make([]expr.Var, len(table.Vars))
	for c, position := range table.PositionsIn(layout) {
		vars[position] = table.Vars[c]
	}
	return &router{table: table, keys: env.Over(vars).CompileList(table.KeyExprs)}
}

// route returns the partition of each given row, or -1 for one that fits none.
func (r *router) route(cols []*vector.Vector, rows []int32) (_ []int32, err error) {
	if r.values, err = r.keys.Eval(cols, rows); err != nil {
		return nil, err
	}
	n := vector.Extent(rows)
	r.partitions = slices.Grow(r.partitions[:0], n)[:n]
	r.table.Scheme.Route(r.values, rows, r.partitions)
	return r.partitions, nil
}

// spellKeys lists the expressions of a partition key or an index, for an error's detail.
func spellKeys(table *plan.Relation, keys []*expr.Expr) string {
	printer := expr.Printer{Custom: func(e *expr.Expr) string {
		if e.Op != expr.Column {
			return ""
		}
		return quote.QuoteIdent(table.Columns[expr.Position(table.Vars, e.ID)].Name)
	}}
	return printer.List(keys, ", ")
}

// distribute passes rows, whose columns are in the root's order, to the leaves below t that they belong in.
func (t *table) distribute(cols []*vector.Vector, rows []int32, deliver func(leaf *table, rows []int32) error) error {
	r := t.router
	if r == nil {
		for ; t.rowByRow && len(rows) > 1; rows = rows[1:] {
			if err := deliver(t, rows[:1]); err != nil {
				return err
			}
		}
		return deliver(t, rows)
	}
	partitions, err := r.route(cols, rows)
	if err != nil {
		return err
	}
	if r.rowsOf == nil {
		r.rowsOf = make([][]int32, len(t.Partitions))
	}
	for _, p := range r.reached {
		r.rowsOf[p] = r.rowsOf[p][:0]
	}
	r.reached = r.reached[:0]
	for _, i := range rows {
		p := partitions[i]
		if p < 0 {
			return rowError{pgerr.New(pgerr.CheckViolation, `no partition of relation "%s" found for row`, t.Name).
				WithDetail("Partition key of the failing row contains (%s) = (%s).", spellKeys(t.Relation, t.KeyExprs), t.spell(t.Key.Types, r.values, i)).
				WithObject(t.SchemaName, t.Name, "", ""), i}
		}
		if len(r.rowsOf[p]) == 0 {
			r.reached = append(r.reached, p)
		}
		r.rowsOf[p] = append(r.rowsOf[p], i)
	}
	for _, p := range r.reached {
		child, err := t.open(t.Partitions[p])
		if err == nil {
			err = child.distribute(cols, r.rowsOf[p], deliver)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
