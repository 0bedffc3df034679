package routine

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Event is one firing of an event trigger.
type Event struct {
	Name, Tag string
	// Objects are those that the command has made or altered, or for sql_drop those that it has dropped.
	Objects []EventObject
}

// EventObject is an object, or a column of one, as event triggers are told of it. Any of its names may be empty.
type EventObject struct {
	Class, OID                   types.OID
	Column                       catalog.ColumnID
	Type, Schema, Name, Identity string
	// Address has the parts of its name, and Arguments the types of a routine's.
	Address, Arguments []string
	// Tag is that of the command, or of the part of it, that made or altered it.
	Tag string
	// Named and Cascaded say why it was dropped.
	Named, Cascaded, Temporary bool
}
