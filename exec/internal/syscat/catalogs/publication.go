package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	pgPublication          = 6104
	pgPublicationRel       = 6106
	pgPublicationNamespace = 6237
)

func init() {
	syscat.Define(pgPublication, "pg_publication", publicationRows)
	syscat.Define(pgPublicationRel, "pg_publication_rel", publishedTableRows)
	syscat.Define(pgPublicationNamespace, "pg_publication_namespace", publishedSchemaRows)
	syscat.Define(12068, "pg_publication_tables", publicationTableRows)
	syscat.DefineFunction("pg_relation_is_publishable(regclass) bool", func(c syscat.Call) (vector.Value, error) {
		table := syscat.Object[*catalog.Table](c)
		return vector.BoolValue(table != nil && publishable(table)), nil
	})
}

type publicationRow struct {
	OID                                                                    types.OID
	Pubname                                                                column.Name
	Pubowner                                                               types.OID
	Puballtables, Pubinsert, Pubupdate, Pubdelete, Pubtruncate, Pubviaroot bool
}

func publicationRows(s *syscat.Snapshot) []publicationRow {
	return syscat.Convert(syscat.Every[*catalog.Publication](s), func(p *catalog.Publication) publicationRow {
		on := func(event catalog.Firing) bool { return p.Publish&event != 0 }
		return publicationRow{
			p.OID, column.Name(p.Name), s.OwnerOf(p), p.AllTables, on(catalog.OnInsert), on(catalog.OnUpdate), on(catalog.OnDelete), on(catalog.OnTruncate), p.ViaRoot,
		}
	})
}

type publishedTableRow struct {
	OID, Prpubid, Prrelid types.OID
	Prqual                column.NodeTree
	Prattrs               *column.Int2Vector
}

func publishedTableRows(s *syscat.Snapshot) (rows []publishedTableRow) {
	for _, p := range syscat.Every[*catalog.Published](s) {
		row := publishedTableRow{OID: p.OID, Prpubid: p.Scope, Prrelid: p.Member}
		if p.Where != nil {
			row.Prqual = treeOf(treeCondition, p.OID, 0)
		}
		if p.Columns != nil {
			row.Prattrs = new(column.Int2Vector(syscat.Convert(p.Columns, func(id catalog.ColumnID) int16 { return int16(id) })))
		}
		if s.Table(p.Member) != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

type publishedSchemaRow struct{ OID, Pnpubid, Pnnspid types.OID }

func publishedSchemaRows(s *syscat.Snapshot) (rows []publishedSchemaRow) {
	for _, p := range syscat.Every[*catalog.Published](s) {
		if s.Table(p.Member) == nil {
			rows = append(rows, publishedSchemaRow{p.OID, p.Scope, p.Member})
		}
	}
	return rows
}

type publicationTableRow struct {
	Pubname, Schemaname, Tablename column.Name
	Attnames                       []column.Name
	Rowfilter                      *string
}

func publishable(t *catalog.Table) bool {
	return (t.Relkind() == catalog.Heap || t.Kind == catalog.Partitioned) && !t.BuiltIn() && !t.Temporary && !t.Unlogged
}

func publicationTableRows(s *syscat.Snapshot) (rows []publicationTableRow) {
	for _, p := range syscat.Every[*catalog.Publication](s) {
		members := catalog.Referrers[*catalog.Published](s.Catalog, p.OID)
		find := func(id types.OID) int {
			return slices.IndexFunc(members, func(m *catalog.Published) bool { return m.Member == id })
		}
		covers := func(t *catalog.Table) (covered bool) {
			for ; t != nil && !covered; t = s.Table(t.Parent) {
				covered = p.AllTables || find(t.OID) >= 0 || find(t.Scope) >= 0
			}
			return covered
		}
		for _, t := range syscat.Every[*catalog.Table](s) {
			// A partitioned table is published as its leaves, or else as its topmost member.
			if !publishable(t) || !covers(t) || p.ViaRoot && covers(s.Table(t.Parent)) || !p.ViaRoot && t.Kind == catalog.Partitioned {
				continue
			}
			limits := &catalog.Published{}
			if i := find(t.OID); i >= 0 {
				limits = members[i]
			}
			rows = append(rows, publicationTable(s, p, t, limits))
		}
	}
	return rows
}

func publicationTable(s *syscat.Snapshot, p *catalog.Publication, t *catalog.Table, limits *catalog.Published) publicationTableRow {
	row := publicationTableRow{Pubname: column.Name(p.Name), Schemaname: column.Name(s.SchemaName(t)), Tablename: column.Name(t.Name)}
	for _, c := range t.Columns {
		if !c.Generated && (limits.Columns == nil || slices.Contains(limits.Columns, c.ID)) {
			row.Attnames = append(row.Attnames, column.Name(c.Name))
		}
	}
	if limits.Where != nil { // which has only what is built in, and so can always be printed
		text, _ := deparse.Style{Names: catalog.Resolver{Catalog: s.Catalog}, Format: &types.Format{}}.Expressions(t, limits.Where)
		row.Rowfilter = &text
	}
	return row
}
