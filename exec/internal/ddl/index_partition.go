package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func sameIndex(a, b *catalog.Index) bool {
	return a.Unique == b.Unique && a.NullsNotDistinct == b.NullsNotDistinct &&
		a.Method() == b.Method() && sameExpression(a.Predicate, b.Predicate) &&
		slices.Equal(a.Include, b.Include) &&
		slices.EqualFunc(a.Keys, b.Keys, func(x, y catalog.IndexKey) bool { return x.SQL == y.SQL && x.Direction == y.Direction })
}

// partOf describes a partition's part of its parent's index.
func (c *command) partOf(parent *catalog.Index, child *catalog.Table) (*indexSpec, error) {
	spec, err := c.copyIndex(parent, child)
	spec.Parent = parent.OID
	if spec.key != nil {
		spec.key.Parent = c.keyOf(parent.OID).OID
	}
	return spec, err
}

// serves reports whether an index that exists can be the part that spec describes.
func (c *command) serves(index *catalog.Index, spec *indexSpec) bool {
	key := c.keyOf(index.OID)
	return sameIndex(index, &spec.Index) && (spec.key == nil || key != nil) &&
		(key != nil && key.Deferrable) == (spec.key != nil && spec.key.Deferrable)
}

func (c *command) adoptIndex(index *catalog.Index, spec *indexSpec) {
	edit(c, index, func(index *catalog.Index) { index.Parent = spec.Parent })
	if spec.key != nil {
		edit(c, c.keyOf(index.OID), func(key *catalog.Constraint) { key.Parent = spec.key.Parent })
	}
}

// extendIndex gives a partition its part of its parent's index: one that it already has, or else a new one.
func (c *command) extendIndex(parent *catalog.Index, child *catalog.Table) error {
	if child.Kind == catalog.Foreign {
		c.noteUnbuilt(parent, child)
		return nil
	}
	spec, err := c.partOf(parent, child)
	if err != nil {
		return err
	}
	for _, index := range c.catalog().Indexes(child.OID) {
		if index.Parent != 0 || !c.serves(index, spec) || !c.catalog().Complete(index) {
			continue
		}
		// Two builds of an index may run at once, so the table's lock does not keep this one for us.
		if err := c.lock(index.OID, txn.ShareUpdateExclusive); err != nil {
			return err
		}
		if index = catalog.Get[*catalog.Index](c.catalog(), index.OID); index.Parent == 0 {
			c.adoptIndex(index, spec)
			return nil
		}
	}
	return c.addIndex(spec)
}

// attachIndex is ALTER INDEX ATTACH PARTITION.
func (c *command) attachIndex(parent *catalog.Index, name *pg.RangeVar) error {
	if parent.Storage != 0 {
		return errNotFor(parent, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`, parent.Name)
	}
	object, err := c.lockToChange(syntax.TableName(name), txn.AccessExclusive)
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
	table := c.table(index.Table)
	switch {
	case index.Parent == parent.OID:
		return nil
	case slices.ContainsFunc(c.catalog().Indexes(table.OID), func(other *catalog.Index) bool { return other.Parent == parent.OID }):
		return refuse(pgerr.ObjectNotInPrerequisiteState).WithDetail(`Another index is already attached for partition "%s".`, table.Name)
	case index.Parent != 0:
		return refuse(pgerr.ObjectNotInPrerequisiteState).WithDetail(`Index "%s" is already attached to another index.`, index.Name)
	case table.Parent != parent.Table:
		return refuse(pgerr.ObjectNotInPrerequisiteState).
			WithDetail(`Index "%s" is not an index on any partition of table "%s".`, index.Name, c.table(parent.Table).Name)
	}
	spec, err := c.partOf(parent, table)
	switch {
	case err != nil:
		return err
	case !c.serves(index, spec):
		return refuse(pgerr.InvalidObjectDefinition).WithDetail("The index definitions do not match.")
	}
	c.adoptIndex(index, spec)
	return nil
}
