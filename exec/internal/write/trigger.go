package write

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// A statement whose table has triggers, or has any below it, takes its rows one at a time.
// So each trigger sees the rows before its own, and the functions here that take a row take only one.

// triggered fires a write's statement triggers around it.
type triggered struct {
	operator.Operator
	*tables
	writes       []*plan.Modify
	begun, ended bool
}

// withTriggers wraps a write's operator, if it has triggers. input is the operator's own.
func withTriggers(op operator.Operator, input *operator.Unary, ts *tables, n *plan.Modify) operator.Operator {
	// A write that has gone whole to the shards of its table has left no trigger to fire.
	_, routed := n.Pushed[ts.root.OID]
	if ts.fires = ts.root.Triggered && !n.Rewrites && (!routed || ts.root.Kind != catalog.Sharded); !ts.fires {
		return op
	}
	input.Input = &operator.RowAtATime{Unary: *input}
	// Each command appears once, with all the columns that it may assign.
	t := &triggered{Operator: op, tables: ts}
	all := []*plan.Modify{n}
	if n.Conflict != nil && n.Conflict.Values != nil {
		all = append(all, &plan.Modify{Command: plan.Update, Assigned: n.Conflict.Assigned})
	}
	for _, action := range n.Actions {
		all = append(all, action.Write)
	}
	for _, command := range []plan.Command{plan.Insert, plan.Update, plan.Delete} {
		merged := &plan.Modify{Command: command, Assigned: make([]bool, len(ts.root.Columns))}
		occurs := false
		for _, write := range all {
			for i := 0; write != nil && i < len(write.Assigned); i++ {
				merged.Assigned[i] = merged.Assigned[i] || write.Assigned[i]
			}
			occurs = occurs || write != nil && write.Command == command
		}
		if occurs {
			t.writes = append(t.writes, merged)
		}
	}
	return t
}

func (t *triggered) Open(ctx context.Context) error {
	t.begun, t.ended = false, false
	for i := 0; i < len(t.transitions) && t.root.Captures(); i++ {
		t.transitions[i] = &routine.Transition{}
	}
	t.cascade = nil
	if t.run.Cascade != nil {
		command := t.writes[0].Command
		t.cascade = t.run.Cascade.join(t.root.OID, command)
		t.begun = t.cascade.runs > 1
		if t.root.Captures() {
			t.transitions[command] = t.cascade.transition
		}
	}
	return t.Operator.Open(ctx)
}

func (t *triggered) Next() (*vector.Batch, error) {
	if !t.begun {
		t.begun = true
		if err := t.fireAll(catalog.Before, slices.All(t.writes)); err != nil {
			return nil, err
		}
	}
	b, err := t.Operator.Next()
	if errors.Is(err, io.EOF) && !t.ended {
		t.ended = true
		return nil, cmp.Or(t.fireAll(catalog.After, slices.Backward(t.writes)), err)
	}
	return b, err
}

func (t *triggered) fireAll(timing catalog.Firing, writes iter.Seq2[int, *plan.Modify]) error {
	root, err := t.open(t.root.OID)
	for _, write := range writes {
		if err == nil {
			_, _, err = root.fire(timing, &rowEvent{command: write.Command, assigned: write.Assigned})
		}
	}
	return err
}

// rowEvent is a change that triggers may fire for. For a whole statement, it has no columns.
type rowEvent struct {
	command       plan.Command
	before, after []*vector.Vector
	row           int32
	// assigned marks the root's columns that an update names.
	assigned []bool
}

// rowOf makes one row of some columns a value of a table's row type.
func rowOf(row types.Type, cols []*vector.Vector, i int32) vector.Value {
	if cols == nil {
		return vector.Null
	}
	return routine.Row(row, routine.ValuesAt(make([]vector.Value, 0, len(cols)), cols, i))
}

func (t *table) assigns(assigned []bool, position int) bool {
	column := &t.Columns[position]
	return assigned[t.inRoot[position]] || column.Generated &&
		slices.ContainsFunc(column.Default.Columns, func(id catalog.ColumnID) bool { return assigned[t.inRoot[t.PositionOf(id)]] })
}

