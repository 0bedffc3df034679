// Package catalog is the model of all databases' objects.
//   - A Catalog and its objects are immutable. A change is a new object in a new Catalog.
//   - Objects refer to each other only by OID, and only upward: an index names its table, never the reverse.
//     So two transactions whose locks do not conflict never change the same object.
//   - An object's JSON form is its stored form, so field names are part of the data format.
//
// It is not offered as API.
package catalog

import (
	"cmp"
	"iter"

	"github.com/benbjohnson/immutable"

	"github.com/tributarydb/tributary/sql/types"
)

// Catalog is every object at one moment.
type Catalog struct {
	objects *immutable.Map[types.OID, Object]
	names   *immutable.SortedMap[Name, Object]
	// referrers has a link from each OID that an object refers to, its scope included.
	referrers *immutable.SortedMap[link, Object]
	types     *immutable.Map[types.OID, definedType]
}

// Name is an object's unique name.
type Name struct {
	Scope     types.OID
	Namespace Namespace
	Name      string
}

// NameOf returns an object's unique name.
func NameOf(o Object) Name {
	name := Name{o.Head().Scope, o.Class().Namespace(), o.Head().Name}
	if r, ok := o.(*Routine); ok {
		name.Name = r.uniqueName()
	}
	return name
}

type link struct{ to, from types.OID }

type nameOrder struct{}

func (nameOrder) Compare(a, b Name) int {
	return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

type linkOrder struct{}

func (linkOrder) Compare(a, b link) int {
	return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from))
}

type oidHasher struct{}

func (oidHasher) Hash(oid types.OID) uint32 { return uint32(oid) }
func (oidHasher) Equal(a, b types.OID) bool { return a == b }

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{
		objects:   immutable.NewMap[types.OID, Object](oidHasher{}),
		names:     immutable.NewSortedMap[Name, Object](nameOrder{}),
		referrers: immutable.NewSortedMap[link, Object](linkOrder{}),
		types:     immutable.NewMap[types.OID, definedType](oidHasher{}),
	}
}

func links(o Object) []link {
	all := []link{{o.Head().Scope, o.Head().OID}}
	for _, to := range append(userTypes(o), o.References()...) {
		if to != 0 {
			all = append(all, link{to, o.Head().OID})
		}
	}
	return all
}

// Put returns the catalog with an object added or replaced. Its name must be free.
func (c *Catalog) Put(o Object) *Catalog {
	o = c.linked(o)
	next := *c.Delete(o.Head().OID)
	next.objects, next.names = next.objects.Set(o.Head().OID, o), next.names.Set(NameOf(o), o)
	for _, l := range links(o) {
		next.referrers = next.referrers.Set(l, o)
	}
	if oids := TypeOIDs(o); oids != nil {
		old, _ := c.types.Get(oids[0])
		return next.define(o, old.Type)
	}
	return &next
}

// Delete returns the catalog without an object.
func (c *Catalog) Delete(oid types.OID) *Catalog {
	o := c.Object(oid)
	if o == nil {
		return c
	}
	next := *c
	next.objects, next.names = c.objects.Delete(oid), c.names.Delete(NameOf(o))
	for _, defined := range TypeOIDs(o) {
		next.types = next.types.Delete(defined)
	}
	for _, l := range links(o) {
		next.referrers = next.referrers.Delete(l)
	}
	return &next
}

// Object finds an object by OID, or returns nil.
func (c *Catalog) Object(oid types.OID) Object {
	o, _ := c.objects.Get(oid)
	return o
}

// Named finds an object by name, or returns nil.
func (c *Catalog) Named(name Name) Object {
	o, _ := c.names.Get(name)
	return o
}

// All yields every object, in no particular order.
func (c *Catalog) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for it := c.objects.Iterator(); !it.Done(); {
			if _, o, _ := it.Next(); !yield(o) {
				return
			}
		}
	}
}

// Get finds an object of type T by OID, or returns nil.
func Get[T Object](c *Catalog, oid types.OID) T {
	o, _ := c.Object(oid).(T)
	return o
}

// Find finds an object of type T by name, or returns nil.
func Find[T Object](c *Catalog, scope types.OID, name string) T {
	var none T
	o, _ := c.Named(Name{scope, none.Class().Namespace(), name}).(T)
	return o
}

// Referrers lists, oldest first, the objects of type T that are within oid or refer to it. T may be Object.
func Referrers[T Object](c *Catalog, oid types.OID) (found []T) {
	it := c.referrers.Iterator()
	for it.Seek(link{to: oid}); !it.Done(); {
		l, o, _ := it.Next()
		if l.to != oid {
			break
		}
		if t, ok := o.(T); ok {
			found = append(found, t)
		}
	}
	return found
}
