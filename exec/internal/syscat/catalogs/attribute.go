package catalogs

import (
	"cmp"
	"fmt"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(1249, "pg_attribute", attributeRows)
	syscat.Define(pgAttrdef, "pg_attrdef", defaultRows)
}

type attributeRow struct {
	Attrelid                             types.OID
	Attname                              column.Name
	Atttypid                             types.OID
	Attlen, Attnum                       int16
	Attcacheoff, Atttypmod               int32
	Attndims                             int16
	Attbyval                             bool
	Attalign, Attstorage, Attcompression column.Char
	Attnotnull, Atthasdef, Atthasmissing bool
	Attidentity, Attgenerated            column.Char
	Attisdropped, Attislocal             bool
	Attinhcount, Attstattarget           int16
	Attcollation                         types.OID
	Attacl                               []column.ACLItem
	Attoptions, Attfdwoptions            []string
	Attmissingval                        []string
}

func attributeOf(relation types.OID, number int, name string, t types.Type) attributeRow {
	l := layoutOf(t)
	row := attributeRow{
		Attrelid: relation, Attname: column.Name(name), Attnum: int16(number), Atttypid: t.ID(), Atttypmod: t.Mod,
		Attcollation: collationOf(t), Attlen: l.length, Attbyval: l.byValue, Attalign: l.align, Attstorage: l.storage,
		Attcacheoff: -1, Attislocal: true, Attstattarget: -1,
	}
	if t.Domain != nil {
		row.Atttypmod = types.NoMod
	} else if t.Elem != nil {
		row.Attndims = 1
	}
	return row
}

func attributeRows(s *syscat.Snapshot) (rows []attributeRow) {
	for _, object := range s.Objects() {
		switch o := object.(type) {
		case *catalog.Table:
			rows = appendColumns(s, rows, o)
		case *catalog.Sequence:
			rows = appendColumns(s, rows, o.AsTable())
		case *catalog.Index:
			for i, key := range indexColumns(s, o) {
				rows = append(rows, attributeOf(o.OID, i+1, key.Name, key.Type))
				if i < len(o.Keys) && o.Keys[i].Statistics != nil {
					rows[len(rows)-1].Attstattarget = *o.Keys[i].Statistics
				}
			}
		}
	}
	return rows
}

func appendColumns(s *syscat.Snapshot, rows []attributeRow, table *catalog.Table) []attributeRow {
	number := 1
	skipTo := func(id catalog.ColumnID) {
		for ; number < int(id); number++ {
			row := attributeOf(table.OID, number, fmt.Sprintf("........pg.dropped.%d........", number), types.Int4)
			row.Atttypid, row.Attisdropped, row.Attstattarget = 0, true, 0
			rows = append(rows, row)
		}
	}
	for _, c := range table.Columns {
		skipTo(c.ID)
		row := attributeOf(table.OID, int(c.ID), c.Name, c.Type)
		row.Attnotnull, row.Atthasdef, row.Attidentity, row.Attfdwoptions = c.NotNull, hasDefault(c), column.Char(c.Identity), optionList(c.Options)
		row.Attislocal, row.Attinhcount = !c.Inherited && table.Parent == 0, int16(len(s.ColumnSources(table, c.Name)))
		row.Attacl = ACLItems(s.Catalog, table.ColumnACLs[c.ID])
		row.Attstorage, row.Attcompression = cmp.Or(column.Char(c.Hints.Storage), row.Attstorage), column.Char(c.Hints.Compression)
		if row.Attoptions = optionList(c.Hints.Options); c.Hints.Statistics != nil {
			row.Attstattarget = *c.Hints.Statistics
		}
		if c.Generated {
			row.Attgenerated = 's'
		}
		if c.Collation != "" {
			row.Attcollation = catalog.BuiltInCollation(c.Collation).OID
		}
		if table.Parent != 0 { // a partition draws from its parent's sequence, and has no identity of its own
			row.Attidentity = 0
		}
		rows, number = append(rows, row), number+1
	}
	skipTo(table.LastColumn + 1)
	return rows
}

func hasDefault(c catalog.Column) bool { return c.Default != nil && c.Identity == catalog.NotIdentity }

const beyondLastColumn = 1601

// defaultOID makes up an OID for a column's default, which is not an object here.
func defaultOID(table types.OID, column catalog.ColumnID) types.OID {
	return table*beyondLastColumn + types.OID(column)
}

type defaultRow struct {
	OID, Adrelid types.OID
	Adnum        int16
	Adbin        column.NodeTree
}

func defaultRows(s *syscat.Snapshot) (rows []defaultRow) {
	for _, table := range syscat.Every[*catalog.Table](s) {
		for _, c := range table.Columns {
			if hasDefault(c) {
				rows = append(rows, defaultRow{defaultOID(table.OID, c.ID), table.OID, int16(c.ID), treeOf(treeDefault, table.OID, types.OID(c.ID))})
			}
		}
	}
	return rows
}
