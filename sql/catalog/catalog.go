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
	"slices"
	"strings"

	"github.com/benbjohnson/immutable"

	"github.com/tributarydb/tributary/sql/types"
)

// Catalog is every object at one moment.
type Catalog struct {
	objects *immutable.Map[types.OID, Object]
	names   *immutable.SortedMap[Name, types.OID]
	// referrers has a link from each OID that an object refers to, its scope included.
	referrers *immutable.SortedMap[link, struct{}]
	types     *immutable.Map[types.OID, definedType]
	// constraintNames has each constraint's name, with its OID in place of a scope.
	constraintNames *immutable.SortedMap[Name, struct{}]
	layouts         *immutable.Map[types.OID, *layout]
	// detaching lists the partitions that are marked Detaching.
	detaching []types.OID
	// These count the users' own.
	operators, casts int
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
	switch o := o.(type) {
	case *Routine:
		name.Name = overloadName(o.Name, o.Signature())
	case *Operator:
		name.Name = overloadName(o.Name, o.Args)
	}
	return name
}

// link is ordered by class too, so that a table's indexes are found without passing its partitions.
type link struct {
	to, from types.OID
	class    Class // of from
}

type nameOrder struct{}

func (nameOrder) Compare(a, b Name) int {
	return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

type textFirstOrder struct{}

func (textFirstOrder) Compare(a, b Name) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Scope, b.Scope))
}

type linkOrder struct{}

func (linkOrder) Compare(a, b link) int {
	return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.class, b.class), cmp.Compare(a.from, b.from))
}

type oidHasher struct{}

func (oidHasher) Hash(oid types.OID) uint32 { return uint32(oid) }
func (oidHasher) Equal(a, b types.OID) bool { return a == b }

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{
		objects:   immutable.NewMap[types.OID, Object](oidHasher{}),
		names:     immutable.NewSortedMap[Name, types.OID](nameOrder{}),
		referrers: immutable.NewSortedMap[link, struct{}](linkOrder{}),
		types:     immutable.NewMap[types.OID, definedType](oidHasher{}),

		constraintNames: immutable.NewSortedMap[Name, struct{}](textFirstOrder{}),
		layouts:         immutable.NewMap[types.OID, *layout](oidHasher{}),
	}
}

// links lists those from an object, which may be nil.
func links(o Object) []link {
	if o == nil {
		return nil
	}
	all := []link{{o.Head().Scope, o.Head().OID, o.Class()}}
	for _, to := range append(userTypes(o), o.References()...) {
		if to != 0 {
			all = append(all, link{to, o.Head().OID, o.Class()})
		}
	}
	return all
}

// Put returns the catalog with an object added or replaced. Its name must be free.
func (c *Catalog) Put(o Object) *Catalog {
	o = c.linked(o)
	next := c.reindexed(c.Object(o.Head().OID), o)
	next.objects = c.objects.Set(o.Head().OID, o)
	if oids := TypeOIDs(o); oids != nil {
		old, _ := c.types.Get(oids[0])
		return next.define(o, old.Type)
	}
	return next
}

// Delete returns the catalog without an object.
func (c *Catalog) Delete(oid types.OID) *Catalog {
	o := c.Object(oid)
	if o == nil {
		return c
	}
	next := c.reindexed(o, nil)
	next.objects = c.objects.Delete(oid)
	for _, defined := range TypeOIDs(o) {
		next.types = next.types.Delete(defined)
	}
	return next
}

// reindexed returns a copy whose means of look-up have o in place of old. Either may be nil.
// Most changes leave names and links alone, and so copy no node of those maps.
func (c *Catalog) reindexed(old, o Object) *Catalog {
	next := *c
	next.count(old, -1)
	next.count(o, 1)
	if old == nil || o == nil || NameOf(old) != NameOf(o) {
		next.rename(old, o)
	}
	if before, after := links(old), links(o); !slices.Equal(before, after) {
		for _, l := range before {
			next.referrers = next.referrers.Delete(l)
		}
		for _, l := range after {
			next.referrers = next.referrers.Set(l, struct{}{})
		}
	}
	before, _ := old.(*Table)
	after, _ := o.(*Table)
	next.rearrange(before, after)
	return &next
}

func (c *Catalog) count(o Object, change int) {
	switch o.(type) {
	case *Operator:
		c.operators += change
	case *Cast:
		c.casts += change
	}
}

func (c *Catalog) rename(old, o Object) {
	if old != nil {
		// Two objects that trade names are put one after the other.
		if holder, _ := c.names.Get(NameOf(old)); holder == old.Head().OID {
			c.names = c.names.Delete(NameOf(old))
		}
	}
	if o != nil {
		c.names = c.names.Set(NameOf(o), o.Head().OID)
	}
	if k, ok := old.(*Constraint); ok {
		c.constraintNames = c.constraintNames.Delete(Name{Scope: k.OID, Name: k.Name})
	}
	if k, ok := o.(*Constraint); ok {
		c.constraintNames = c.constraintNames.Set(Name{Scope: k.OID, Name: k.Name}, struct{}{})
	}
}

// Object finds an object by OID, or returns nil.
func (c *Catalog) Object(oid types.OID) Object {
	o, _ := c.objects.Get(oid)
	return o
}

// Named finds an object by name, or returns nil.
func (c *Catalog) Named(name Name) Object {
	if oid, found := c.names.Get(name); found {
		return c.Object(oid)
	}
	return nil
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
	var none T
	first := link{to: oid}
	if Object(none) != nil {
		first.class = none.Class()
	}
	it := c.referrers.Iterator()
	for it.Seek(first); !it.Done(); {
		l, _, _ := it.Next()
		if l.to != oid || first.class != 0 && l.class != first.class {
			break
		}
		found = append(found, c.Object(l.from).(T))
	}
	if first.class == 0 {
		slices.SortFunc(found, func(a, b T) int { return cmp.Compare(a.Head().OID, b.Head().OID) })
	}
	return found
}
