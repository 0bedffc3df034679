package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Propose implements fdw.Writer. Each row has an INSERT of its own, whose tag tells what became of it.
func (w *writer) Propose(ctx context.Context, key *plan.UniqueKey, rows *vector.Batch, stored []*vector.Vector, locks bool) ([]int32, error) {
	w.session.noteAccess(w.table.Qualified, reading)
	steps := []step{{sql: w.insertText(1) + " ON CONFLICT ", positions: w.stored}}
	if key != nil {
		steps[0].sql += sqlgen.Key(w.relation, key)
	}
	if !locks {
		steps[0].sql += " DO NOTHING"
	} else {
		// This locks the row that has the key. A column of the key would make the lock stronger than need be.
		lookup, keyed := w.lookupText(key)
		other := slices.IndexFunc(w.stored, func(position int) bool { return !slices.Contains(keyed, position) })
		steps[0].sql += " DO UPDATE SET " + w.wholeRow.columns[w.stored[max(0, other)]].Name + " = DEFAULT WHERE false"
		steps = append(steps, step{lookup, keyed, w.wholeRow})
		for _, row := range rows.Rows { // in case none is found
			stored[len(stored)-1].Words[row] = fdw.NoRow
		}
	}
	return w.changeEach(ctx, fdw.Change{Command: plan.Insert, Rows: rows}, steps, stored)
}

// lookupText returns the query for the row with a key, and the positions of the columns that are its parameters.
func (w *writer) lookupText(key *plan.UniqueKey) (sql string, positions []int) {
	name := func(position int) string { return w.wholeRow.columns[position].Name }
	parameter := func(position int) string {
		if !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
		return fmt.Sprint("$", slices.Index(positions, position)+1)
	}
	var tests []string
	for _, e := range key.Exprs {
		tests = append(tests, sqlgen.Over(w.relation, e, name)+" = "+sqlgen.Over(w.relation, e, parameter))
	}
	if key.Predicate != nil {
		tests = append(tests, sqlgen.Over(w.relation, key.Predicate, name))
	}
	return w.selectWholeRow() + " WHERE " + strings.Join(tests, " AND "), positions
}
