package syscat

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// relation is a table of pg_catalog.
type relation struct {
	table *catalog.Table
	// list returns a slice of structs. It is nil for a catalog that is always empty.
	list func(*snapshot, Session) reflect.Value
	// live is set if the rows depend on more than the catalog.
	live bool
}

var relations = map[oid]*relation{}

func newRelation(id oid, name string) *relation {
	r := &relation{table: &catalog.Table{Header: catalog.Header{OID: id, Scope: catalog.SystemSchema, Name: name}, Kind: catalog.System}}
	relations[id] = r
	return r
}

// define declares a relation whose rows follow from the catalog. Each field of Row is a column: EvClass is ev_class,
// and its Go type gives its SQL type. A nil pointer or slice is NULL. A func(Session) is called whenever it is read.
func define[Row any](id oid, name string, list func(*snapshot) []Row) {
	defineLive(id, name, func(s *snapshot, _ Session) []Row { return list(s) })
	relations[id].live = false
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// defineLive declares a relation whose rows are listed anew whenever it is read.
func defineLive[Row any](id oid, name string, list func(*snapshot, Session) []Row) {
	r := newRelation(id, name)
	r.live, r.list = true, func(s *snapshot, session Session) reflect.Value { return reflect.ValueOf(list(s, session)) }
	for field := range reflect.TypeFor[Row]().Fields() {
		addColumn(r.table, strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2")), sqlType(field.Type))
	}
}

// The Go types of columns, besides bool, string and the numbers.
type (
	oid         = types.OID
	name        string
	char        byte
	xid         uint32
	regproc     uint32
	regtype     uint32
	regclass    uint32
	timestamptz int64
	aclitem     string
	bytea       string
	interval    string // in its binary form
	int2vector  []int16
	oidvector   []oid
	// For these, "" is NULL.
	optional string
	nodeTree string
	inet     string
	numeric  string
)

var sqlTypes = map[reflect.Type]types.Type{
	reflect.TypeFor[interval](): types.Interval,
	reflect.TypeFor[bool]():     types.Bool, reflect.TypeFor[string](): types.Text, reflect.TypeFor[float32](): types.Float4,
	reflect.TypeFor[int16](): types.Int2, reflect.TypeFor[int32](): types.Int4, reflect.TypeFor[int64](): types.Int8,
	reflect.TypeFor[oid](): types.OIDType, reflect.TypeFor[name](): types.Name, reflect.TypeFor[char](): types.Char,
	reflect.TypeFor[xid](): types.XID, reflect.TypeFor[regproc](): types.Regproc, reflect.TypeFor[regtype](): types.Regtype,
	reflect.TypeFor[timestamptz](): types.Timestamptz, reflect.TypeFor[aclitem](): types.ACLItem,
	reflect.TypeFor[int2vector](): types.Int2Vector, reflect.TypeFor[oidvector](): types.OIDVector,
	reflect.TypeFor[bytea](): types.Bytea, reflect.TypeFor[numeric](): types.Numeric, reflect.TypeFor[regclass](): types.Regclass,
	reflect.TypeFor[optional](): types.Text, reflect.TypeFor[nodeTree](): types.NodeTree, reflect.TypeFor[inet](): types.Inet,
}

func sqlType(t reflect.Type) types.Type {
	if known, ok := sqlTypes[t]; ok {
		return known
	}
	switch t.Kind() {
	case reflect.Func:
		return sqlType(t.Out(0))
	case reflect.Slice:
		array, _ := types.ArrayOf(sqlType(t.Elem()))
		return array
	}
	return sqlType(t.Elem())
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
		neverNull := func() bool { return slices.Contains([]string{"string", "name", "bytea"}, v.Type().Name()) }
		return vector.Value{Bytes: vector.ViewString(v.String()), Null: v.Len() == 0 && !neverNull()}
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

// orNull makes NULL of a zero.
func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

func convert[From, To any](items []From, f func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, f(item))
	}
	return converted
}

// IsLive reports whether a system table shows the server as it is now, whatever the snapshot.
func IsLive(table oid) bool { return relations[table].live }
