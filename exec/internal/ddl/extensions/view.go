package extensions

import (
	"fmt"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/privileges"
	"github.com/tributarydb/tributary/exec/internal/ddl/views"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

// placeViews makes an extension's views in its schema, or moves them there.
func placeViews(c *command.Command, installed *catalog.Extension) error {
	e := extension.Named(installed.Name)
	if e == nil || e.Views == nil {
		return nil
	}
	members := catalog.Referrers[*catalog.Table](c.Catalog(), installed.OID)
	switch { // all databases share pg_catalog, so nothing can be stored in it
	case installed.Schema == catalog.SystemSchema && members != nil:
		return pgerr.Unsupported(`moving the extension "%s" to pg_catalog`, e.Name)
	case installed.Schema == catalog.SystemSchema:
		c.Notice(pgerr.Notice(`extension "%s" has its functions in pg_catalog, but no views`, e.Name).WithHint("Move it to another schema to have them."))
		return nil
	case members != nil:
		return command.Each(members, func(view *catalog.Table) error {
			if _, err := c.ClaimOr(installed.Schema, catalog.ClassTable, view.Name, false, command.ErrRelationExists(view.Name)); err != nil {
				return err
			}
			command.Edit(c, view, func(t *catalog.Table) { t.Scope = installed.Schema })
			return nil
		})
	}
	schema := quote.QuoteIdent(c.Catalog().Object(installed.Schema).Head().Name)
	return command.Each(e.Views, func(v extension.View) error {
		parsed, err := parser.Parse(fmt.Sprintf("CREATE VIEW %[1]s.%[2]s AS SELECT * FROM %[1]s.%[3]s; GRANT SELECT ON %[1]s.%[2]s TO PUBLIC", schema, v.Name, v.Call))
		if err != nil {
			return err
		} else if err := views.Create(c, parsed[0]); err != nil {
			return err
		}
		command.Edit(c, catalog.Find[*catalog.Table](c.Catalog(), installed.Schema, v.Name), func(t *catalog.Table) { t.Extension = installed.OID })
		return privileges.Grant(c, parsed[1].Node.GetGrantStmt())
	})
}
