// Package privileges grants and revokes privileges on objects, and changes their owners.
package privileges

import (
	"cmp"
	"math/bits"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/operators"
	"github.com/tributarydb/tributary/exec/internal/ddl/publications"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// grantKinds has the kinds of object that GRANT can name, and what its messages call them.
var grantKinds = map[pg.ObjectType]struct {
	kind catalog.ACLKind
	word string
}{
	pg.ObjectType_OBJECT_TABLE:          {catalog.OnTable, "relation"},
	pg.ObjectType_OBJECT_SEQUENCE:       {catalog.OnSequence, "sequence"},
	pg.ObjectType_OBJECT_DATABASE:       {catalog.OnDatabase, "database"},
	pg.ObjectType_OBJECT_SCHEMA:         {catalog.OnSchema, "schema"},
	pg.ObjectType_OBJECT_FOREIGN_SERVER: {catalog.OnServer, "foreign server"},
	pg.ObjectType_OBJECT_FDW:            {catalog.OnWrapper, "foreign-data wrapper"},
	pg.ObjectType_OBJECT_TYPE:           {catalog.OnType, "type"},
	pg.ObjectType_OBJECT_DOMAIN:         {catalog.OnType, "domain"},
	pg.ObjectType_OBJECT_FUNCTION:       {catalog.OnRoutine, "function"},
	pg.ObjectType_OBJECT_PROCEDURE:      {catalog.OnRoutine, "procedure"},
	pg.ObjectType_OBJECT_ROUTINE:        {catalog.OnRoutine, "routine"},
	pg.ObjectType_OBJECT_LARGEOBJECT:    {catalog.OnLargeObject, "large object"},
}

// granting is a GRANT or a REVOKE that has been read.
type granting struct {
	*pg.GrantStmt
	kind     catalog.ACLKind
	grantees []types.OID
	// whole has the privileges on each object itself, and onColumns those that list columns.
	whole     catalog.Privileges
	onColumns []*pg.AccessPriv
}

func errGrant(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidGrantOperation, format, args...)
}

func readGrant(c *command.Command, stmt *pg.GrantStmt) (*granting, error) {
	said, known := grantKinds[stmt.Objtype]
	if !known {
		return nil, pgerr.Unsupported("a privilege on a %s", syntax.Keyword(stmt.Objtype))
	}
	g := &granting{GrantStmt: stmt, kind: said.kind}
	for _, node := range stmt.Grantees {
		grantee, err := roles.Grantee(c, node.GetRoleSpec())
		if err != nil {
			return nil, err
		} else if grantee == catalog.Public && stmt.IsGrant && stmt.GrantOption {
			return nil, errGrant("grant options can only be granted to roles")
		}
		g.grantees = append(g.grantees, grantee)
	}
	if stmt.Grantor != nil {
		if grantor, err := roles.Grantee(c, stmt.Grantor); err != nil || grantor != c.Names().Role {
			return nil, cmp.Or[error](err, command.ErrFeature("grantor must be current user"))
		}
	}
	valid := g.kind.All()
	if g.kind == catalog.OnTable { // a sequence may be called a table
		valid |= catalog.Usage
	}
	if len(stmt.Privileges) == 0 {
		g.whole = valid
	}
	for _, node := range stmt.Privileges {
		asked := node.GetAccessPriv()
		switch privilege := catalog.PrivilegeNamed(asked.PrivName); {
		case privilege == 0 && asked.PrivName != "":
			return nil, command.ErrSyntax(`unrecognized privilege type "%s"`, asked.PrivName)
		case len(asked.Cols) > 0 && g.kind != catalog.OnTable:
			return nil, errGrant("column privileges are only valid for relations")
		case len(asked.Cols) > 0 && privilege&^catalog.ColumnPrivileges != 0:
			return nil, errGrant("invalid privilege type %s for column", privilege)
		case len(asked.Cols) > 0:
			g.onColumns = append(g.onColumns, asked)
		case privilege&valid == 0:
			return nil, errGrant("invalid privilege type %s for %s", privilege, said.word)
		default:
			g.whole |= privilege
		}
	}
	return g, nil
}

