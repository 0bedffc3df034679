package views

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// CreateMaterialized makes a materialized view, for the caller to fill. It returns nil if IF NOT EXISTS skips it.
func CreateMaterialized(s command.Session, statement parser.Statement) (*catalog.Table, error) {
	c, stmt := command.New(s), statement.Node.GetCreateTableAsStmt()
	query, outputs, err := bindView(c, statement)
	switch {
	case err != nil:
		return nil, err
	case stmt.Into.Rel.Relpersistence == "u":
		return nil, command.ErrFeature("materialized views cannot be unlogged")
	case c.AnyTemporary(query.References()):
		return nil, command.ErrFeature("materialized views must not use temporary tables or views")
	}
	table, err := tables.CreateFor(s, stmt.Into, stmt.IfNotExists, outputs)
	if table == nil {
		return nil, err
	}
	if err := command.Each(query.Types, func(named catalog.ViewType) error { return c.PinTypes(named.Type) }); err != nil {
		return nil, err
	}
	return command.Edit(c, table, func(t *catalog.Table) { t.View, t.Unpopulated = query, stmt.Into.SkipData }), nil
}

// StartRefresh locks a materialized view and records whether it will have rows. The caller replaces them.
func StartRefresh(s command.Session, stmt *pg.RefreshMatViewStmt) (*catalog.Table, error) {
	c, mode := command.New(s), txn.AccessExclusive
	if stmt.Concurrent {
		mode = txn.Exclusive
	}
	object, err := c.Permitting(c.Names().CheckOwner).LockToChange(syntax.TableName(stmt.Relation), mode)
	if err != nil {
		return nil, err
	}
	view, _ := object.(*catalog.Table)
	switch {
	case command.KindOf(object) != command.KindMaterialized:
		return nil, command.ErrFeature(`"%s" is not a materialized view`, object.Head().Name)
	case !stmt.Concurrent:
	case view.Unpopulated:
		return nil, command.ErrFeature("CONCURRENTLY cannot be used when the materialized view is not populated")
	case stmt.SkipData:
		return nil, command.ErrSyntax("CONCURRENTLY and WITH NO DATA options cannot be used together")
	case rowKey(c, view) == nil:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s.%s" concurrently`, c.Catalog().SchemaName(view), view.Name).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	if err := c.RefuseIfInUse(view, "REFRESH MATERIALIZED VIEW"); err != nil {
		return nil, err
	}
	if view.Unpopulated != stmt.SkipData {
		view = command.Edit(c, view, func(t *catalog.Table) { t.Unpopulated = stmt.SkipData })
	}
	return view, nil
}
