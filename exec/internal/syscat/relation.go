package syscat

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// relation is a table of pg_catalog.
type relation struct {
	table *catalog.Table
	// list returns a slice of structs. It is nil for a catalog that is always empty.
	list func(*Snapshot, Session) reflect.Value
	// live is set if the rows depend on more than the catalog.
	live bool
}

var relations = map[types.OID]*relation{}

func newRelation(id types.OID, name string) *relation {
	r := &relation{table: &catalog.Table{Header: catalog.Header{OID: id, Scope: catalog.SystemSchema, Name: name}, Kind: catalog.System}}
	relations[id] = r
	return r
}

// DefineEmpty declares a relation that never has rows, and returns it for its columns to be added.
func DefineEmpty(id types.OID, name string) *catalog.Table { return newRelation(id, name).table }

// Table returns the relation that has been declared with an OID, or nil.
func Table(id types.OID) *catalog.Table {
	if r := relations[id]; r != nil {
		return r.table
	}
	return nil
}

// Tables lists the relations that have been declared, in the order of their OIDs.
func Tables() []*catalog.Table {
	return Convert(slices.Sorted(maps.Keys(relations)), Table)
}

// Define declares a relation whose rows follow from the catalog. Each field of Row is a column: EvClass is ev_class,
// and its Go type gives its SQL type. A nil pointer or slice is NULL. A func(Session) is called whenever it is read.
func Define[Row any](id types.OID, name string, list func(*Snapshot) []Row) {
	DefineLive(id, name, func(s *Snapshot, _ Session) []Row { return list(s) })
	relations[id].live = false
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// DefineLive declares a relation whose rows are listed anew whenever it is read.
func DefineLive[Row any](id types.OID, name string, list func(*Snapshot, Session) []Row) {
	r := newRelation(id, name)
	r.live, r.list = true, func(s *Snapshot, session Session) reflect.Value { return reflect.ValueOf(list(s, session)) }
	for field := range reflect.TypeFor[Row]().Fields() {
		AddColumn(r.table, strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2")), column.SQLType(field.Type))
	}
}

func sqlValue(v reflect.Value, session Session) vector.Value {
	switch v.Kind() {
	case reflect.Bool:
		return vector.BoolValue(v.Bool())
	case reflect.Int16, reflect.Int32, reflect.Int64:
		return vector.IntValue(v.Int())
	case reflect.Uint8, reflect.Uint32:
		return vector.IntValue(int64(v.Uint()))
	case reflect.Float32:
		return vector.FloatValue(v.Float())
	case reflect.String:
		return vector.Value{Bytes: vector.ViewString(v.String()), Null: v.Len() == 0 && column.EmptyIsNull(v.Type())}
	}
	switch isVector := v.Kind() == reflect.Slice && v.Type().Name() != ""; {
	case v.IsNil() && !isVector:
		return vector.Null
	case v.Kind() == reflect.Func:
		return sqlValue(v.Call([]reflect.Value{reflect.ValueOf(session)})[0], session)
	case v.Kind() == reflect.Pointer:
		return sqlValue(v.Elem(), session)
	default:
		elements := make([]vector.Value, v.Len())
		for i := range elements {
			elements[i] = sqlValue(v.Index(i), session)
		}
		if isVector {
			return types.VectorValue(elements)
		}
		return types.List(elements).Value()
	}
}

// OrNull makes NULL of a zero.
func OrNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// Convert applies f to each item.
func Convert[From, To any](items []From, f func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, f(item))
	}
	return converted
}

// IsLive reports whether a system table shows the server as it is now, whatever the snapshot.
func IsLive(table types.OID) bool { return relations[table].live }

// AddColumn appends a column to a built-in relation.
func AddColumn(table *catalog.Table, name string, t types.Type) {
	table.LastColumn++
	table.Columns = append(table.Columns, catalog.Column{ID: table.LastColumn, Name: name, Type: t})
}

// TypeNamed is for the names in this package's declarations, so a wrong one stops every test.
func TypeNamed(name string) types.Type {
	t, found := types.ByName(name)
	if !found {
		panic("syscat: no type " + name)
	}
	return t
}
