package indexes

import (
	"errors"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// The CONCURRENTLY commands take an index from state to state, with a transaction for each:
//
//	absent or unready  <->  invalid (writers keep it up)  <->  valid (readers use it too)
//
// A statement checks its plan against the catalog after it has locked its tables. So once a state is committed, and
// those who held locks on the table at that moment have ended, no one acts on the state before it. No two
// transactions are ever more than one state apart, so whoever reads an index finds the entries of every writer.
// A failure leaves the index in the state that it had reached.

func createConcurrently(c *command.Command, spec *Spec, table *catalog.Table) error {
	name, err := nameIndex(c, spec, table)
	if err != nil {
		return err
	}
	index := spec.Index
	index.Header, index.Storage, index.Invalid = c.NewHeader(c.Catalog().Object(table.Scope), name), c.NewStorage(), true
	release, err := c.Hold(table.OID, index.OID)
	if err != nil {
		return err
	}
	defer release()
	if err := buildBesideWriters(c, &index); err != nil {
		return err
	}
	command.Edit(c, c.Index(index.OID), (*catalog.Index).MarkValid)
	return c.CommitStep()
}

// buildBesideWriters adds an invalid index and fills it. Its entries cover old snapshots too, so those need no waiting for.
func buildBesideWriters(c *command.Command, index *catalog.Index) error {
	c.Put(index)
	if err := c.CommitStep(); err != nil {
		return err
	}
	c.IndexProgress().Update(func(p *progress.Index) { p.Index = index.OID })
	err := waitFor(c, index.Table, txn.Share, "waiting for writers before build")
	if err == nil {
		err = c.BuildIndex(index.OID)
	}
	if err == nil {
		return nil
	}
	// What has failed the build, such as a key that cannot be computed, must not go on to fail writers.
	if failure := c.AbandonStep(func() { markUnready(c, index.OID) }); failure != nil {
		return errors.Join(err, failure)
	}
	return err
}

func markUnready(c *command.Command, oid types.OID) {
	command.Edit(c, c.Index(oid), func(index *catalog.Index) { index.Unready, index.TwinOf = true, 0 })
}

func waitFor(c *command.Command, table types.OID, conflicting txn.Mode, phase string) error {
	c.IndexProgress().Update(func(p *progress.Index) { p.Phase = phase })
	return c.WaitForLockers(table, conflicting)
}

// rebuildConcurrently builds a twin of an index, and has the two trade their data. So the index keeps
// its OID, and whatever refers to it stays as it is. The caller has locked its table.
func rebuildConcurrently(c *command.Command, oid types.OID) error {
	twin := *c.Index(oid)
	name, err := twinName(c, &twin, "ccnew")
	if err != nil {
		return err
	}
	twin.Header, twin.Storage = c.NewHeader(c.Catalog().Object(twin.Scope), name), c.NewStorage()
	twin.Parent, twin.Clustered, twin.Invalid, twin.Unready, twin.TwinOf = 0, false, true, false, oid
	release, err := c.Hold(twin.Table, oid, twin.OID)
	if err != nil {
		return err
	}
	defer release()
	if err := buildBesideWriters(c, &twin); err != nil {
		return err
	}
	rebuilt, old := *c.Index(oid), twin
	if old.Name, err = twinName(c, &rebuilt, "ccold"); err != nil {
		return err
	}
	old.Storage, old.Unready, rebuilt.Storage = rebuilt.Storage, rebuilt.Unready, twin.Storage
	rebuilt.MarkValid()
	c.TradeStorage(&rebuilt, &old)
	return retire(c, &old)
}

func twinName(c *command.Command, index *catalog.Index, label string) (string, error) {
	return command.ChooseName(index.Name, nil, label, func(name string) (bool, error) { return c.Claim(index.Scope, catalog.ClassIndex, name) })
}

// DropConcurrently drops an index that the caller has locked, with its table, against other DDL.
func DropConcurrently(c *command.Command, index *catalog.Index) error {
	if index.Storage == 0 {
		return command.ErrFeature(`cannot drop partitioned index "%s" concurrently`, index.Name)
	}
	target := depend.Whole(index)
	if users := depend.On(c.Catalog(), target); len(users) > 0 {
		return drop.ErrDependents(c, users, target)
	}
	release, err := c.Hold(index.Table, index.OID)
	if err != nil {
		return err
	}
	defer release()
	return retire(c, command.Edit(c, index, func(index *catalog.Index) { index.Invalid = true }))
}

// retire drops an index that the transaction has made invalid.
func retire(c *command.Command, index *catalog.Index) error {
	outlastUsers := func(phase string) error {
		if err := c.CommitStep(); err != nil {
			return err
		}
		return waitFor(c, index.Table, txn.AccessExclusive, phase)
	}
	if err := outlastUsers("waiting for readers before marking dead"); err != nil {
		return err
	}
	markUnready(c, index.OID)
	if err := outlastUsers("waiting for readers before dropping"); err != nil {
		return err
	}
	c.Delete(index.OID)
	return c.CommitStep()
}
