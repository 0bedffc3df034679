package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// RowSet is a list of values that the session keeps, in memory or on disk.
type RowSet interface {
	// Read appends up to limit values to out, starting at a position, and returns how many. 0 is the end.
	Read(out *vector.Vector, from int32, limit int) (int, error)
	Close()
}

// Closer is a RowSource that has something to give back when its operator closes.
type Closer interface{ Close() }

// setReader yields the set that open returns for a call. If it owns the set, it closes it.
type setReader struct {
	open func(args []vector.Value) (RowSet, error)
	owns bool
	set  RowSet
	next int32
}

func (r *setReader) Start(args []vector.Value) (err error) {
	r.Close()
	r.set, err = r.open(args)
	return err
}

func (r *setReader) Next(out []*vector.Vector, limit int) (int, error) {
	if r.set == nil {
		return 0, nil
	}
	n, err := r.set.Read(out[0], r.next, limit)
	r.next += int32(n)
	return n, err
}

func (r *setReader) Close() {
	if r.owns && r.set != nil {
		r.set.Close()
	}
	r.set, r.next = nil, 0
}

// TransitionRows yields the rows of a trigger's transition table, given its number. SQL cannot name it.
var TransitionRows = Function{
	Name: "transition_table", Args: Types{types.Int8}, Result: types.Record, Volatility: Stable, SessionOnly: true,
	Table: &Table{New: func(site *Site) RowSource {
		return &setReader{open: func(args []vector.Value) (RowSet, error) {
			return site.Session.(Routines).TransitionTable(args[0].Word)
		}}
	}},
}
