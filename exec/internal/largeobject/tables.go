// Package largeobject keeps large objects in two ordinary tables of pg_catalog, which all databases share.
//   - They are read and written by SQL, so they are as transactional as any row, and no catalog version changes with them.
//   - Only superusers may read those tables. Each operation here checks the object's own privileges.
//   - A writer first locks the object's row, since it may have to read a page in order to change a part of it.
//   - A page that is missing, or short, reads as zeros up to the end of the last page.
package largeobject

import (
	"fmt"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// pageBytes is PostgreSQL's, since pg_largeobject shows the pages.
const pageBytes = 2048

// maxBytes follows from the type of a page's number.
const maxBytes = (1<<31 - 1) * pageBytes

// The OIDs of the tables, each followed by its index's. They are the storage IDs too, and so never change.
const (
	objectsOID types.OID = 15040
	pagesOID   types.OID = 15042
)

const (
	objects = "pg_catalog.tributary_large_objects"
	pages   = "pg_catalog.tributary_large_object_pages"
)

// Tables returns the tables and their indexes, for the catalog.
func Tables() []catalog.Object {
	database, loid := catalog.Column{Name: "dbid", Type: types.OIDType}, catalog.Column{Name: "loid", Type: types.OIDType}
	// acl is a catalog.ACL as JSON. roles has the owner and all whom that mentions.
	return append(table(objectsOID, "tributary_large_objects", 2, database, loid, catalog.Column{Name: "owner", Type: types.OIDType},
		catalog.Column{Name: "acl", Type: types.Bytea}, catalog.Column{Name: "roles", Type: builtin.ArrayType(types.OIDType)}),
		table(pagesOID, "tributary_large_object_pages", 3, database, loid,
			catalog.Column{Name: "pageno", Type: types.Int4}, catalog.Column{Name: "data", Type: types.Bytea})...)
}

// table has a unique index on its first few columns.
func table(oid types.OID, name string, keys int, columns ...catalog.Column) []catalog.Object {
	t := &catalog.Table{
		Header: catalog.Header{OID: oid, Scope: catalog.SystemSchema, Name: name, ACL: catalog.OnTable.Initial(catalog.FirstRole)},
		Kind:   catalog.Heap, Storage: uint64(oid), Columns: columns,
	}
	index := &catalog.Index{
		Header: catalog.Header{OID: oid + 1, Scope: catalog.SystemSchema, Name: name + "_key"},
		Table:  oid, Storage: uint64(oid + 1), Unique: true,
	}
	for i := range columns {
		t.LastColumn++
		if columns[i].ID = t.LastColumn; i < keys {
			column := catalog.Expression{SQL: fmt.Sprint("$", t.LastColumn), Columns: []catalog.ColumnID{t.LastColumn}}
			index.Keys = append(index.Keys, catalog.IndexKey{Expression: column})
		}
	}
	return []catalog.Object{t, index}
}
