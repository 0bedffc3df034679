package constraints

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// foreignKeyFor returns a copy of an ancestor's foreign key that reads a partition's columns.
func foreignKeyFor(c *command.Command, key *catalog.Constraint, table *catalog.Table) *catalog.Constraint {
	m, copied := expressions.Map(c.Table(key.Scope), table), *key
	copied.Columns, copied.DeleteSets = m.Columns(key.Columns), m.Columns(key.DeleteSets)
	return &copied
}

func sameForeignKey(a, b *catalog.Constraint) bool {
	return a.Target == b.Target && slices.Equal(a.Columns, b.Columns) && slices.Equal(a.TargetColumns, b.TargetColumns) &&
		a.MatchFull == b.MatchFull && a.OnUpdate == b.OnUpdate && a.OnDelete == b.OnDelete && slices.Equal(a.DeleteSets, b.DeleteSets) &&
		a.Deferrable == b.Deferrable && a.InitiallyDeferred == b.InitiallyDeferred && a.NotValid == b.NotValid
}

// AdoptForeignKey checks a new partition's rows against an ancestor's foreign key, unless it
// has the same key itself: then that one is no longer needed.
func AdoptForeignKey(c *command.Command, key *catalog.Constraint, table *catalog.Table) error {
	if err := c.LockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	wanted := foreignKeyFor(c, key, table)
	if own := command.First(c.Catalog().Constraints(table.OID), func(k *catalog.Constraint) bool { return sameForeignKey(k, wanted) }); own != nil {
		c.Delete(own.OID)
		return nil
	}
	return validate.ForeignKey(c, key, table.OID)
}

// RefuseReferences fails if a foreign key refers to a row of a partition that is leaving the key's target.
func RefuseReferences(c *command.Command, key *catalog.Constraint, table *catalog.Table) error {
	if err := c.LockFamily(key.Scope, txn.ShareRowExclusive); err != nil || c.Catalog().Object(key.OID) == nil {
		return err
	}
	referrer := c.Table(key.Scope)
	found, err := validate.FirstReference(c, key, referrer, table, true)
	if err != nil || found == "" {
		return err
	}
	return pgerr.New(pgerr.ForeignKeyViolation, `removing partition "%s" violates foreign key constraint "%s"`, table.Name, key.Name).
		WithDetail(`Key %s is still referenced from table "%s".`, found, referrer.Name)
}

// KeepForeignKey gives a detached partition a foreign key of its own in place of an ancestor's.
func KeepForeignKey(c *command.Command, key *catalog.Constraint, table *catalog.Table) error {
	if err := c.LockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	own, name := foreignKeyFor(c, key, table), key.Name
	if c.Constraint(table.OID, name) != nil {
		name = ""
	}
	name, err := nameConstraint(c, table, name, own.Columns, "fkey")
	if err == nil {
		own.Header = c.NewHeader(table, name)
		c.Put(own)
	}
	return err
}
