package catalog

import "github.com/tributarydb/tributary/sql/types"

// Sequence is a sequence's definition. Its position is kept by storage, outside transactions;
// a change that must roll back, such as RESTART, gives it a new storage id and first position.
type Sequence struct {
	Header
	Storage uint64
	// A new storage id starts at First, which has already been handed out if FirstCalled.
	First       int64
	FirstCalled bool `json:",omitempty"`

	Type                              types.Type
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool `json:",omitempty"`
	// Unlogged is recorded only.
	Unlogged bool `json:",omitempty"`

	// It is dropped with the column that owns it.
	OwnerTable  types.OID `json:",omitempty"`
	OwnerColumn ColumnID  `json:",omitempty"`
}

// Class implements Object.
func (*Sequence) Class() Class { return ClassSequence }

// StorageID implements Stored.
func (s *Sequence) StorageID() uint64 { return s.Storage }

// References implements Object.
func (s *Sequence) References() []types.OID { return []types.OID{s.OwnerTable} }

// After returns the value that follows last, or false if there is none.
func (s *Sequence) After(last int64) (int64, bool) {
	next := last + s.Increment
	if overflowed := (next > last) != (s.Increment > 0); !overflowed && s.Min <= next && next <= s.Max {
		return next, true
	}
	if s.Increment > 0 {
		return s.Min, s.Cycle
	}
	return s.Max, s.Cycle
}

// AsTable describes the one row that selecting from a sequence gives.
func (s *Sequence) AsTable() *Table {
	return &Table{Header: s.Header, Kind: System, Columns: []Column{
		{ID: 1, Name: "last_value", Type: types.Int8, NotNull: true}, {ID: 2, Name: "log_cnt", Type: types.Int8, NotNull: true},
		{ID: 3, Name: "is_called", Type: types.Bool, NotNull: true},
	}}
}
