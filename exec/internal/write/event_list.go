package write

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// EventList is events in the order that they came. Once they outgrow work_mem, they go to a file.
// Its zero value is empty, and so is one that has been closed.
type EventList struct {
	kept []Event
	held operator.Holding
	// file is nil until it has all the events.
	file *eventFile
}

// Empty reports whether it has no event.
func (l *EventList) Empty() bool { return len(l.kept) == 0 && l.file == nil }

// Add appends an event. If that fails, so does reading the list.
func (l *EventList) Add(host operator.Host, values *settings.Values, e Event) {
	if l.file != nil {
		l.file.add(&e)
		return
	}
	l.kept, l.held.Account = append(l.kept, e), host.Memory()
	if err := l.held.Add(e.size()); err == nil && !l.held.Outgrows(l.held.Size, operator.WorkMem(values)) {
		return
	}
	l.held.Release()
	pager := operator.NewPager(host, values)
	pager.Spill()
	l.file = &eventFile{pager: pager, records: pager.Column(vector.Bytes), numbers: map[eventOrigin]int{}}
	for i := range l.kept {
		l.file.add(&l.kept[i])
	}
	l.kept = nil
}

// Err returns the failure of an Add, or of reading.
func (l *EventList) Err() error {
	if l.file == nil {
		return nil
	}
	return l.file.pager.Err()
}

// Pending yields the events whose commands have not been rolled back. Call Err afterwards.
func (l *EventList) Pending() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for i := range l.kept {
			if e := &l.kept[i]; !e.stamp.Aborted() && !yield(e) {
				return
			}
		}
		for i := int32(0); l.file != nil && i < l.file.records.Len(); i++ {
			record := l.file.records.Value(i)
			if l.Err() != nil {
				return
			}
			if e := l.file.decode(record.Bytes); !e.stamp.Aborted() && !yield(e) {
				return
			}
		}
	}
}

// Take returns the events as a list of their own, and leaves this one empty.
func (l *EventList) Take() (taken EventList) {
	taken, *l = *l, EventList{}
	return taken
}

// Close drops the events.
func (l *EventList) Close() {
	if l.file != nil {
		l.file.pager.Close()
	}
	l.held.Release()
	*l = EventList{}
}

// eventFile has a record for each event. What events point to stays in memory, once for each origin.
type eventFile struct {
	pager   *operator.Pager
	records *operator.PagedColumn
	// firsts has the first event of each origin, and numbers its place there.
	firsts  []Event
	numbers map[eventOrigin]int
	buffer  []byte
}

// eventOrigin tells apart events that differ in more than their rows.
type eventOrigin struct {
	kind       eventKind
	constraint *catalog.Constraint
	table      *plan.Relation
	statement  *cascadeStatement
	trigger    *plan.Trigger
	firing     catalog.Firing
	transition *routine.Transition
}

func (f *eventFile) add(e *Event) {
	origin := eventOrigin{kind: e.kind, constraint: e.Constraint, table: e.Table, statement: e.statement}
	if e.call != nil {
		origin.trigger, origin.firing, origin.transition = e.call.Trigger, e.call.Event, e.call.Transition
	}
	number, known := f.numbers[origin]
	if !known {
		number = len(f.firsts)
		f.numbers[origin], f.firsts = number, append(f.firsts, *e)
	}
	_, stamp := e.stamp.Split()
	record := f.buffer[:0]
	for _, n := range []uint64{uint64(number), stamp, uint64(e.row), uint64(e.run)} {
		record = binary.AppendUvarint(record, n)
	}
	if e.call != nil {
		record = appendValues(record, e.call.Old, e.call.New)
	} else {
		record = appendValues(appendValues(record, e.before...), e.after...)
	}
	f.buffer = record
	f.records.Append(vector.BytesValue(record))
}

// appendValues writes their count, and for each either 0 for NULL, or one more than its length, its word and its bytes.
func appendValues(record []byte, values ...vector.Value) []byte {
	record = binary.AppendUvarint(record, uint64(len(values)))
	for _, v := range values {
		if v.Null {
			record = append(record, 0)
			continue
		}
		record = binary.AppendUvarint(binary.AppendUvarint(record, uint64(len(v.Bytes))+1), uint64(v.Word))
		record = append(record, v.Bytes...)
	}
	return record
}

func (f *eventFile) decode(record recordReader) *Event {
	e := f.firsts[record.number()]
	owner, _ := e.stamp.Split()
	e.stamp = txn.JoinStamp(owner, record.number())
	e.row = storage.RowID(record.number())
	e.run = int(record.number())
	if e.call != nil {
		call, rows := *e.call, record.values()
		call.Old, call.New, e.call = rows[0], rows[1], &call
	} else {
		e.before = record.values()
		e.after = record.values()
	}
	return &e
}

// recordReader is the rest of a record.
type recordReader []byte

func (r *recordReader) number() uint64 {
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return n
}

// values returns nil for a count of 0.
func (r *recordReader) values() (values []vector.Value) {
	for range r.number() {
		v := vector.Null
		if length := r.number(); length > 0 {
			v = vector.Value{Word: int64(r.number())}
			v.Bytes, *r = slices.Clip((*r)[:length-1]), (*r)[length-1:]
		}
		values = append(values, v)
	}
	return values
}
