package all

import (
	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("tributary_large_object_acl(bytea) _aclitem", func(c syscat.Call) (vector.Value, error) {
		acl, err := largeobject.DecodeACL(c.Args[0])
		return types.List(syscat.Convert(catalogs.ACLItems(c.Names().Catalog, acl), func(item column.ACLItem) vector.Value {
			return vector.StringValue(string(item))
		})).Value(), err
	})
}

// largeObjectViews returns PostgreSQL's two catalogs, as views of the tables that hold the objects.
func largeObjectViews(c *catalog.Catalog) (views []*catalog.Table, err error) {
	const here = " WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"
	for _, v := range []struct {
		header catalog.Header
		query  string
	}{
		{catalog.Header{OID: 2613, Name: "pg_largeobject", ACL: catalog.OnTable.Initial(catalogs.SuperuserOID)},
			"SELECT loid, pageno, data FROM tributary_large_object_pages"},
		{catalog.Header{OID: 2995, Name: "pg_largeobject_metadata"},
			"SELECT loid AS oid, owner AS lomowner, tributary_large_object_acl(acl) AS lomacl FROM tributary_large_objects"},
	} {
		v.header.Scope = catalog.SystemSchema
		statements, err := parser.Parse("CREATE VIEW " + v.header.Name + " AS " + v.query + here)
		if err != nil {
			return nil, err
		}
		view, err := defineView(c, v.header, statements[0])
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return views, nil
}
