package engine

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// systemTable is a table of pg_catalog, computed when it is read.
type systemTable struct {
	name    string
	columns []types.Field
	rows    func(*Session) [][]vector.Value
}

// firstSystemOID is where PostgreSQL's own views begin.
const firstSystemOID = 12000

var systemTables = []systemTable{
	{"pg_prepared_xacts", []types.Field{
		{Name: "transaction", Type: types.OIDType}, {Name: "gid", Type: types.Text}, {Name: "prepared", Type: types.Timestamptz},
		{Name: "owner", Type: types.Name}, {Name: "database", Type: types.Name},
	}, (*Session).preparedRows},
}

// systemCatalog returns the objects that every server has, and that are not stored.
func systemCatalog() *catalog.Catalog {
	c := catalog.New().Put(&catalog.Schema{Header: catalog.Header{OID: catalog.SystemSchema, Name: "pg_catalog"}})
	for i, t := range systemTables {
		table := &catalog.Table{Header: catalog.Header{OID: types.OID(firstSystemOID + i), Scope: catalog.SystemSchema, Name: t.name}, Kind: catalog.System}
		for _, field := range t.columns {
			table.LastColumn++
			table.Columns = append(table.Columns, catalog.Column{ID: table.LastColumn, Name: field.Name, Type: field.Type})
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
