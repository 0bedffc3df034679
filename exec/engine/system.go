package engine

import (
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// systemTable is a table of pg_catalog, computed when it is read.
type systemTable struct {
	name    string
	columns string // names and types
	rows    func(*Session) [][]vector.Value
}

// firstSystemOID is where PostgreSQL's own views begin.
const firstSystemOID = 12000

var systemTables = []systemTable{
	{"pg_prepared_xacts", "transaction oid, gid text, prepared timestamptz, owner name, database name", (*Session).preparedRows},
	{"pg_database", "oid oid, datname name", (*Session).databaseRows},
	{"pg_namespace", "oid oid, nspname name", (*Session).schemaRows},
	{"pg_class", "oid oid, relname name, relnamespace oid, relkind char, relispartition bool", (*Session).relationRows},
	{"pg_inherits", "inhrelid oid, inhparent oid, inhseqno int4", (*Session).inheritanceRows},
	{"pg_partitioned_table", "partrelid oid, partstrat char, partnatts int2", (*Session).partitionedRows},
}

// systemCatalog returns the objects that every server has, and that are not stored.
func systemCatalog() *catalog.Catalog {
	c := catalog.New().Put(&catalog.Schema{Header: catalog.Header{OID: catalog.SystemSchema, Name: "pg_catalog"}})
	for i, t := range systemTables {
		table := &catalog.Table{Header: catalog.Header{OID: types.OID(firstSystemOID + i), Scope: catalog.SystemSchema, Name: t.name}, Kind: catalog.System}
		for column := range strings.SplitSeq(t.columns, ", ") {
			name, typeName, _ := strings.Cut(column, " ")
			columnType, _ := types.ByName(typeName)
			table.LastColumn++
			table.Columns = append(table.Columns, catalog.Column{ID: table.LastColumn, Name: name, Type: columnType})
		}
		c = c.Put(table)
	}
	return c
}

// SystemRows implements exec.Host.
func (s *Session) SystemRows(table *plan.Relation) ([][]vector.Value, error) {
	if table.Scope == catalog.SystemSchema {
		return systemTables[table.OID-firstSystemOID].rows(s), nil
	}
	_, sequence, err := s.sequence(table.OID)
	if err != nil {
		return nil, err
	}
	state := sequence.State()
	return [][]vector.Value{{vector.IntValue(state.Last), vector.IntValue(0), vector.BoolValue(state.Called)}}, nil
}
