// Package partitions reads partition keys and bounds, and joins a table to its parent.
package partitions

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// CheckSamePersistence refuses a temporary partition of a permanent table, and the reverse.
func CheckSamePersistence(verb string, table, parent *catalog.Table) error {
	word := map[bool]string{true: "temporary", false: "permanent"}
	if table.Temporary != parent.Temporary {
		return command.ErrWrongType(`cannot %s a %s relation as partition of %s relation "%s"`,
			verb, word[table.Temporary], word[parent.Temporary], parent.Name)
	}
	return nil
}

// Start gives a new table its place under a parent, and the parent's columns.
func Start(c *command.Command, table *catalog.Table, name *pg.RangeVar, spec *pg.PartitionBoundSpec) error {
	object, err := c.LockRelation(name, txn.AccessExclusive, true)
	if err != nil {
		return err
	}
	parent, _ := object.(*catalog.Table)
	switch kind := command.KindOf(object); {
	case kind != command.KindTable && kind != command.KindForeign:
		return command.ErrWrongType(`inherited relation "%s" is not a table or foreign table`, name.Relname)
	case parent.Key == nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not partitioned`, parent.Name)
	}
	if err := cmp.Or(CheckSamePersistence("create", table, parent), c.RefuseIfInUse(parent, "CREATE TABLE .. PARTITION OF")); err != nil {
		return err
	}
	if err := columns.Copy(table, parent, func(catalog.Column) bool { return true }); err != nil {
		return err
	}
	return Place(c, table, parent, spec)
}

// Finish gives a new partition its parent's checks and indexes.
func Finish(c *command.Command, oid types.OID) error {
	for _, check := range c.Catalog().Constraints(c.Table(oid).Parent) {
		if check.Kind == catalog.Check {
			if err := constraints.CopyCheck(c, check, oid, check.OID); err != nil {
				return err
			}
		}
	}
	return JoinParent(c, c.Table(oid), `cannot create foreign partition of partitioned table "%[2]s"`)
}

// JoinParent does what creating and attaching a partition share. refusal is the message, given the two
// names, for a foreign table that would have to be part of a unique index.
func JoinParent(c *command.Command, table *catalog.Table, refusal string) error {
	parent := c.Table(table.Parent)
	if fallback := defaultPartition(c, parent.OID); fallback != nil && fallback.OID != table.OID {
		if err := validate.DefaultPartition(c, fallback, table); err != nil {
			return err
		}
	}
	for _, index := range c.Catalog().Indexes(parent.OID) {
		if index.Unique && table.Kind == catalog.Foreign {
			if err := shards.RequireIndex(c, index, table, command.ErrWrongType(refusal, table.Name, parent.Name)); err != nil {
				return err
			}
		}
		if err := indexes.Extend(c, index, table); err != nil {
			return err
		}
	}
	if err := triggers.Adopt(c, table); err != nil {
		return err
	}
	if len(c.ForeignKeysFrom(parent.OID)) > 0 {
		return shards.RefuseForeignKey(c, table.OID)
	}
	return nil
}
