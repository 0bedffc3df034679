package catalog

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// The events that an event trigger may be for.
const (
	CommandStart = "ddl_command_start"
	CommandEnd   = "ddl_command_end"
	SQLDrop      = "sql_drop"
)

// EventTrigger calls a function around the DDL of the database that is its scope.
type EventTrigger struct {
	Header
	Event    string
	Function types.OID
	// Tags are those of the commands that it is for, or nil for all.
	Tags []string `json:",omitempty"`
	// Enabled is as for a Trigger.
	Enabled byte
}

// Class implements Object.
func (*EventTrigger) Class() Class { return ClassEventTrigger }

// References implements Object.
func (t *EventTrigger) References() []types.OID { return []types.OID{t.Function} }

// EventTriggers lists those of a database that fire for a command, in the order of their names.
func (c *Catalog) EventTriggers(database types.OID, tag string, replica bool) []*EventTrigger {
	found := slices.DeleteFunc(Referrers[*EventTrigger](c, database), func(t *EventTrigger) bool {
		return !(&Trigger{Enabled: t.Enabled}).Fires(replica) || t.Tags != nil && !slices.Contains(t.Tags, tag)
	})
	slices.SortFunc(found, func(a, b *EventTrigger) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
