// Package all puts together the objects that every server has: the relations and functions of each family under syscat,
// the views in views/, and the catalogs of empty.txt.
package all

import (
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/native"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	_ "github.com/tributarydb/tributary/exec/internal/syscat/monitor"
	"github.com/tributarydb/tributary/exec/internal/syscat/oids"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/types"
)

var (
	// emptyCatalogs declares the catalogs of the kinds of object that cannot exist here.
	//go:embed empty.txt
	emptyCatalogs string
	//go:embed views
	viewFiles embed.FS
)

// The OIDs of the catalogs' row types come after those of the views.
const firstRowTypeOID = 14000

// Catalog returns the objects that every server has, and that are not stored.
func Catalog() (*catalog.Catalog, error) { return builtIn() }

var builtIn = sync.OnceValues(func() (*catalog.Catalog, error) {
	c := catalog.New().
		Put(&catalog.Schema{Header: catalog.Header{OID: catalog.SystemSchema, Name: "pg_catalog"}}).
		Put(&catalog.Schema{Header: catalog.Header{OID: catalog.InformationSchema, Name: "information_schema"}})
	rowTypes := oids.NewNumbering(oids.RowTypes, firstRowTypeOID)
	put := func(table *catalog.Table) {
		key := viewKey(c, table.Header)
		table.RowType, table.RowArray = rowTypes.Take(key), rowTypes.Take(key+"[]")
		c = c.Put(table)
	}
	for _, table := range syscat.Tables() {
		put(table)
	}
	for _, role := range catalog.BuiltInRoles(catalogs.Superuser) {
		c = c.Put(role)
	}
	for _, object := range append(dictionary.BuiltIn(), native.Routines()...) {
		c = c.Put(object)
	}
	numbers := oids.NewNumbering(oids.Views, catalog.InformationSchema)
	for _, schema := range []types.OID{catalog.SystemSchema, catalog.InformationSchema} {
		statements, err := viewStatements(c.Object(schema).Head().Name)
		if err != nil {
			return nil, err
		}
		for _, statement := range statements {
			header := catalog.Header{Scope: schema, Name: statement.Node.GetViewStmt().View.Relname}
			header.OID = numbers.Take(viewKey(c, header))
			view, err := defineView(c, header, statement)
			if err != nil {
				return nil, fmt.Errorf("cannot define the view %s: %w", header.Name, err)
			}
			put(view)
		}
	}
	for _, object := range largeobject.Tables() {
		c = c.Put(object)
	}
	views, err := largeObjectViews(c)
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		put(view)
	}
	// Tools expect a row type of every relation, even those that store large objects.
	for _, table := range catalog.Referrers[*catalog.Table](c, catalog.SystemSchema) {
		if table.RowType == 0 {
			put(table.Clone())
		}
	}
	for _, secret := range []string{"pg_authid", "pg_shadow", "pg_user_mapping"} {
		closed := catalog.Find[*catalog.Table](c, catalog.SystemSchema, secret).Clone()
		closed.ACL = catalog.OnTable.Initial(catalogs.SuperuserOID)
		c = c.Put(closed)
	}
	return c, nil
})

// viewStatements reads the files of a schema's views, in the order of their names.
func viewStatements(schema string) ([]parser.Statement, error) {
	paths, _ := fs.Glob(viewFiles, "views/"+schema+"*.sql")
	var script []byte
	for _, path := range paths {
		text, err := viewFiles.ReadFile(path)
		if err != nil {
			return nil, err
		}
		script = append(script, text...)
	}
	return parser.Parse(string(script))
}

func viewKey(c *catalog.Catalog, view catalog.Header) string {
	return c.Object(view.Scope).Head().Name + "." + view.Name
}

func defineView(c *catalog.Catalog, header catalog.Header, statement parser.Statement) (*catalog.Table, error) {
	b := &binder.Binder{Resolver: catalog.Resolver{Catalog: c}, Relations: binder.NewRelations(c), Format: &types.Format{}}
	query, outputs, err := b.DefineView(statement)
	view := &catalog.Table{Header: header, Kind: catalog.View, View: query}
	for _, output := range outputs {
		syscat.AddColumn(view, output.Name, output.Type)
	}
	return view, err
}

func init() {
	for line := range strings.Lines(emptyCatalogs) {
		head, columns, _ := strings.Cut(line, ":")
		number, name, _ := strings.Cut(head, " ")
		id, _ := strconv.Atoi(number)
		table := syscat.DefineEmpty(types.OID(id), name)
		for column := range strings.SplitSeq(columns, ",") {
			words := strings.Fields(column)
			syscat.AddColumn(table, words[0], syscat.TypeNamed(words[1]))
		}
	}
}
