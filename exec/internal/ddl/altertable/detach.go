package altertable

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

const finalizeHint = "Use ALTER TABLE ... DETACH PARTITION ... FINALIZE to complete the pending detach operation."

// lockPartition finds and locks the partition that an action names. The owner of its parent need not own it.
func (a *alteration) lockPartition(parent *catalog.Table, name *pg.RangeVar, mode txn.Mode) (*catalog.Table, error) {
	object, err := a.Permitting(command.Anyone).LockFound(mode, func() (catalog.Object, error) {
		object, err := a.FindRelation(syntax.TableName(name))
		if table, ok := object.(*catalog.Table); err == nil && (!ok || table.Parent != parent.OID) {
			err = pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, name.Relname, parent.Name)
		}
		return object, err
	})
	table, _ := object.(*catalog.Table)
	return table, err
}

func (a *alteration) detach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetPartitionCmd()
	if def.Concurrent {
		return a.detachConcurrently(parent, def.Name)
	}
	table, err := a.lockPartition(parent, def.Name, txn.AccessExclusive)
	if err != nil {
		return err
	} else if table.Detaching {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot detach partition "%s"`, table.Name).
			WithDetail("The partition is being detached concurrently or has an unfinished detach.").WithHint(finalizeHint)
	}
	if fallback := a.Catalog().Bounds(parent).Default(); fallback != 0 { // its bound grows
		if err := a.LockFamily(fallback, txn.AccessExclusive); err != nil {
			return err
		}
	}
	return a.release(table.OID)
}

// detachConcurrently first hides the partition from its parent's new queries, and lets go of it once the older ones have ended.
func (a *alteration) detachConcurrently(parent *catalog.Table, name *pg.RangeVar) error {
	if err := a.RefuseInBlock("ALTER TABLE ... DETACH CONCURRENTLY"); err != nil {
		return err
	} else if a.Catalog().Bounds(parent).Default() != 0 {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot detach partitions concurrently when a default partition exists")
	}
	table, err := a.lockPartition(parent, name, txn.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	for _, oid := range a.Catalog().Detaching() {
		if pending := a.Table(oid); pending.Parent == parent.OID {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `partition "%s" already pending detach in partitioned table "%s.%s"`,
				pending.Name, a.Catalog().SchemaName(parent), parent.Name).WithHint(finalizeHint)
		}
	}
	if err := a.refuseReferences(table); err != nil {
		return err
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.Detaching = true })
	if err := a.CommitStep(); err != nil {
		return err
	}
	return a.finishDetach(table)
}

func (a *alteration) finalizeDetach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	table, err := a.lockPartition(parent, cmd.Def.GetPartitionCmd().Name, txn.ShareUpdateExclusive)
	if err != nil {
		return err
	} else if !table.Detaching {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot complete detaching partition "%s"`, table.Name).
			WithDetail("There's no pending concurrent detach.")
	}
	return a.finishDetach(table)
}

// finishDetach takes its lock on the partition last, so that the partition's own users do not queue behind the parent's old ones.
func (a *alteration) finishDetach(was *catalog.Table) error {
	if err := a.WaitForLockers(a.oid, txn.AccessExclusive); err != nil {
		return err
	}
	if err := a.Lock(a.oid, txn.ShareUpdateExclusive); err != nil {
		return err
	}
	if err := a.LockFamily(was.OID, txn.AccessExclusive); err != nil {
		return err
	}
	table := a.Table(was.OID)
	if table == nil || table.Parent != a.oid {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `partition "%s" was removed concurrently`, was.Name)
	}
	bound, err := a.boundAsCheck(table)
	if err == nil {
		err = a.release(table.OID)
	}
	if err != nil || bound == nil {
		return err
	}
	return constraints.AddProvenCheck(a.Command, table.OID, bound)
}

// boundAsCheck returns the condition that a partition's rows meet, or nil if a hash is part of it, which means nothing without the parent.
func (a *alteration) boundAsCheck(table *catalog.Table) (*pg.Node, error) {
	if slices.ContainsFunc(a.Catalog().Lineage(table.Parent), func(t *catalog.Table) bool { return t.Key.Strategy == partition.Hash }) {
		return nil, nil
	}
	text, err := deparse.Style{Names: a.Names(), Format: a.Format(), Binder: a.Binder}.PartitionConstraint(table)
	if err != nil || text == "" {
		return nil, err
	}
	parsed, err := parser.Parse("SELECT " + text)
	if err != nil {
		return nil, err
	}
	return parsed[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val, nil
}

func (a *alteration) refuseReferences(table *catalog.Table) error {
	return command.Each(a.Catalog().ForeignKeysReaching(a.oid), func(key *catalog.Constraint) error {
		return constraints.RefuseReferences(a.Command, key, table)
	})
}

// release makes a partition a table of its own.
func (a *alteration) release(oid types.OID) error {
	if err := a.LockFamily(oid, txn.AccessExclusive); err != nil {
		return err
	}
	table := a.Table(oid)
	if err := cmp.Or(refuseAlterInUse(a.Command, oid), a.refuseReferences(table)); err != nil {
		return err
	}
	for _, index := range a.Catalog().Indexes(table.OID) {
		command.Edit(a.Command, index, func(index *catalog.Index) { index.Parent = 0 })
	}
	for _, k := range a.Catalog().Constraints(table.OID) {
		command.Edit(a.Command, k, func(k *catalog.Constraint) { k.Parent = 0 })
	}
	triggers.Disown(a.Command, table.OID)
	command.Edit(a.Command, table, func(t *catalog.Table) { t.Parent, t.Bound, t.Detaching = 0, nil, false })
	return command.Each(a.ForeignKeysFrom(a.oid), func(key *catalog.Constraint) error { return constraints.KeepForeignKey(a.Command, key, table) })
}
