// Package column has the Go types that give the columns of system relations their SQL types.
package column

import (
	"reflect"

	"github.com/tributarydb/tributary/sql/types"
)

// The Go types of columns, besides bool, string, the numbers and types.OID.
type (
	Name        string
	Char        byte
	XID         uint32
	Regproc     uint32
	Regtype     uint32
	Regclass    uint32
	Timestamptz int64
	ACLItem     string
	Bytea       string
	Interval    string // in its binary form
	Int2Vector  []int16
	OIDVector   []types.OID
	// For these, "" is NULL.
	Optional string
	NodeTree string
	Inet     string
	Numeric  string
)

var sqlTypes = map[reflect.Type]types.Type{
	reflect.TypeFor[Interval](): types.Interval,
	reflect.TypeFor[bool]():     types.Bool, reflect.TypeFor[string](): types.Text, reflect.TypeFor[float32](): types.Float4,
	reflect.TypeFor[int16](): types.Int2, reflect.TypeFor[int32](): types.Int4, reflect.TypeFor[int64](): types.Int8,
	reflect.TypeFor[types.OID](): types.OIDType, reflect.TypeFor[Name](): types.Name, reflect.TypeFor[Char](): types.Char,
	reflect.TypeFor[XID](): types.XID, reflect.TypeFor[Regproc](): types.Regproc, reflect.TypeFor[Regtype](): types.Regtype,
	reflect.TypeFor[Timestamptz](): types.Timestamptz, reflect.TypeFor[ACLItem](): types.ACLItem,
	reflect.TypeFor[Int2Vector](): types.Int2Vector, reflect.TypeFor[OIDVector](): types.OIDVector,
	reflect.TypeFor[Bytea](): types.Bytea, reflect.TypeFor[Numeric](): types.Numeric, reflect.TypeFor[Regclass](): types.Regclass,
	reflect.TypeFor[Optional](): types.Text, reflect.TypeFor[NodeTree](): types.NodeTree, reflect.TypeFor[Inet](): types.Inet,
}

// SQLType is that of a column whose field has a Go type.
func SQLType(t reflect.Type) types.Type {
	if known, ok := sqlTypes[t]; ok {
		return known
	}
	switch t.Kind() {
	case reflect.Func:
		return SQLType(t.Out(0))
	case reflect.Slice:
		array, _ := types.ArrayOf(SQLType(t.Elem()))
		return array
	}
	return SQLType(t.Elem())
}

// EmptyIsNull reports whether "" stands for NULL in a column whose Go type is a kind of string.
func EmptyIsNull(t reflect.Type) bool {
	return t != reflect.TypeFor[string]() && t != reflect.TypeFor[Name]() && t != reflect.TypeFor[Bytea]()
}
