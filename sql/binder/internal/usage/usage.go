package usage

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Usage is what a statement has been found to use, even if binding it then fails.
type Usage struct {
	// Uses lists the tables that it touches.
	Uses []Use
	// Called lists the users' routines that it calls.
	Called []types.OID
	// HoldsCurrentTime is set if a literal such as 'now' was read, so that the plan must not be used again.
	HoldsCurrentTime bool
	// FirstWrite names the first command that a read-only transaction would refuse.
	FirstWrite string
	// Unpopulated is a materialized view that it reads, and that has no rows to give.
	Unpopulated *catalog.Table
	// Limited is the error for a table whose policies apply although row_security is off.
	Limited error
	needs   []*Need
}

// Access is what a statement does to a table.
type Access uint8

// The accesses.
const (
	Reads Access = iota
	LocksRows
	Writes
)

// Use is a table that a statement needs to lock, with all its partitions.
type Use struct {
	Table  *catalog.Table
	Access Access
}

// NoteWrite notes a command that a read-only transaction refuses, unless the table is temporary.
func (u *Usage) NoteWrite(table *catalog.Table, what string) {
	if u.FirstWrite == "" && !table.Temporary {
		u.FirstWrite = what
	}
}

// NoteUse notes that the statement touches a table.
func (u *Usage) NoteUse(table *catalog.Table, access Access) {
	u.Uses = append(u.Uses, Use{table, access})
}
