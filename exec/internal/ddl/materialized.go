package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func (c *command) readsTemporary(query *catalog.ViewQuery) bool {
	return slices.ContainsFunc(query.References(), func(oid types.OID) bool {
		object := c.catalog().Object(oid) // a regclass literal may be any number
		return object != nil && object.Head().Temporary
	})
}

// CreateMaterialized makes a materialized view, for the caller to fill. It returns nil if IF NOT EXISTS skips it.
func CreateMaterialized(s Session, statement parser.Statement) (*catalog.Table, error) {
	c, stmt := &command{Session: s}, statement.Node.GetCreateTableAsStmt()
	query, outputs, err := c.bindView(statement)
	switch {
	case err != nil:
		return nil, err
	case stmt.Into.Rel.Relpersistence == "u":
		return nil, errFeature("materialized views cannot be unlogged")
	case c.readsTemporary(query):
		return nil, errFeature("materialized views must not use temporary tables or views")
	}
	table, err := CreateTableFor(s, stmt.Into, stmt.IfNotExists, outputs)
	if table == nil {
		return nil, err
	}
	if err := each(query.Types, func(named catalog.ViewType) error { return c.pinTypes(named.Type) }); err != nil {
		return nil, err
	}
	return edit(c, table, func(t *catalog.Table) { t.View, t.Unpopulated = query, stmt.Into.SkipData }), nil
}

// StartRefresh locks a materialized view and records whether it will have rows. The caller replaces them.
func StartRefresh(s Session, stmt *pg.RefreshMatViewStmt) (*catalog.Table, error) {
	c, mode := &command{Session: s}, txn.AccessExclusive
	if stmt.Concurrent {
		mode = txn.Exclusive
	}
	object, err := c.permitting(c.Names().CheckOwner).lockToChange(syntax.TableName(stmt.Relation), mode)
	if err != nil {
		return nil, err
	}
	view, _ := object.(*catalog.Table)
	identifiesRows := func(index *catalog.Index) bool { return index.Unique && index.Predicate == nil }
	switch {
	case kindOf(object) != kindMaterialized:
		return nil, errFeature(`"%s" is not a materialized view`, object.Head().Name)
	case !stmt.Concurrent:
	case view.Unpopulated:
		return nil, errFeature("CONCURRENTLY cannot be used when the materialized view is not populated")
	case stmt.SkipData:
		return nil, errSyntax("CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !slices.ContainsFunc(c.catalog().Indexes(view.OID), identifiesRows):
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s.%s" concurrently`, c.catalog().SchemaName(view), view.Name).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	if err := c.RefuseIfInUse(view, "REFRESH MATERIALIZED VIEW"); err != nil {
		return nil, err
	}
	if view.Unpopulated != stmt.SkipData {
		view = edit(c, view, func(t *catalog.Table) { t.Unpopulated = stmt.SkipData })
	}
	return view, nil
}
