// Package views defines views and materialized views.
package views

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// bindView binds a view's query, and pins the relations that it reads.
func bindView(c *command.Command, statement parser.Statement) (*catalog.ViewQuery, []plan.Output, error) {
	var outputs []plan.Output
	query, err := c.BindPinned(func() (query *catalog.ViewQuery, err error) {
		query, outputs, err = c.Binder().DefineView(statement)
		return query, err
	})
	return query, outputs, err
}

// Create runs CREATE VIEW.
func Create(c *command.Command, statement parser.Statement) error {
	stmt := statement.Node.GetViewStmt()
	switch {
	case stmt.View.Relpersistence == "u":
		return command.ErrSyntax("views cannot be unlogged because they do not have storage")
	case stmt.Query.GetSelectStmt().GetIntoClause() != nil:
		return command.ErrFeature("views must not contain SELECT INTO")
	}
	query, outputs, err := bindView(c, statement)
	if err != nil {
		return err
	}
	if len(stmt.Aliases) > len(outputs) {
		return command.ErrSyntax("CREATE VIEW specifies more column names than columns")
	}
	view := &catalog.Table{Kind: catalog.View, View: query}
	if err := columns.AppendOutputs(view, outputs, syntax.Strings(stmt.Aliases)); err != nil {
		return err
	}
	query.Check = checkOptions[stmt.WithCheckOption]
	if err := SetOptions(c, view, stmt.Options, false); err != nil {
		return err
	}
	name := proto.Clone(stmt.View).(*pg.RangeVar)
	if c.AnyTemporary(query.References()) && name.Relpersistence != "t" {
		c.Notice(pgerr.Notice(`view "%s" will be a temporary view`, name.Relname))
		name.Relpersistence = "t"
	}
	if err := placeView(c, view, name, stmt.Replace); err != nil {
		return err
	}
	for _, named := range query.Types {
		err = cmp.Or(err, c.PinTypes(named.Type))
	}
	notOwnMember := func(column catalog.Column) error { return columns.CheckNotOwnMember(view, column.Type) }
	if err := cmp.Or(err, c.PinColumnTypes(view), command.Each(view.Columns, notOwnMember)); err != nil {
		return err
	}
	c.Put(view)
	return nil
}

// placeView gives a view its identity: a new one, or with replace that of the view which has its name.
func placeView(c *command.Command, view *catalog.Table, name *pg.RangeVar, replace bool) error {
	schema, err := c.CreationSchema(name)
	if err != nil {
		return err
	}
	switch free, err := c.Claim(schema.OID, catalog.ClassTable, name.Relname); {
	case err != nil:
		return err
	case free:
		if err := c.ClaimType(schema.OID, name.Relname); err != nil {
			return err
		}
		view.Header, view.RowType, view.RowArray = c.NewHeader(schema, name.Relname), c.NewOID(), c.NewOID()
	case !replace:
		return command.ErrRelationExists(name.Relname)
	default:
		name.Schemaname = schema.Name
		old, err := c.LockTable(name, txn.AccessExclusive, `"%s" is not a view`, catalog.View)
		if err != nil {
			return err
		}
		if err := cmp.Or(c.RefuseIfInUse(old, "CREATE OR REPLACE VIEW"), checkReplacement(old, view)); err != nil {
			return err
		}
		view.Header, view.RowType, view.RowArray, view.Extension = old.Header, old.RowType, old.RowArray, old.Extension
		for i, column := range old.Columns {
			view.Columns[i].Default = column.Default
		}
	}
	return nil
}

var checkOptions = map[pg.ViewCheckOption]catalog.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: catalog.LocalCheck, pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CascadedCheck,
}

// SetOptions sets, or resets, options of a view that is not in the catalog in this form yet.
func SetOptions(c *command.Command, view *catalog.Table, nodes []*pg.Node, reset bool) error {
	query := *view.View
	view.View = &query
	hints := slices.DeleteFunc(slices.Clone(nodes), func(n *pg.Node) bool { return n.GetDefElem().Defname == "check_option" })
	if reset {
		view.Hints = hint.Without(view.Hints, hints)
	} else {
		view.Hints = hint.With(view.Hints, hints)
	}
	for _, node := range nodes {
		switch option := node.GetDefElem(); {
		case option.Defname == "check_option":
			query.Check = catalog.CheckOption(strings.ToUpper(syntax.OptionText(option)))
			if !reset && query.Check != catalog.LocalCheck && query.Check != catalog.CascadedCheck {
				return command.ErrParameter(`invalid value for enum option "check_option": %s`, cmp.Or(syntax.OptionText(option), "true"))
			}
		case !reset:
			if err := hint.View.Check([]*pg.Node{node}); err != nil {
				return err
			}
		}
	}
	if query.Check == "" {
		return nil
	}
	obstacle, err := c.Binder().WriteObstacle(view)
	if obstacle != "" {
		return command.ErrFeature("WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", obstacle)
	}
	return err
}

// checkReplacement makes sure that what reads a view will find the same columns in its new definition.
func checkReplacement(old, view *catalog.Table) error {
	if len(view.Columns) < len(old.Columns) {
		return command.ErrDefinition("cannot drop columns from view")
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			return command.ErrDefinition(`cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case now.Type.Same(was.Type) && !now.Type.Collation.OrdersLike(was.Type.Collation):
			return command.ErrDefinition(`cannot change collation of view column "%s"`, was.Name)
		case !now.Type.Same(was.Type):
			return command.ErrDefinition(`cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type)
		}
	}
	return nil
}