// applies reports whether the trigger at an index fires for an event.
func (t *table) applies(index int, occasion catalog.Firing, e *rowEvent) (bool, error) {
	trigger := t.Triggers[index]
	if !trigger.Firing.Includes(occasion) || !trigger.Fires(t.run.Settings.Replica()) ||
		e.command == plan.Update && trigger.Positions != nil && !slices.ContainsFunc(trigger.Positions, func(p int) bool { return t.assigns(e.assigned, p) }) {
		return false, nil
	}
	if trigger.Condition == nil {
		return true, nil
	}
	width := len(t.Columns)
	if t.conditions == nil {
		t.conditions = make([]eval.Predicate, len(t.Triggers))
	}
	if t.conditions[index] == nil {
		layout := slices.Concat(t.Vars, t.Vars)
		for i := range layout {
			layout[i].ID = expr.ColumnID(i + 1)
		}
		t.conditions[index] = t.env.Over(layout).Predicate(trigger.Condition)
	}
	cols := make([]*vector.Vector, 2*width)
	copy(cols, e.before)
	copy(cols[width:], e.after)
	rows, err := t.conditions[index](cols, vector.Only(e.row))
	return len(rows) > 0, err
}

// fire runs the triggers of one timing and level, or queues them if they come after. It returns the new row
// as they have left it, in which a column that none changed is the same vector, and whether the change goes ahead.
func (t *table) fire(when catalog.Firing, e *rowEvent) (after []*vector.Vector, proceed bool, err error) {
	for i, trigger := range t.Triggers {
		if applies, err := t.applies(i, when|e.command.Event(), e); err != nil {
			return nil, false, err
		} else if !applies {
			continue
		}
		call := &routine.TriggerCall{
			Trigger: trigger,
			Table:   t.Relation,
			Event:   e.command.Event(),
			Old:     rowOf(t.Row, e.before, e.row),
			New:     rowOf(t.Row, e.after, e.row),
		}
		if when&^catalog.EachRow == catalog.After {
			if trigger.OldTable != "" || trigger.NewTable != "" {
				call.Transition = t.transitions[e.command]
			}
			event := Event{kind: fireTrigger, Constraint: trigger.Deferral, Table: t.Relation, stamp: t.run.Snapshot.Stamp(), call: call}
			if when == catalog.After && t.cascade != nil {
				event.statement, event.run = t.cascade, t.cascade.runs
			}
			t.run.queue(event)
			continue
		}
		if assigned := e.assigned; e.command == plan.Update {
			call.Assigns = func(position int) bool { return t.assigns(assigned, position) }
		}
		result, err := t.run.Host.FireTrigger(call)
		switch {
		case err != nil:
			return nil, false, err
		case when&catalog.EachRow == 0:
		case result.Null:
			return nil, false, nil
		case e.after != nil && !result.Identical(call.New):
			e.after = slices.Clone(e.after)
			for c, v := range routine.Fields(nil, t.Row, result) {
				if !v.Identical(e.after[c].Value(e.row)) {
					e.after[c] = vector.New(e.after[c].Kind)
					e.after[c].Fill(v, int(e.row)+1)
				}
			}
		}
	}
	return e.after, true, nil
}

// fireBefore runs the triggers that come before a row's change, or that on a view take its place.
func (t *table) fireBefore(e *rowEvent) ([]*vector.Vector, bool, error) {
	if t.Kind == catalog.View {
		return t.fire(catalog.Instead|catalog.EachRow, e)
	}
	return t.fire(catalog.Before|catalog.EachRow, e)
}

// fireAfter queues the triggers for a row that has been changed, and adds it to the transition tables of a command.
func (t *table) fireAfter(e *rowEvent, captured plan.Command) error {
	if transition := t.transitions[captured]; transition != nil {
		if err := cmp.Or(t.capture(&transition.Old, e.before, e.row), t.capture(&transition.New, e.after, e.row)); err != nil {
			return err
		}
	}
	_, _, err := t.fire(catalog.After|catalog.EachRow, e)
	return err
}

// capture adds a row to a transition table, unless it has no columns.
func (t *table) capture(into *routine.TransitionTable, cols []*vector.Vector, row int32) error {
	if cols == nil {
		return nil
	} else if into.Rows == nil {
		*into = t.run.Host.NewTransitionTable()
	}
	return into.Rows.Add(t.asRoot(cols, row))
}

func (t *table) asRoot(cols []*vector.Vector, row int32) vector.Value {
	values := make([]vector.Value, len(t.root.Columns))
	for c, position := range t.inRoot {
		values[position] = cols[c].Value(row)
	}
	return routine.Row(t.root.Row, values)
}

// inserted queues the triggers for rows that have been stored.
func (m *modify) inserted(t *table, cols []*vector.Vector, rows []int32) error {
	if !m.fires || len(rows) == 0 {
		return nil
	}
	if t.watchesEachRow() {
		if err := t.flush(); err != nil {
			return err
		}
	}
	return t.fireAfter(&rowEvent{command: plan.Insert, after: cols, row: rows[0]}, m.node.Command)
}

