package indexes

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func sameIndex(a, b *catalog.Index) bool {
	return a.Unique == b.Unique && a.NullsNotDistinct == b.NullsNotDistinct &&
		a.Method() == b.Method() && expressions.Same(a.Predicate, b.Predicate) &&
		slices.Equal(a.Include, b.Include) &&
		slices.EqualFunc(a.Keys, b.Keys, func(x, y catalog.IndexKey) bool {
			return x.SQL == y.SQL && x.Direction == y.Direction && (a.AccessMethod == "" || x.Class == y.Class) && expressions.Same(x.Excludes, y.Excludes)
		})
}

// partOf describes a partition's part of its parent's index.
func partOf(c *command.Command, parent *catalog.Index, child *catalog.Table) (*Spec, error) {
	spec, err := Copy(c, parent, child)
	spec.Parent = parent.OID
	if spec.Constraint != nil {
		spec.Constraint.Parent = c.KeyOf(parent.OID).OID
	}
	return spec, err
}

// serves reports whether an index that exists can be the part that spec describes.
func serves(c *command.Command, index *catalog.Index, spec *Spec) bool {
	key := c.KeyOf(index.OID)
	return sameIndex(index, &spec.Index) && (spec.Constraint == nil || key != nil) &&
		(key != nil && key.Deferrable) == (spec.Constraint != nil && spec.Constraint.Deferrable)
}

func adoptIndex(c *command.Command, index *catalog.Index, spec *Spec) {
	command.Edit(c, index, func(index *catalog.Index) { index.Parent = spec.Parent })
	if spec.Constraint != nil {
		command.Edit(c, c.KeyOf(index.OID), func(key *catalog.Constraint) { key.Parent = spec.Constraint.Parent })
	}
}

// Extend gives a partition its part of its parent's index: one that it already has, or else a new one.
func Extend(c *command.Command, parent *catalog.Index, child *catalog.Table) error {
	if child.Kind == catalog.Foreign {
		shards.NoteUnbuilt(c, parent, child)
		return nil
	}
	spec, err := partOf(c, parent, child)
	if err != nil {
		return err
	}
	for _, index := range c.Catalog().Indexes(child.OID) {
		if index.Parent != 0 || !serves(c, index, spec) || !c.Catalog().Complete(index) {
			continue
		}
		// Two builds of an index may run at once, so the table's lock does not keep this one for us.
		if err := c.Lock(index.OID, txn.ShareUpdateExclusive); err != nil {
			return err
		}
		if index = catalog.Get[*catalog.Index](c.Catalog(), index.OID); index.Parent == 0 {
			adoptIndex(c, index, spec)
			return nil
		}
	}
	return Add(c, spec)
}

// Attach is ALTER INDEX ATTACH PARTITION.
func Attach(c *command.Command, parent *catalog.Index, name *pg.RangeVar) error {
	if parent.Storage != 0 {
		return command.ErrNotFor(parent, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`, parent.Name)
	}
	object, err := c.LockToChange(syntax.TableName(name), txn.AccessExclusive)
	if err != nil {
		return err
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not an index`, name.Relname)
	}
	refuse := func(code pgerr.Code) *pgerr.Error {
		return pgerr.New(code, `cannot attach index "%s" as a partition of index "%s"`, index.Name, parent.Name)
	}
	table := c.Table(index.Table)
	switch {
	case index.Parent == parent.OID:
		return nil
	case slices.ContainsFunc(c.Catalog().Indexes(table.OID), func(other *catalog.Index) bool { return other.Parent == parent.OID }):
		return refuse(pgerr.ObjectNotInPrerequisiteState).WithDetail(`Another index is already attached for partition "%s".`, table.Name)
	case index.Parent != 0:
		return refuse(pgerr.ObjectNotInPrerequisiteState).WithDetail(`Index "%s" is already attached to another index.`, index.Name)
	case table.Parent != parent.Table:
		return refuse(pgerr.ObjectNotInPrerequisiteState).
			WithDetail(`Index "%s" is not an index on any partition of table "%s".`, index.Name, c.Table(parent.Table).Name)
	}
	spec, err := partOf(c, parent, table)
	switch {
	case err != nil:
		return err
	case !serves(c, index, spec):
		return refuse(pgerr.InvalidObjectDefinition).WithDetail("The index definitions do not match.")
	}
	adoptIndex(c, index, spec)
	return nil
}
