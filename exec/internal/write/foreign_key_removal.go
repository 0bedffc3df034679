package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// removal is the delete of a row of a table, whose key rows on shards may refer to.
type removal struct {
	table *table
	Event
}

// removesLater reports whether an event can share its round trip with others like it.
func (f *Enforcer) removesLater(e *Event) bool {
	if e.kind != keyChanged || e.after != nil || e.action() == catalog.SetNull || e.action() == catalog.SetDefault {
		return false
	}
	q := f.queriesOf(e.Constraint)
	for column, t := range q.parent.types {
		if _, ok := types.ArrayOf(t.Base().Plain()); !ok || t.Base().Elem != nil || t.IsRow() || q.pads(column) {
			return false
		}
	}
	return q.child.table.IsDistributed()
}

func (f *Enforcer) removeLater(t *table, e *Event) error {
	if log := f.Run.Host.ShardWrites(); log.mayMiss(t.txn(), log.keySlot(e.Constraint.OID, e.before)) {
		return errConcurrent("update")
	}
	r := removal{t, *e}
	r.before = slices.Clone(e.before)
	for i := range r.before {
		r.before[i] = r.before[i].Clone()
	}
	if f.removed = append(f.removed, r); len(f.removed) < maxWaiting {
		return nil
	}
	return f.actOnRemoved()
}

// actOnRemoved takes a statement for each foreign key. If a check finds a referring row, the order of the events matters,
// since a cascade may delete that row first. They are then carried out one by one.
func (f *Enforcer) actOnRemoved() error {
	removed := f.removed
	f.removed = nil
	var cascades [][]removal
	inOrder := false
	for rest := removed; len(rest) > 0 && !inOrder; {
		var same []removal
		first := rest[0].Constraint
		same, rest = expr.Partition(rest, func(r removal) bool { return r.Constraint.OID == first.OID })
		if same[0].action() == catalog.Cascade {
			cascades = append(cascades, same)
		} else if found, err := f.queryAll("SELECT FROM ", same, " LIMIT 1 FOR KEY SHARE"); err != nil {
			return err
		} else {
			inOrder = found
		}
	}
	for i := 0; i < len(removed) && inOrder; i++ {
		if err := f.actOn(&removed[i]); err != nil {
			return err
		}
	}
	for i := 0; i < len(cascades) && !inOrder; i++ {
		if _, err := f.queryAll("DELETE FROM ", cascades[i], ""); err != nil {
			return err
		}
	}
	return nil
}

func (f *Enforcer) actOn(r *removal) error {
	defer f.AsReferrer(r.Constraint)()
	return f.keyChanged(r.table, &r.Event)
}

// queryAll runs a statement of the rows that refer to any of some keys of one constraint. A column that has one value is tested by itself,
// which may route it.
func (f *Enforcer) queryAll(command string, removed []removal, tail string) (found bool, err error) {
	defer f.AsReferrer(removed[0].Constraint)()
	q, s := f.queriesOf(removed[0].Constraint), KeyStatement{Cascade: &f.cascade}
	var tests, varying, arrays []string
	for c, t := range q.parent.types {
		name, values := quote.QuoteIdent(q.child.names[c]), make([]vector.Value, len(removed))
		for i, r := range removed {
			values[i] = r.before[c]
		}
		if !slices.ContainsFunc(values, func(v vector.Value) bool { return !v.Identical(values[0]) }) {
			s.ParamTypes, s.Params, tests = append(s.ParamTypes, t), append(s.Params, values[0]), append(tests, fmt.Sprintf("%s = $%d", name, c+1))
			continue
		}
		array, _ := types.ArrayOf(t.Base().Plain())
		s.ParamTypes, s.Params = append(s.ParamTypes, array), append(s.Params, types.List(values).Value())
		tests = append(tests, fmt.Sprintf("%s = ANY ($%d)", name, c+1))
		varying, arrays = append(varying, name), append(arrays, fmt.Sprintf("pg_catalog.unnest($%d)", c+1))
	}
	if len(varying) > 1 {
		tests = append(tests, "("+strings.Join(varying, ", ")+") IN (SELECT * FROM ROWS FROM ("+strings.Join(arrays, ", ")+"))")
	}
	s.SQL = command + q.child.sqlName + " WHERE " + strings.Join(tests, " AND ") + tail
	return f.Query(s)
}
