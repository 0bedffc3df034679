package catalog

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// Firing is a set of the bits that say when a trigger fires, as in pg_trigger.tgtype. With no timing, it is after.
type Firing uint8

// The bits.
const (
	EachRow Firing = 1 << iota
	Before
	OnInsert
	OnDelete
	OnUpdate
	OnTruncate
	Instead

	// After is the timing that has no bit.
	After Firing = 0
	// AnyEvent has the bits of all the events.
	AnyEvent = OnInsert | OnDelete | OnUpdate | OnTruncate
)

// Includes reports whether f has the timing and the level of one occasion, and its event.
func (f Firing) Includes(occasion Firing) bool {
	return f&^AnyEvent == occasion&^AnyEvent && f&occasion&AnyEvent != 0
}

// Timing is BEFORE, AFTER or INSTEAD OF.
func (f Firing) Timing() string {
	switch {
	case f&Before != 0:
		return "BEFORE"
	case f&Instead != 0:
		return "INSTEAD OF"
	}
	return "AFTER"
}

// Level is ROW or STATEMENT.
func (f Firing) Level() string {
	if f&EachRow != 0 {
		return "ROW"
	}
	return "STATEMENT"
}

// Events names the events.
func (f Firing) Events() (names []string) {
	for i, name := range []string{"INSERT", "DELETE", "UPDATE", "TRUNCATE"} {
		if f&(OnInsert<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Trigger is a trigger of the table that is its scope.
type Trigger struct {
	Header
	Function types.OID
	Args     []string `json:",omitempty"`
	Firing   Firing
	// Enabled is O to fire at the origin, R on a replica, A always and D never.
	Enabled byte
	// Parent is set for a partition's copy of a row trigger. Only the original has Columns and When.
	Parent types.OID `json:",omitempty"`
	// Columns are those of UPDATE OF. When reads the columns of WhenTable.
	Columns []ColumnID  `json:",omitempty"`
	When    *Expression `json:",omitempty"`
	// OldTable and NewTable name its transition tables.
	OldTable, NewTable string `json:",omitempty"`

	Constraint, Deferrable, InitiallyDeferred bool `json:",omitempty"`
	// From is the table that a constraint trigger says it refers to.
	From types.OID `json:",omitempty"`
}

// Class implements Object.
func (*Trigger) Class() Class { return ClassTrigger }

// References implements Object.
func (t *Trigger) References() []types.OID {
	oids := []types.OID{t.Function, t.Parent, t.From}
	if t.When != nil {
		oids = append(oids, t.When.Objects...)
	}
	return oids
}

// WhenTable describes what the condition of a trigger reads: two rows of its table's type.
func WhenTable(row types.Type) *Table {
	return &Table{Columns: []Column{{ID: 1, Name: "old", Type: row}, {ID: 2, Name: "new", Type: row}}}
}

// Triggers lists a table's triggers in the order that they fire, which is that of their names.
func (c *Catalog) Triggers(table types.OID) []*Trigger {
	own := slices.DeleteFunc(Referrers[*Trigger](c, table), func(t *Trigger) bool { return t.Scope != table })
	slices.SortFunc(own, func(a, b *Trigger) int { return cmp.Compare(a.Name, b.Name) })
	return own
}

// Original returns the trigger that t is a copy of, at any remove, or else t.
func (c *Catalog) Original(t *Trigger) *Trigger {
	for t.Parent != 0 {
		t = Get[*Trigger](c, t.Parent)
	}
	return t
}

// AsConstraint is what SET CONSTRAINTS sees of a trigger.
func (t *Trigger) AsConstraint() *Constraint {
	return &Constraint{Header: t.Header, Deferrable: t.Deferrable, InitiallyDeferred: t.InitiallyDeferred}
}

// Fires reports whether it is enabled for a session that is, or is not, a replica.
func (t *Trigger) Fires(replica bool) bool {
	return t.Enabled == 'A' || t.Enabled == 'O' && !replica || t.Enabled == 'R' && replica
}
