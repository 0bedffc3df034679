package drop

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
)

// KeyChooser is a session that can distribute a table by a column of its own choice.
type KeyChooser interface {
	ChooseKey(table *catalog.Table, except []catalog.ColumnID) error
}

// replaceChosenKeys spreads anew the tables that are about to lose a distribution column which their user did not choose.
func replaceChosenKeys(c *command.Command, targets []depend.Target) error {
	chooser, ok := c.Session.(KeyChooser)
	if !ok {
		return nil
	}
	return command.Each(targets, func(t depend.Target) error {
		table := c.Table(t.OID)
		if table == nil || table.Parent != 0 || !losesKey(table, t, targets) || !table.Distribution.NullKeys {
			return nil
		}
		var dropped []catalog.ColumnID
		for _, other := range targets {
			if other.OID == t.OID && !other.Default {
				dropped = append(dropped, other.Column)
			}
		}
		return chooser.ChooseKey(table, dropped)
	})
}

// losesKey reports whether one of all the targets is the distribution column of a table that stays.
func losesKey(table *catalog.Table, t depend.Target, all []depend.Target) bool {
	return table.IsDistributed() && table.Distribution.Column == t.Column && !t.Default && !slices.Contains(all, depend.Whole(table))
}
