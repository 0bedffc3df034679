package triggers

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func copyTrigger(c *command.Command, t *catalog.Trigger, partition *catalog.Table, replace bool) error {
	if t.Firing&catalog.EachRow == 0 {
		return nil
	}
	copied := *t
	copied.Header = c.NewHeader(partition, t.Name)
	copied.Parent = t.OID
	copied.Columns = nil
	copied.When = nil
	return putTrigger(c, partition, &copied, replace)
}

// Family lists a trigger and its copies.
func Family(c *command.Command, t *catalog.Trigger) []*catalog.Trigger {
	family := []*catalog.Trigger{t}
	for i := 0; i < len(family); i++ {
		family = append(family, catalog.Referrers[*catalog.Trigger](c.Catalog(), family[i].OID)...)
	}
	return family
}

func dropCopies(c *command.Command, t *catalog.Trigger) {
	for _, copied := range Family(c, t)[1:] {
		c.Delete(copied.OID)
	}
}

// Adopt gives a new partition its parent's row triggers.
func Adopt(c *command.Command, table *catalog.Table) error {
	for _, t := range c.Catalog().Triggers(table.OID) {
		if t.Firing&catalog.EachRow != 0 && t.OldTable+t.NewTable != "" {
			return command.ErrFeature(`trigger "%s" prevents table "%s" from becoming a partition`, t.Name, table.Name)
		}
	}
	return command.Each(c.Catalog().Triggers(table.Parent), func(t *catalog.Trigger) error { return copyTrigger(c, t, table, false) })
}

// Disown drops those that a table had only as a partition.
func Disown(c *command.Command, table types.OID) {
	for _, t := range c.Catalog().Triggers(table) {
		if t.Parent != 0 {
			dropCopies(c, t)
			c.Delete(t.OID)
		}
	}
}
