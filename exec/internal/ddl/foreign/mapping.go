package foreign

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// mappingKey resolves the user and the server of a user mapping, and pins the server.
func mappingKey(c *command.Command, role *pg.RoleSpec, serverName string) (user string, server *catalog.Server, err error) {
	grantee, err := roles.Grantee(c, role)
	if err != nil {
		return "", nil, err
	}
	user = catalog.PublicUser
	if grantee != catalog.Public {
		user = c.Catalog().RoleName(grantee)
	}
	server, err = lockAnyServer(c.Permitting(func(server catalog.Object) error {
		if names := c.Names(); grantee == names.Role && !names.Owns(server) {
			return names.Check(server, catalog.Usage)
		}
		return c.Names().CheckOwner(server)
	}), serverName, txn.AccessShare)
	return user, server, err
}

func lockUserMapping(c *command.Command, role *pg.RoleSpec, serverName string) (*catalog.UserMapping, error) {
	user, server, err := mappingKey(c, role, serverName)
	if err != nil {
		return nil, err
	}
	return command.LockNamed[*catalog.UserMapping](c.Permitting(command.Anyone), server.OID, user, txn.AccessExclusive,
		pgerr.New(pgerr.UndefinedObject, `user mapping for "%s" does not exist for server "%s"`, user, serverName))
}

// CreateUserMapping runs CREATE USER MAPPING.
func CreateUserMapping(c *command.Command, stmt *pg.CreateUserMappingStmt) error {
	user, server, err := mappingKey(c, stmt.User, stmt.Servername)
	if err != nil {
		return err
	} else if server.Cluster != 0 {
		return ErrShardServer(server)
	}
	taken := pgerr.New(pgerr.DuplicateObject, `user mapping for "%s" already exists for server "%s"`, user, server.Name)
	if free, err := c.ClaimOr(server.OID, catalog.ClassUserMapping, user, stmt.IfNotExists, taken); !free {
		return err
	}
	options, err := ChangeOptions(c, server, fdw.OnUserMapping, nil, stmt.Options)
	if err == nil {
		c.Put(&catalog.UserMapping{Header: c.NewHeader(server, user), Options: options})
	}
	return err
}

// AlterUserMapping runs ALTER USER MAPPING. It also changes a shard server's login, which is the mapping for PUBLIC.
func AlterUserMapping(c *command.Command, stmt *pg.AlterUserMappingStmt) error {
	mapping, err := lockUserMapping(c, stmt.User, stmt.Servername)
	if err != nil {
		return err
	}
	options, err := ChangeOptions(c, c.Server(mapping.Scope), fdw.OnUserMapping, mapping.Options, stmt.Options)
	if err == nil {
		c.ForgetRemote(command.Edit(c, mapping, func(m *catalog.UserMapping) { m.Options = options }))
	}
	return err
}

// DropUserMapping runs DROP USER MAPPING.
func DropUserMapping(c *command.Command, stmt *pg.DropUserMappingStmt) error {
	mapping, err := lockUserMapping(c, stmt.User, stmt.Servername)
	if err != nil {
		return c.SkipIf(stmt.MissingOk && command.IsMissing(err), pgerr.From(err))
	} else if server := c.Server(mapping.Scope); server.Cluster != 0 {
		return ErrShardServer(server)
	}
	return drop.Cascade(c.Session, mapping.OID)
}
