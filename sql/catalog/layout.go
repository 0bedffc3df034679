package catalog

import (
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/types"
)

// layout caches what follows from a table's partition key and the bounds below it. Versions of the catalog share
// one until either changes, so a command that edits each of n partitions does not go over all n for each.
// It is filled on demand, because start-up may put a partition before its parent or the types of its key.
type layout struct {
	routing atomic.Pointer[Routing]
	bounds  atomic.Pointer[partition.Set]
}

// Routing leads from a key to a partition. Its slices are shared, and must not be written.
type Routing struct {
	Scheme *partition.Scheme
	// Partitions are in the order of their OIDs, which is how Scheme numbers them.
	Partitions []types.OID
}

// Routing returns that of a partitioned table. It leaves out a partition that is being detached.
func (c *Catalog) Routing(table *Table) *Routing {
	l, _ := c.layouts.Get(table.OID)
	if l.routing.Load() == nil {
		l.routing.Store(c.RoutingWith(table, 0))
	}
	return l.routing.Load()
}

// RoutingWith is Routing with one partition that is being detached, whose own rows must still keep to its bound.
func (c *Catalog) RoutingWith(table *Table, detaching types.OID) *Routing {
	r := &Routing{}
	var bounds []partition.Bound
	for _, child := range c.Partitions(table.OID) {
		if !child.Detaching || child.OID == detaching {
			r.Partitions, bounds = append(r.Partitions, child.OID), append(bounds, *child.Bound)
		}
	}
	r.Scheme = partition.NewScheme(table.Key.Strategy, table.Key.Types, bounds).WithPrehashed(table.Key.Prehashed())
	return r
}

// Bounds returns those of a partitioned table's partitions.
func (c *Catalog) Bounds(table *Table) *partition.Set {
	l, _ := c.layouts.Get(table.OID)
	if l.bounds.Load() == nil {
		set := partition.NewSet(table.Key.Strategy, table.Key.Types)
		for _, child := range c.Partitions(table.OID) {
			set = set.With(child.OID, child.Bound)
		}
		l.bounds.Store(set)
	}
	return l.bounds.Load()
}

// Detaching lists the partitions of all tables that are being detached.
func (c *Catalog) Detaching() []types.OID { return c.detaching }

// rearrange follows the replacement of a table. Either may be nil.
func (c *Catalog) rearrange(old, t *Table) {
	switch {
	case t == nil && old != nil && old.Key != nil:
		c.layouts = c.layouts.Delete(old.OID)
	case t != nil && t.Key != nil && (old == nil || old.Key == nil || !slices.Equal(old.Key.Types, t.Key.Types)):
		c.layouts = c.layouts.Set(t.OID, &layout{})
	}
	if old != nil && t != nil && old.Parent == t.Parent && old.Bound == t.Bound && old.Detaching == t.Detaching {
		return
	}
	if old != nil {
		c.changeLayout(old.Parent, func(set *partition.Set) *partition.Set { return set.Without(old.Bound) })
		c.detaching = slices.DeleteFunc(slices.Clone(c.detaching), func(oid types.OID) bool { return oid == old.OID })
	}
	if t != nil {
		c.changeLayout(t.Parent, func(set *partition.Set) *partition.Set { return set.With(t.OID, t.Bound) })
		if t.Detaching {
			c.detaching = append(slices.Clip(c.detaching), t.OID)
		}
	}
}

func (c *Catalog) changeLayout(parent types.OID, change func(*partition.Set) *partition.Set) {
	if old, found := c.layouts.Get(parent); found {
		changed := &layout{}
		if set := old.bounds.Load(); set != nil {
			changed.bounds.Store(change(set))
		}
		c.layouts = c.layouts.Set(parent, changed)
	}
}