// watchesEachRow reports whether a new row must be stored before the next is made: because a trigger
// may look for it then, or because storing it queues checks, which must keep their order among the triggers.
func (t *table) watchesEachRow() bool {
	early := func(trigger *plan.Trigger) bool {
		return trigger.Condition != nil || trigger.Firing.Includes(catalog.Before|catalog.EachRow|plan.Insert.Event())
	}
	return t.OID != t.root.OID || len(t.Outgoing) > 0 || slices.ContainsFunc(t.Triggers, early) ||
		slices.ContainsFunc(t.indexes, func(ix *tableIndex) bool { return ix.Deferrable() })
}

// changed queues the triggers for a change that has been applied. A row that moves is deleted, as far as its table can tell.
func (t *table) changed(c *change) error {
	if !t.fires || len(c.done) == 0 {
		return nil
	}
	e := &rowEvent{command: plan.Update, before: c.before, after: c.after, row: c.done[0], assigned: c.assigned}
	if c.after == nil || c.moved {
		e.command, e.after = plan.Delete, nil
	}
	if c.moved {
		return t.fireAfter(e, plan.Update)
	}
	return t.fireAfter(e, e.command)
}

// beforeInsert runs the triggers for a new row, which it leaves in m.after. It reports whether that is yet to be stored.
func (m *modify) beforeInsert(t *table, rows []int32) (bool, error) {
	after, proceed, err := t.fireBefore(&rowEvent{command: plan.Insert, after: m.after, row: rows[0]})
	if !proceed {
		return false, err
	}
	m.after = after
	if t.Kind == catalog.View {
		m.wrote(t, counters.Inserted, after, rows)
		return false, nil
	}
	if outsideBound, err := t.outsideBound(after, rows); err != nil || len(outsideBound) == 0 || t.OID == m.root.OID {
		return err == nil, err
	}
	return false, pgerr.New(pgerr.FeatureNotSupported,
		"moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported")
}

// lockForTriggers locks the row of a change if it has BEFORE triggers, which must see its final version. It reports whether the change goes on.
func (m *modify) lockForTriggers(t *table, cols []*vector.Vector, row int32, snapshot *txn.Snapshot) (bool, error) {
	occasion := catalog.Before | catalog.EachRow | m.node.Command.Event()
	if t.heap == nil || !slices.ContainsFunc(t.Triggers, func(trigger *plan.Trigger) bool { return trigger.Firing.Includes(occasion) }) {
		return true, nil
	}
	claim := storage.Claim{
		Heap:     t.heap,
		Row:      m.idOf(cols, row),
		Mode:     txn.ForNoKeyUpdate,
		Snapshot: snapshot,
		Stamp:    m.run.Snapshot.Stamp(),
	}
	if m.node.Command == plan.Delete {
		claim.Mode = txn.ForUpdate
	}
	outcome, err := t.lock(claim)
	if err = cmp.Or(err, judge(outcome, m.txn()), refuseRetouched(outcome, "updated")); err == nil && outcome == storage.Updated {
		err = m.retry(t, cols, row)
	}
	return err == nil && outcome == storage.Done, err
}

// refuseRetouched fails if a routine that the statement called has changed a row which the statement was about to.
func refuseRetouched(outcome storage.Outcome, verb string) error {
	if outcome != storage.ChangedByLaterCommand {
		return nil
	}
	return fdw.ErrRetouched(verb)
}

// beforeChange runs the triggers for the update of a row to values, which are the root's columns, or for its delete if
// those are nil. It returns the values as they have left them, and whether the change is yet to be made.
func (m *modify) beforeChange(t *table, values []*vector.Vector, rows []int32) ([]*vector.Vector, bool, error) {
	if !m.fires {
		return values, true, nil
	}
	e := &rowEvent{command: plan.Delete, before: m.before, row: rows[0], assigned: m.node.Assigned}
	if values != nil {
		e.command, e.after = plan.Update, t.own(nil, values)
	}
	after, proceed, err := t.fireBefore(e)
	if proceed && t.Kind == catalog.View {
		if values == nil {
			after = m.before
		}
		m.wrote(t, m.countedAs(), after, rows)
		return nil, false, nil
	}
	values = slices.Clone(values)
	for c, col := range after {
		values[t.inRoot[c]] = col
	}
	return values, proceed, err
}
