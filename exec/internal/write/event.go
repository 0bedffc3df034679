package write

import (
	"slices"
	"unsafe"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Event is work that a constraint or a trigger leaves for the end of the statement, or of the transaction.
type Event struct {
	Constraint *catalog.Constraint
	Table      *plan.Relation

	kind  eventKind
	stamp txn.Stamp
	row   storage.RowID
	index *plan.Index
	// positions are those of a foreign key's columns in Table.
	positions []int
	// before and after are a referenced key. after is nil if its row was deleted.
	// For a reference from a shard, whose row cannot be fetched, after is the referring key.
	before, after []vector.Value
	call          *routine.TriggerCall
	// statement is set for the trigger of a cascade's statement, of which this was the given run.
	statement *cascadeStatement
	run       int
}

type eventKind uint8

const (
	checkUnique    eventKind = iota // row may repeat a key of index
	checkReference                  // row has a new foreign key
	keyChanged                      // a key that rows may refer to is gone
	fireTrigger                     // call is due
)

func (e *Event) action() catalog.Action {
	if e.after == nil {
		return e.Constraint.OnDelete
	}
	return e.Constraint.OnUpdate
}

// Deferrable reports whether the event may wait for the commit. A foreign key's actions never do.
func (e *Event) Deferrable() bool {
	return e.Constraint.Deferrable && (e.kind != keyChanged || e.action() == catalog.NoAction)
}

// size estimates the memory that the event takes.
func (e *Event) size() int64 {
	size := int64(unsafe.Sizeof(*e))
	for _, key := range [][]vector.Value{e.before, e.after} {
		for _, v := range key {
			size += v.Size()
		}
	}
	if e.call != nil {
		size += int64(unsafe.Sizeof(*e.call)) + int64(len(e.call.Old.Bytes)+len(e.call.New.Bytes))
	}
	return size
}

func (r *Writes) queue(e Event) {
	if r.revealing {
		r.postponed = append(r.postponed, e)
	} else {
		r.Host.Queue(e)
	}
}

func valuesAt(cols []*vector.Vector, positions []int, row int32) []vector.Value {
	values := make([]vector.Value, len(positions))
	for i, position := range positions {
		values[i] = cols[position].Value(row).Clone()
	}
	return values
}

func sameAt(before, after []*vector.Vector, positions []int, row int32) bool {
	return !slices.ContainsFunc(positions, func(p int) bool { return !before[p].Value(row).Identical(after[p].Value(row)) })
}

// queueReferenceChecks notes rows that were inserted, with no before, or updated. Those of a shard have no ids.
func (t *table) queueReferenceChecks(rows []int32, ids *vector.Vector, before, after []*vector.Vector) {
	for k := 0; k < len(rows) && len(t.Outgoing) > 0 && t.checksKeys; k++ {
		for _, key := range t.Outgoing {
			i := rows[k]
			if before != nil && sameAt(before, after, key.Positions, i) {
				continue
			}
			e := Event{kind: checkReference, Constraint: key.Constraint, Table: t.Relation, stamp: t.run.Snapshot.Stamp(), positions: key.Positions}
			if ids != nil {
				e.row = storage.RowID(ids.Words[i])
			} else {
				e.after = valuesAt(after, key.Positions, i)
			}
			t.run.queue(e)
		}
	}
}

// queueReferentActions notes the keys that a change has taken away.
func (t *table) queueReferentActions(c *change) error {
	for k := 0; k < len(c.done) && len(t.Incoming) > 0; k++ {
		for _, key := range t.Incoming {
			i := c.done[k]
			// A row that leaves the referenced table for another partition is gone, as far as the key can tell.
			gone := c.after == nil || c.moved && !t.root.Within(key.Target)
			if gone && c.moved && key.Target != t.OID { // it may not be leaving at all
				return pgerr.New(pgerr.FeatureNotSupported,
					"cannot move tuple across partitions when a non-root ancestor of the source partition is directly referenced in a foreign key").
					WithHint(`Consider defining the foreign key on table "%s".`, t.root.Name)
			}
			if !gone && sameAt(c.before, c.after, key.Positions, i) {
				continue
			}
			e := Event{
				kind: keyChanged, Constraint: key.Constraint, Table: t.Relation,
				stamp: t.run.Snapshot.Stamp(), positions: key.Positions, before: valuesAt(c.before, key.Positions, i),
			}
			if !gone {
				e.after = valuesAt(c.after, key.Positions, i)
			}
			if !slices.ContainsFunc(e.before, func(v vector.Value) bool { return v.Null }) {
				t.run.queue(e)
			}
		}
	}
	return nil
}
