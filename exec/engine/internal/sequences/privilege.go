package sequences

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
)

// checkPrivilege fails unless the current user has one of some privileges on a sequence.
func (a *Access) checkPrivilege(sequence *catalog.Sequence, anyOf catalog.Privileges) error {
	if a.session.Version().Role == catalog.FirstRole {
		return nil
	}
	return a.session.Names().Check(sequence, anyOf)
}

// fillsIdentity reports whether a sequence is that of an identity column which the current user may write,
// in its table or through a view or a partition. That takes no privilege on the sequence.
func (a *Access) fillsIdentity(sequence *catalog.Sequence) bool {
	names := a.session.Names()
	table := catalog.Get[*catalog.Table](names.Catalog, sequence.OwnerTable)
	if table == nil || table.Columns[table.PositionOf(sequence.OwnerColumn)].Identity == catalog.NotIdentity {
		return false
	}
	for ways := []*catalog.Table{table}; len(ways) > 0; ways = ways[1:] {
		if names.HeldOnAnyColumn(ways[0]).Privileges&(catalog.Insert|catalog.Update) != 0 {
			return true
		}
		ways = append(ways, slices.DeleteFunc(catalog.Referrers[*catalog.Table](names.Catalog, ways[0].OID), func(t *catalog.Table) bool {
			return t.OID <= ways[0].OID
		})...)
	}
	return false
}
