package syscat

import (
	"reflect"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/vector"
)

// Cache keeps the rows that were computed for the last few versions of the catalog. Its zero value is ready.
type Cache struct {
	mu     sync.Mutex
	recent []*snapshot
}

// snapshot is one database in one version of the catalog.
type snapshot struct {
	*catalog.Catalog
	database oid
	// objects has all that is within the database, oldest first.
	objects func() []catalog.Object

	mu     sync.Mutex
	listed map[oid]*listing
}

// listing is a relation's rows, and those of its columns that have been asked for.
type listing struct {
	rows    reflect.Value
	columns map[int]*vector.Vector
}

func (c *Cache) snapshot(version *catalog.Catalog, database oid) *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(s *snapshot) bool { return s.Catalog == version && s.database == database }); i >= 0 {
		return c.recent[i]
	}
	s := &snapshot{Catalog: version, database: database, listed: map[oid]*listing{}}
	s.objects = sync.OnceValue(s.gather)
	const kept = 4
	c.recent = append([]*snapshot{s}, c.recent[:min(len(c.recent), kept-1)]...)
	return s
}

func (s *snapshot) gather() (objects []catalog.Object) {
	for object := range s.All() {
		root := object
		for root.Head().Scope != 0 && root.Head().Scope != s.database && s.Object(root.Head().Scope) != nil {
			root = s.Object(root.Head().Scope)
		}
		if root.Head().Scope == s.database && !isClusters(s.Catalog, object) || root.Head().BuiltIn() && root.Class() != catalog.ClassRole {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b catalog.Object) int { return int(a.Head().OID) - int(b.Head().OID) })
	return objects
}

// every lists the database's objects of type T.
func every[T catalog.Object](s *snapshot) (found []T) {
	for _, object := range s.objects() {
		if t, ok := object.(T); ok {
			found = append(found, t)
		}
	}
	return found
}

func (s *snapshot) table(id oid) *catalog.Table { return catalog.Get[*catalog.Table](s.Catalog, id) }

// Read returns the number of a system table's rows, and the columns at some positions, which must not be changed.
// The column for a negative position is nil.
func (c *Cache) Read(session Session, version *catalog.Catalog, table oid, positions []int) (int, []*vector.Vector) {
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
func (c *Cache) Estimate(session Session, version *catalog.Catalog, table oid) int {
	if r := relations[table]; r == nil || r.live {
		const typical = 20
		return typical
	}
	rows, _ := c.Read(session, version, table, nil)
	return rows
}
