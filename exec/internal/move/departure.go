package move

import (
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Departure is a partition's leaving of a place. The copy there is kept for as long as any snapshot is older.
// A partition's last departure stays listed after that, to say that it has moved.
type Departure struct {
	Partition types.OID
	// before is the catalog that has it in the old place, or nil once that copy may be dropped.
	before *catalog.Catalog
	// drop is the old copy's PendingDrop if that is on a server, and otherwise release lets its storage go.
	drop    types.OID
	release func()
	// admitting is set while both copies are the same. until is the last snapshot that may read the old one, or 0 if that is not yet known.
	admitting atomic.Bool
	until     atomic.Uint64
}

func (d *Departure) old() *catalog.Table {
	if d.before == nil {
		return nil
	}
	return catalog.Get[*catalog.Table](d.before, d.Partition)
}

// Departures lists them, oldest first.
func (rs *Readers) Departures() []*Departure {
	if list := rs.departures.Load(); list != nil {
		return *list
	}
	return nil
}

func (rs *Readers) editDepartures(edit func([]*Departure) []*Departure) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.departures.Store(new(edit(slices.Clone(rs.Departures()))))
}

// ReleaseDepartures lets go of the old copies that no snapshot can read. It reports whether others are left.
func (rs *Readers) ReleaseDepartures(horizon txn.Horizon) (left bool) {
	rs.editDepartures(func(list []*Departure) (kept []*Departure) {
		for i, d := range list {
			if until := txn.Timestamp(d.until.Load()); d.before != nil && until != 0 && until < horizon[0] {
				d.release()
				d = &Departure{Partition: d.Partition}
			}
			left = left || d.before != nil
			if d.before != nil || !slices.ContainsFunc(list[i+1:], func(later *Departure) bool { return later.Partition == d.Partition }) {
				kept = append(kept, d)
			}
		}
		return kept
	})
	return left
}

// departureOf finds the one that has ended a partition's stay in a place, or returns nil.
func departureOf(departures []*Departure, partition *catalog.Table) *Departure {
	for _, d := range departures {
		if partition != nil && d.Partition == partition.OID && d.before != nil && d.old().Moves == partition.Moves {
			return d
		}
	}
	return nil
}

// Admits reports whether a statement may yet start to read a partition in a place that it has left.
func Admits(departures []*Departure, partition *catalog.Table) bool {
	d := departureOf(departures, partition)
	return d != nil && d.admitting.Load()
}

// AsBefore returns a catalog with a partition back in an earlier place, to be read there.
// It returns nil if that copy is gone, or no longer fits the table.
func AsBefore(departures []*Departure, earlier *catalog.Table, c *catalog.Catalog) *catalog.Catalog {
	d := departureOf(departures, earlier)
	if d == nil {
		return nil
	}
	old, table := d.old(), catalog.Get[*catalog.Table](c, d.Partition).Clone()
	sameColumn := func(a, b catalog.Column) bool {
		return a.ID == b.ID && a.Name == b.Name && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod
	}
	if !slices.EqualFunc(old.Columns, table.Columns, sameColumn) || old.Server != 0 && c.Object(old.Server) == nil {
		return nil
	}
	for _, oid := range indexParts(c, table.OID) {
		c = c.Delete(oid)
	}
	for _, index := range d.before.Indexes(table.OID) {
		if c.Object(index.Parent) != nil { // what any other needs may have been dropped since
			c = c.Put(index)
		}
	}
	table.Kind, table.Storage, table.Server, table.Options, table.Moves, table.Moving = old.Kind, old.Storage, old.Server, old.Options, old.Moves, true
	for i, column := range old.Columns {
		table.Columns[i].Missing, table.Columns[i].Options = column.Missing, column.Options
	}
	return c.Put(table)
}

// indexParts lists a table's keys, and then its indexes.
func indexParts(c *catalog.Catalog, table types.OID) (oids []types.OID) {
	for _, key := range c.Constraints(table) {
		if key.Index != 0 && key.Kind != catalog.ForeignKey {
			oids = append(oids, key.OID)
		}
	}
	for _, index := range c.Indexes(table) {
		oids = append(oids, index.OID)
	}
	return oids
}

// Reaches reports whether a plan scans a table or has it for its target, here or on a server.
func Reaches(root plan.Node, table types.OID) bool {
	return plan.Any(root, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return n.Relation.OID == table
		case *plan.Modify:
			return n.Target.Relation.OID == table
		case *plan.ForeignScan:
			return Reaches(n.Pushed, table)
		}
		return false
	})
}
