package syscat

import (
	"reflect"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Cache keeps the rows that were computed for the last few versions of the catalog. Its zero value is ready.
type Cache struct {
	mu     sync.Mutex
	recent []*Snapshot
}

// Snapshot is one database in one version of the catalog.
type Snapshot struct {
	*catalog.Catalog
	Database types.OID
	// Objects has all that is within the database, oldest first.
	Objects func() []catalog.Object

	mu     sync.Mutex
	listed map[types.OID]*listing
}

// listing is a relation's rows, and those of its columns that have been asked for.
type listing struct {
	rows    reflect.Value
	columns map[int]*vector.Vector
}

func (c *Cache) snapshot(version *catalog.Catalog, database types.OID) *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(s *Snapshot) bool { return s.Catalog == version && s.Database == database }); i >= 0 {
		return c.recent[i]
	}
	s := &Snapshot{Catalog: version, Database: database, listed: map[types.OID]*listing{}}
	s.Objects = sync.OnceValue(s.gather)
	const kept = 4
	c.recent = append([]*Snapshot{s}, c.recent[:min(len(c.recent), kept-1)]...)
	return s
}

func (s *Snapshot) gather() (objects []catalog.Object) {
	for object := range s.All() {
		root := object
		for root.Head().Scope != 0 && root.Head().Scope != s.Database && s.Object(root.Head().Scope) != nil {
			root = s.Object(root.Head().Scope)
		}
		if root.Head().Scope == s.Database && !isClusters(s.Catalog, object) || root.Head().BuiltIn() && root.Class() != catalog.ClassRole {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b catalog.Object) int { return int(a.Head().OID) - int(b.Head().OID) })
	return objects
}

// Every lists the database's objects of type T.
func Every[T catalog.Object](s *Snapshot) (found []T) {
	for _, object := range s.Objects() {
		if t, ok := object.(T); ok {
			found = append(found, t)
		}
	}
	return found
}

// Table returns nil if there is none.
func (s *Snapshot) Table(id types.OID) *catalog.Table {
	return catalog.Get[*catalog.Table](s.Catalog, id)
}

// Read returns the number of a system table's rows, and the columns at some positions, which must not be changed.
// The column for a negative position is nil.
func (c *Cache) Read(session Session, version *catalog.Catalog, table types.OID, positions []int) (int, []*vector.Vector) {
	r, columns := relations[table], make([]*vector.Vector, len(positions))
	if r.list == nil {
		return 0, columns
	}
	s := c.snapshot(version, session.Names().Database)
	var l *listing
	if !r.live { // a live one shares nothing, and may wait for other servers
		s.mu.Lock()
		defer s.mu.Unlock()
		l = s.listed[table]
	}
	if l == nil {
		if l = (&listing{r.list(s, session), map[int]*vector.Vector{}}); !r.live {
			s.listed[table] = l
		}
	}
	for i, position := range positions {
		if columns[i] = l.columns[position]; columns[i] != nil || position < 0 {
			continue
		}
		columns[i] = vector.New(r.table.Columns[position].Type.Kind)
		for row := range l.rows.Len() {
			columns[i].Append(sqlValue(l.rows.Index(row).Field(position), session))
		}
		if l.rows.Type().Elem().Field(position).Type.Kind() != reflect.Func {
			l.columns[position] = columns[i]
		}
	}
	return l.rows.Len(), columns
}

// Estimate returns about how many rows a system table has, for planning.
func (c *Cache) Estimate(session Session, version *catalog.Catalog, table types.OID) int {
	if r := relations[table]; r == nil || r.live {
		const typical = 20
		return typical
	}
	rows, _ := c.Read(session, version, table, nil)
	return rows
}

// isClusters reports whether an object is part of how tables are spread or fed, which no dependency or description names.
func isClusters(c *catalog.Catalog, o catalog.Object) bool {
	switch o := o.(type) {
	case *catalog.Cluster, *catalog.ShardGroup, *catalog.Subscription, *catalog.Origin, *catalog.PendingDrop:
		return true
	case *catalog.Server:
		return o.Cluster != 0 && len(catalog.Referrers[*catalog.Table](c, o.OID)) == 0 // with partitions, it is dumped as their foreign server
	case *catalog.UserMapping:
		return isClusters(c, c.Object(o.Scope))
	}
	return false
}

// NameOf is empty for an object that is gone.
func (s *Snapshot) NameOf(id types.OID) column.Name {
	if object := s.Object(id); object != nil {
		return column.Name(object.Head().Name)
	}
	return ""
}

// RowsOf makes a row of each item.
func RowsOf[Item, Row any](s *Snapshot, items []Item, rowOf func(*Snapshot, Item) Row) []Row {
	return Convert(items, func(item Item) Row { return rowOf(s, item) })
}
