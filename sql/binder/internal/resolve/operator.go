package resolve

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// A stored query keeps the users' operators and casts that it chose among its routines, under names that no function has.
func storedName(class catalog.Class, name string) string { return "\x01" + string(class) + name }

// UserOperators lists the users' operators that a name may mean. The server's own statements, which have no role, use none.
func (ns *Names) UserOperators(name catalog.QualifiedName) (found []*catalog.Operator) {
	switch {
	case ns.Resolver.Catalog == nil:
	case ns.Stored != nil && !ns.Stored.Recording:
		return chosen[*catalog.Operator](ns, name.String())
	case ns.Resolver.Role != 0:
		return ns.Resolver.Operators(name)
	}
	return nil
}

// Cast finds a user's cast between two types, or returns nil.
func (ns *Names) Cast(source, target types.Type) *catalog.Cast {
	if ns.Resolver.Catalog == nil || !ns.Resolver.HasCasts() {
		return nil
	}
	name := catalog.CastName(source.Base(), target)
	if ns.Stored == nil || ns.Stored.Recording {
		return catalog.Find[*catalog.Cast](ns.Resolver.Catalog, ns.Resolver.Database, name)
	} else if found := chosen[*catalog.Cast](ns, name); found != nil {
		return found[0]
	}
	return nil
}

func chosen[T catalog.Object](ns *Names, name string) (found []T) {
	var none T
	for _, known := range ns.Stored.Routines {
		if known.Name == storedName(none.Class(), name) {
			found = append(found, catalog.Get[T](ns.Resolver.Catalog, known.OID))
		}
	}
	return found
}

// NoteChoice records the operator or the cast that a name has been found to mean. v may be nil.
func (v *StoredNames) NoteChoice(name string, o catalog.Object) {
	if v != nil && v.Recording {
		v.Routines = append(v.Routines, catalog.ViewRoutine{Name: storedName(o.Class(), name), OID: o.Head().OID})
	}
}