// lockGuarded finds an object that has an owner and privileges, and keeps out other changes to it.
func lockGuarded(c *command.Command, kind pg.ObjectType, node *pg.Node) (catalog.Object, error) {
	const mode = txn.ShareUpdateExclusive
	switch name := node.GetString_().GetSval(); {
	case node.GetRangeVar() != nil:
		return c.LockFound(mode, func() (catalog.Object, error) { return c.FindRelation(syntax.TableName(node.GetRangeVar())) })
	case routines.IsKind(kind):
		return routines.Lock(c, kind, node.GetObjectWithArgs(), mode)
	case kind == pg.ObjectType_OBJECT_STATISTIC_EXT:
		return statistics.Lock(c, node.GetList().Items, mode)
	case kind == pg.ObjectType_OBJECT_OPERATOR:
		return operators.Lock(c, node.GetObjectWithArgs(), mode)
	case kind == pg.ObjectType_OBJECT_OPCLASS:
		return operators.LockClass(c, node.GetList().Items, mode)
	case kind == pg.ObjectType_OBJECT_DATABASE:
		return command.LockNamed[*catalog.Database](c, 0, name, mode, command.ErrNoDatabase(name))
	case kind == pg.ObjectType_OBJECT_SCHEMA:
		return c.LockSchema(name, mode)
	case kind == pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return foreign.LockServer(c, name, mode)
	case kind == pg.ObjectType_OBJECT_EVENT_TRIGGER:
		return eventtriggers.Lock(c, name, mode)
	case kind == pg.ObjectType_OBJECT_PUBLICATION:
		return publications.Lock(c, name, mode)
	case kind == pg.ObjectType_OBJECT_COLLATION:
		return collations.Lock(c, node, mode)
	case kind == pg.ObjectType_OBJECT_FDW:
		return command.LockNamed[*catalog.Extension](c, c.Names().Database, name, mode, foreign.ErrNoWrapper(name))
	case search.IsKind(kind):
		return search.Lock(c, kind, node.GetList().Items, mode)
	case kind == pg.ObjectType_OBJECT_DOMAIN:
		return c.LockTypeOfKind(node.GetList().Items, catalog.Domain, mode)
	case kind == pg.ObjectType_OBJECT_TYPE:
		return c.LockType(&pg.TypeName{Names: node.GetList().Items, Location: -1}, mode)
	}
	return nil, pgerr.Unsupported("an owner or a privilege of a %s", syntax.Keyword(kind))
}

// mayGrantOn refuses those who have nothing at all to do with an object.
func mayGrantOn(c *command.Command, o catalog.Object) error {
	if held := c.Names().HeldOnAnyColumn(o); held.Privileges|held.Options == 0 {
		return catalog.ErrDenied(o)
	}
	return nil
}

// Grant runs GRANT and REVOKE of privileges.
func Grant(c *command.Command, stmt *pg.GrantStmt) error {
	g, err := readGrant(c, stmt)
	if err != nil {
		return err
	}
	return command.Each(stmt.Objects, func(node *pg.Node) error {
		if g.kind == catalog.OnLargeObject {
			return grantOnLargeObject(c, node, g)
		} else if stmt.Targtype != pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			object, err := lockGuarded(c.Permitting(func(o catalog.Object) error { return mayGrantOn(c, o) }), stmt.Objtype, node)
			if err != nil {
				return err
			}
			return grantOn(c, object, g)
		}
		schema, err := c.Needing(catalog.Usage).LockSchema(node.GetString_().Sval, txn.AccessShare)
		if err != nil {
			return err
		}
		return c.EachLocked(func(o catalog.Object) bool {
			kind, word := catalog.Guard(o)
			return o.Head().Scope == schema.OID && kind == g.kind &&
				(kind != catalog.OnRoutine || stmt.Objtype == pg.ObjectType_OBJECT_ROUTINE || word == grantKinds[stmt.Objtype].word)
		}, func(o catalog.Object) error { return cmp.Or(mayGrantOn(c, o), grantOn(c, o, g)) })
	})
}

func grantOn(c *command.Command, object catalog.Object, g *granting) (err error) {
	kind, _ := catalog.Guard(object)
	switch name := object.Head().Name; {
	case object.Head().BuiltIn():
		return pgerr.Unsupported("changing the privileges on a built-in object")
	case kind == 0:
		return command.ErrWrongType(`"%s" is an index`, name)
	case g.kind == catalog.OnSequence && kind != g.kind:
		return command.ErrWrongType(`"%s" is not a sequence`, name)
	case g.kind == catalog.OnTable && kind == catalog.OnType:
		return command.ErrWrongType(`"%s" is a composite type`, name)
	case g.kind == catalog.OnType && kind != g.kind:
		return pgerr.Unsupported("a privilege on a table's row type")
	case kind == catalog.OnTable && g.whole&catalog.Usage != 0 && len(g.Privileges) > 0:
		return errGrant("invalid privilege type USAGE for table")
	}
	changed := catalog.Copy(object)
	h, wanted := changed.Head(), g.whole&kind.All()
	if wanted != 0 {
		if h.ACL, err = changeGrants(c, object, nil, wanted, g); err != nil {
			return err
		}
	}
	if table, ok := changed.(*catalog.Table); ok && kind == catalog.OnTable {
		err = grantOnColumns(c, table, wanted, g)
	} else if len(g.onColumns) > 0 {
		err = pgerr.Unsupported("a privilege on a column of a sequence")
	}
	c.Put(changed)
	return err
}

