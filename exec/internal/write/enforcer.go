package write

import (
	"cmp"
	"context"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// KeyStatement is one of those that enforce a foreign key.
type KeyStatement struct {
	SQL        string
	ParamTypes []types.Type
	Params     []vector.Value
	// Cascade is set if it is part of one. It then sees every local commit so far, whatever the isolation level.
	Cascade *Cascade
	// Visit, if set, is given its rows.
	Visit func(*vector.Batch) error
}

// Enforcer carries out events.
type Enforcer struct {
	// Run's snapshot sees all the work of the commands that caused the events.
	Run *Writes
	// Query runs a statement, and reports whether it returned a row.
	Query func(KeyStatement) (bool, error)
	// AsReferrer switches to the role that a constraint acts as.
	AsReferrer func(*catalog.Constraint) (restore func())

	tables  map[types.OID]*table
	queries map[types.OID]*keyQueries
	cascade Cascade
	// waiting has the references that are to be checked together, in the order that they came.
	waiting []reference
	// removed has the deletes of referenced keys that are to be acted on together. It and waiting are never both in use.
	removed []removal
}

// Finish carries out the events that have been kept to go together.
func (f *Enforcer) Finish() error { return cmp.Or(f.actOnRemoved(), f.checkWaiting()) }

// Fire carries out one event. Finish must follow the last.
func (f *Enforcer) Fire(ctx context.Context, e *Event) (err error) {
	if f.tables == nil {
		f.tables, f.queries = map[types.OID]*table{}, map[types.OID]*keyQueries{}
	}
	if f.Run.Remote.Catalog.Object(e.Constraint.OID) == nil {
		return nil
	}
	removes := f.removesLater(e)
	if !removes {
		err = f.actOnRemoved()
	}
	if err == nil && (e.kind != checkReference || !f.queriesOf(e.Constraint).spansServers()) {
		err = f.checkWaiting()
	}
	if err != nil {
		return err
	}
	defer f.AsReferrer(e.Constraint)()
	if e.kind == fireTrigger {
		if !f.cascade.due(e) {
			return nil
		}
		_, err := f.Run.Host.FireTrigger(e.call)
		return err
	}
	t := f.tables[e.Table.OID]
	if t == nil {
		if t, err = standalone(ctx, f.Run, e.Table); err != nil {
			return err
		}
		f.tables[e.Table.OID] = t
	}
	if removes {
		return f.removeLater(t, e)
	} else if e.kind == keyChanged {
		return f.keyChanged(t, e)
	} else if e.after != nil {
		return f.checkReference(reference{t, e.Constraint, e.after})
	}
	// It is the row as it is now that must hold. An earlier event's action may have changed it.
	t = t.indexed()
	now := t.txn().LatestSnapshot()
	cols, err := t.fetch(e.row, now)
	now.Release()
	if cols == nil {
		return err
	}
	if e.kind == checkReference {
		return f.checkReference(reference{t, e.Constraint, valuesAt(cols, e.positions, 0)})
	}
	ix := t.index(e.index.OID)
	keys, err := ix.keys(ix.after, cols, vector.All(1))
	if err != nil || !keys.Constrains(0) {
		return err
	}
	if other, err := ix.holder(ctx, keys, 0, e.row); other == storage.NoRow {
		return err
	}
	return ix.errViolation(keys, 0, e.row)
}
