package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// maxWaiting is how many references are checked together, where a query for each would cost a round trip.
var maxWaiting = threshold.Of(10000, 3)

// spansServers reports whether either end of the key is on other servers.
func (q *keyQueries) spansServers() bool {
	return q.parent.table.IsDistributed() || q.child.table.IsDistributed()
}

func (f *Enforcer) checkLater(r reference) error {
	r.key = slices.Clone(r.key)
	for i := range r.key {
		r.key[i] = r.key[i].Clone()
	}
	if f.waiting = append(f.waiting, r); len(f.waiting) < maxWaiting {
		return nil
	}
	return f.checkWaiting()
}

// checkWaiting checks the references that are waiting. A key that one query for all does not return
// bit for bit is checked by itself, as it may be equal to one that is spelled otherwise.
func (f *Enforcer) checkWaiting() error {
	waiting := f.waiting
	f.waiting = nil
	held := map[*catalog.Constraint]map[string]bool{}
	for i, r := range waiting {
		if held[r.constraint] == nil {
			held[r.constraint] = map[string]bool{}
			if err := f.lockAll(waiting[i:], held[r.constraint]); err != nil {
				return err
			}
		}
		if key := string(appendValues(nil, r.key...)); !held[r.constraint][key] {
			if err := f.checkNow(r); err != nil {
				return err
			}
			held[r.constraint][key] = true
		}
	}
	return nil
}

// lockAll locks the rows that those references refer to whose constraint is the first one's, and adds their keys to held.
// It asks for each column's values apart, which a shard can look up in its index, and so may lock a few more.
func (f *Enforcer) lockAll(references []reference, held map[string]bool) error {
	constraint := references[0].constraint
	q := f.queriesOf(constraint)
	values, seen := make([][]vector.Value, len(q.child.types)), make([]map[string]bool, len(q.child.types))
	most := 0
	for _, r := range references {
		for c := 0; r.constraint == constraint && c < len(r.key); c++ {
			if seen[c] == nil {
				seen[c] = map[string]bool{}
			}
			if value := string(appendValues(nil, r.key[c])); !seen[c][value] {
				seen[c][value], values[c] = true, append(values[c], r.key[c])
				most = max(most, len(values[c]))
			}
		}
	}
	note := f.noteReferences(constraint)
	lock := KeyStatement{Visit: func(b *vector.Batch) error {
		for _, row := range b.Rows {
			held[string(appendValues(nil, rowValues(b, row)...))] = true
		}
		return note(b)
	}}
	var tests []string
	for c, t := range q.child.types {
		array, ok := types.ArrayOf(t.Base().Plain())
		// Values of types that differ may have the same bits, as do a date and a timestamp.
		if !ok || t.Base().Elem != nil || most == 1 || !sameValues(t.Base(), q.parent.types[c].Base()) {
			return nil
		}
		lock.ParamTypes, lock.Params = append(lock.ParamTypes, array), append(lock.Params, types.List(values[c]).Value())
		tests = append(tests, fmt.Sprintf("%s = ANY ($%d)", quote.QuoteIdent(q.parent.names[c]), c+1))
	}
	lock.SQL = q.parent.selectKey() + " WHERE " + strings.Join(tests, " AND ") + " FOR KEY SHARE"
	_, err := f.Query(lock)
	return err
}

// sameValues reports whether values of two types are equal if they have the same bits.
func sameValues(a, b types.Type) bool {
	isInteger := func(t types.Type) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }
	return a.Is(b) || isInteger(a) && isInteger(b) || a.Category == types.CategoryString && b.Category == types.CategoryString
}

func rowValues(b *vector.Batch, row int32) []vector.Value {
	values := make([]vector.Value, len(b.Cols))
	for c, col := range b.Cols {
		values[c] = col.Value(row)
	}
	return values
}

// noteReferences returns what takes the referenced keys that a check has locked.
func (f *Enforcer) noteReferences(constraint *catalog.Constraint) func(*vector.Batch) error {
	log, fromShards := f.Run.Host.ShardWrites(), f.queriesOf(constraint).child.table.IsDistributed()
	return func(b *vector.Batch) error {
		for i := 0; fromShards && i < b.Len(); i++ {
			log.note(log.keySlot(constraint.OID, rowValues(b, b.Rows[i])))
		}
		return nil
	}
}
