package syscat

import (
	"slices"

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
	define(pgPublication, "pg_publication", publicationRows)
	define(pgPublicationRel, "pg_publication_rel", publishedTableRows)
	define(pgPublicationNamespace, "pg_publication_namespace", publishedSchemaRows)
	define(12068, "pg_publication_tables", publicationTableRows)
	function("pg_relation_is_publishable(regclass) bool", func(c call) (vector.Value, error) {
		table := object[*catalog.Table](c)
		return vector.BoolValue(table != nil && publishable(table)), nil
	})
}

type publicationRow struct {
	OID                                                                    oid
	Pubname                                                                name
	Pubowner                                                               oid
	Puballtables, Pubinsert, Pubupdate, Pubdelete, Pubtruncate, Pubviaroot bool
}

func publicationRows(s *snapshot) []publicationRow {
	return convert(every[*catalog.Publication](s), func(p *catalog.Publication) publicationRow {
		on := func(event catalog.Firing) bool { return p.Publish&event != 0 }
		return publicationRow{
			p.OID, name(p.Name), s.OwnerOf(p), p.AllTables, on(catalog.OnInsert), on(catalog.OnUpdate), on(catalog.OnDelete), on(catalog.OnTruncate), p.ViaRoot,
		}
	})
}

type publishedTableRow struct {
	OID, Prpubid, Prrelid oid
	Prqual                nodeTree
	Prattrs               *int2vector
}

func publishedTableRows(s *snapshot) (rows []publishedTableRow) {
	for _, p := range every[*catalog.Published](s) {
		row := publishedTableRow{OID: p.OID, Prpubid: p.Scope, Prrelid: p.Member}
		if p.Where != nil {
			row.Prqual = treeOf(treeCondition, p.OID, 0)
		}
		if p.Columns != nil {
			row.Prattrs = new(int2vector(convert(p.Columns, func(id catalog.ColumnID) int16 { return int16(id) })))
		}
		if s.table(p.Member) != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

type publishedSchemaRow struct{ OID, Pnpubid, Pnnspid oid }

func publishedSchemaRows(s *snapshot) (rows []publishedSchemaRow) {
	for _, p := range every[*catalog.Published](s) {
		if s.table(p.Member) == nil {
			rows = append(rows, publishedSchemaRow{p.OID, p.Scope, p.Member})
		}
	}
	return rows
}

type publicationTableRow struct {
	Pubname, Schemaname, Tablename name
	Attnames                       []name
	Rowfilter                      *string
}

func publishable(t *catalog.Table) bool {
	return (t.Relkind() == catalog.Heap || t.Kind == catalog.Partitioned) && !t.BuiltIn() && !t.Temporary && !t.Unlogged
}

func publicationTableRows(s *snapshot) (rows []publicationTableRow) {
	for _, p := range every[*catalog.Publication](s) {
		members := catalog.Referrers[*catalog.Published](s.Catalog, p.OID)
		find := func(id oid) int {
			return slices.IndexFunc(members, func(m *catalog.Published) bool { return m.Member == id })
		}
		covers := func(t *catalog.Table) (covered bool) {
			for ; t != nil && !covered; t = s.table(t.Parent) {
				covered = p.AllTables || find(t.OID) >= 0 || find(t.Scope) >= 0
			}
			return covered
		}
		for _, t := range every[*catalog.Table](s) {
			// A partitioned table is published as its leaves, or else as its topmost member.
			if !publishable(t) || !covers(t) || p.ViaRoot && covers(s.table(t.Parent)) || !p.ViaRoot && t.Kind == catalog.Partitioned {
				continue
			}
			limits := &catalog.Published{}
			if i := find(t.OID); i >= 0 {
				limits = members[i]
			}
			rows = append(rows, s.publicationTable(p, t, limits))
		}
	}
	return rows
}

func (s *snapshot) publicationTable(p *catalog.Publication, t *catalog.Table, limits *catalog.Published) publicationTableRow {
	row := publicationTableRow{Pubname: name(p.Name), Schemaname: name(s.SchemaName(t)), Tablename: name(t.Name)}
	for _, c := range t.Columns {
		if !c.Generated && (limits.Columns == nil || slices.Contains(limits.Columns, c.ID)) {
			row.Attnames = append(row.Attnames, name(c.Name))
		}
	}
	if limits.Where != nil { // which has only what is built in, and so can always be printed
		text, _ := deparse.Style{Names: catalog.Resolver{Catalog: s.Catalog}, Format: &types.Format{}}.Expressions(t, limits.Where)
		row.Rowfilter = &text
	}
	return row
}
