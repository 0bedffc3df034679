package catalog

import "reflect"

// Copy returns a copy of an object of any class, which shares the original's slices and maps.
func Copy(o Object) Object {
	copied := constructors[o.Class()]()
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(o).Elem())
	return copied
}
