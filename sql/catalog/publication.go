package catalog

import "github.com/tributarydb/tributary/sql/types"

// Publication is what CREATE PUBLICATION declares in the database that is its scope. It is recorded only: nothing can subscribe.
type Publication struct {
	Header
	AllTables, ViaRoot bool `json:",omitempty"`
	// Publish has the events of those that it is for.
	Publish Firing
}

// Class implements Object.
func (*Publication) Class() Class { return ClassPublication }

// Published puts a table, or the tables of a schema, in the publication that is its scope. Its name is the member's OID.
type Published struct {
	Header
	Member types.OID
	// Columns and Where limit what is published of a table.
	Columns []ColumnID  `json:",omitempty"`
	Where   *Expression `json:",omitempty"`
}

// Class implements Object.
func (*Published) Class() Class { return ClassPublished }

// References implements Object.
func (p *Published) References() []types.OID { return []types.OID{p.Member} }