// grantOnColumns changes a copy of a table. What is revoked on the whole is revoked on each column too.
func grantOnColumns(c *command.Command, table *catalog.Table, whole catalog.Privileges, g *granting) error {
	wanted := map[catalog.ColumnID]catalog.Privileges{}
	for _, asked := range g.onColumns {
		for _, name := range syntax.Strings(asked.Cols) {
			column := table.ColumnNamed(name)
			if column == nil {
				return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
			}
			wanted[column.ID] |= cmp.Or(catalog.PrivilegeNamed(asked.PrivName), catalog.ColumnPrivileges)
		}
	}
	lists := map[catalog.ColumnID]catalog.ACL{}
	for _, column := range table.Columns {
		acl := table.ColumnACLs[column.ID]
		if !g.IsGrant && acl != nil {
			wanted[column.ID] |= whole & catalog.ColumnPrivileges
		}
		if wanted[column.ID] != 0 {
			var err error
			if acl, err = changeGrants(c, table, &column, wanted[column.ID], g); err != nil {
				return err
			}
		}
		if len(acl) > 0 {
			lists[column.ID] = acl
		}
	}
	table.ColumnACLs = lists
	return nil
}

// changeGrants returns the new grants on an object, or on one of its columns.
func changeGrants(c *command.Command, object catalog.Object, column *catalog.Column, wanted catalog.Privileges, g *granting) (catalog.ACL, error) {
	names, subject := c.Names(), `"`+object.Head().Name+`"`
	owner, acl := names.OwnerOf(object), names.ACLOf(object)
	var above catalog.ACL
	if column != nil {
		above, acl, subject = acl, object.Head().ColumnACLs[column.ID], `column "`+column.Name+`" of relation `+subject
	}
	optionsOf := func(roles ...types.OID) catalog.Privileges {
		return acl.HeldBy(roles...).Options | above.HeldBy(roles...).Options
	}
	grantor, allowed := owner, wanted
	if !names.Owns(object) {
		grantor = slices.MaxFunc(names.Inherited(), func(a, b types.OID) int {
			return bits.OnesCount16(uint16(optionsOf(a)&wanted)) - bits.OnesCount16(uint16(optionsOf(b)&wanted))
		})
		allowed &= optionsOf(grantor)
	}
	code, outcome := pgerr.Code("01006"), "could be revoked"
	if g.IsGrant {
		code, outcome = "01007", "were granted"
	}
	if allowed == 0 {
		c.Warn(code, "no privileges %s for %s", outcome, subject)
	} else if allowed != wanted && len(g.Privileges) > 0 {
		c.Warn(code, "not all privileges %s for %s", outcome, subject)
	}
	acl = g.applyTo(acl, grantor, allowed)
	// A grant stands only while a chain of grant options leads to it from the owner.
	founded := catalog.ACL{}
	for grown := true; grown; {
		before := founded
		for _, grant := range acl {
			if from := names.As(grant.Grantor).Inherited(); !slices.Contains(from, owner) {
				options := founded.HeldBy(from...).Options | above.HeldBy(from...).Options
				grant.Privileges, grant.Options = grant.Privileges&options, grant.Options&options
			}
			founded = founded.With(grant)
		}
		grown = !slices.Equal(before, founded)
	}
	for _, grant := range acl {
		i := slices.IndexFunc(founded, func(f catalog.Grant) bool { return f.Grantee == grant.Grantee && f.Grantor == grant.Grantor })
		if i >= 0 {
			grant.Privileges, grant.Options = grant.Privileges&^founded[i].Privileges, 0
		}
		if grant.Privileges != 0 && !g.IsGrant {
			if g.Behavior != pg.DropBehavior_DROP_CASCADE {
				return nil, roles.ErrDependentPrivileges
			}
			acl = acl.Without(grant)
		}
	}
	return acl, nil
}

// applyTo gives some privileges to each grantee, or takes them away.
func (g *granting) applyTo(acl catalog.ACL, grantor types.OID, privileges catalog.Privileges) catalog.ACL {
	for _, grantee := range g.grantees {
		grant := catalog.Grant{Grantee: grantee, Grantor: grantor, Privileges: privileges}
		if g.GrantOption {
			grant.Options = privileges
		}
		if g.IsGrant {
			acl = acl.With(grant)
		} else {
			grant.Privileges &^= grant.Options
			acl = acl.Without(grant)
		}
	}
	return acl
}
