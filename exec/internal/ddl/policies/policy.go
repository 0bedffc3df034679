// Package policies defines the policies of row-level security. Those of a partitioned table are not its partitions'.
package policies

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

var commands = map[string]catalog.PolicyCommand{
	"all": catalog.ForAll, "select": catalog.ForSelect, "insert": catalog.ForInsert, "update": catalog.ForUpdate, "delete": catalog.ForDelete,
}

func lockTable(c *command.Command, name catalog.QualifiedName, mode txn.Mode) (*catalog.Table, error) {
	object, err := c.LockAlone(name, mode)
	if err != nil {
		return nil, err
	} else if command.KindOf(object) != command.KindTable {
		return nil, command.ErrWrongType(`"%s" is not a table`, name.Name)
	}
	return object.(*catalog.Table), nil
}

func lockPolicy(c *command.Command, table catalog.QualifiedName, name string, mode txn.Mode) (*catalog.Policy, error) {
	t, err := lockTable(c, table, mode)
	if err != nil {
		return nil, err
	}
	return command.LockNamed[*catalog.Policy](c, t.OID, name, mode,
		pgerr.New(pgerr.UndefinedObject, `policy "%s" for table "%s" does not exist`, name, t.Name))
}

// Lock finds a policy, whose name follows its table's.
func Lock(c *command.Command, node *pg.Node, mode txn.Mode) (catalog.Object, error) {
	parts := syntax.Strings(node.GetList().Items)
	table, err := syntax.DottedName(parts[:len(parts)-1])
	if err != nil {
		return nil, err
	}
	return lockPolicy(c, table, parts[len(parts)-1], mode)
}

func checkName(c *command.Command, table types.OID, name string) error {
	if catalog.Find[*catalog.Policy](c.Catalog(), table, name) != nil {
		return pgerr.New(pgerr.DuplicateObject, `policy "%s" for table "%s" already exists`, name, c.Table(table).Name)
	}
	return nil
}

// Create runs CREATE POLICY.
func Create(c *command.Command, statement parser.Statement) error {
	stmt := statement.Node.GetCreatePolicyStmt()
	policy := &catalog.Policy{Command: commands[stmt.CmdName], Restrictive: !stmt.Permissive}
	if err := checkClauses(policy, stmt.Qual, stmt.WithCheck, "WITH CHECK cannot be applied to SELECT or DELETE"); err != nil {
		return err
	}
	table, err := lockTable(c, syntax.TableName(stmt.Table), txn.AccessExclusive)
	if err != nil {
		return err
	}
	policy.Header = c.NewHeader(table, stmt.PolicyName)
	if err := checkName(c, table.OID, policy.Name); err != nil {
		return err
	}
	return put(c, policy, statement, stmt.Roles)
}

// Alter runs ALTER POLICY.
func Alter(c *command.Command, statement parser.Statement) error {
	stmt := statement.Node.GetAlterPolicyStmt()
	policy, err := lockPolicy(c, syntax.TableName(stmt.Table), stmt.PolicyName, txn.AccessExclusive)
	if err == nil {
		err = checkClauses(policy, stmt.Qual, stmt.WithCheck, "only USING expression allowed for SELECT, DELETE")
	}
	if err != nil {
		return err
	}
	return put(c, new(*policy), statement, stmt.Roles)
}

func checkClauses(policy *catalog.Policy, using, check *pg.Node, needlessCheck string) error {
	switch {
	case check != nil && (policy.Command == catalog.ForSelect || policy.Command == catalog.ForDelete):
		return command.ErrSyntax("%s", needlessCheck)
	case using != nil && policy.Command == catalog.ForInsert:
		return command.ErrSyntax("only WITH CHECK expression allowed for INSERT")
	}
	return nil
}

// put stores a policy with the roles and the conditions that a statement gives. It keeps those that the statement leaves out.
func put(c *command.Command, policy *catalog.Policy, statement parser.Statement, specs []*pg.Node) (err error) {
	if len(specs) > 0 {
		if policy.Roles, err = readRoles(c, specs); err != nil {
			return err
		}
	}
	for i, condition := range []**catalog.ViewQuery{&policy.Using, &policy.Check} {
		given, err := c.BindPinned(func() (*catalog.ViewQuery, error) {
			return c.Binder().DefinePolicy(statement, c.Table(policy.Scope), i == 1)
		})
		if err != nil {
			return err
		}
		*condition = cmp.Or(given, *condition)
	}
	for _, q := range policy.Conditions() {
		if err := command.Each(q.Types, func(named catalog.ViewType) error { return c.PinTypes(named.Type) }); err != nil {
			return err
		}
	}
	if !policy.Temporary && c.AnyTemporary(policy.References()) {
		return pgerr.Unsupported("a temporary object in a policy of a permanent table")
	}
	c.Put(policy)
	return nil
}

func readRoles(c *command.Command, specs []*pg.Node) (oids []types.OID, err error) {
	for _, spec := range specs {
		oid, err := roles.Grantee(c, spec.GetRoleSpec())
		if err != nil {
			return nil, err
		}
		oids = append(oids, oid)
	}
	if len(oids) > 1 && slices.Contains(oids, catalog.Public) {
		c.Notice(pgerr.New(pgerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC").
			WithHint("All roles are members of the PUBLIC role.").WithSeverity(pgerr.SeverityWarning))
		return []types.OID{catalog.Public}, nil
	}
	return oids, nil
}

// Rename runs ALTER POLICY RENAME.
func Rename(c *command.Command, stmt *pg.RenameStmt) error {
	policy, err := lockPolicy(c, syntax.TableName(stmt.Relation), stmt.Subname, txn.AccessExclusive)
	if err == nil {
		err = checkName(c, policy.Scope, stmt.Newname)
	}
	if err == nil {
		command.Edit(c, policy, func(p *catalog.Policy) { p.Name = stmt.Newname })
	}
	return err
}

// Forget takes a role out of the current database's policies, and drops those that were for it alone.
func Forget(c *command.Command, role types.OID) error {
	return command.Each(c.AllObjects(), func(o catalog.Object) error {
		if !roles.IsTarget(o, role) || roles.DatabaseOf(c, o).OID != c.Names().Database {
			return nil
		}
		if err := c.Lock(o.Head().Scope, txn.AccessExclusive); err != nil {
			return err
		}
		if policy := catalog.Get[*catalog.Policy](c.Catalog(), o.Head().OID); policy != nil {
			rest := slices.DeleteFunc(slices.Clone(policy.Roles), func(oid types.OID) bool { return oid == role })
			if command.Edit(c, policy, func(p *catalog.Policy) { p.Roles = rest }); len(rest) == 0 {
				c.Delete(policy.OID)
			}
		}
		return nil
	})
}
