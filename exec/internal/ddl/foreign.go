package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// changeOptions applies an OPTIONS clause to a list, and has the server's wrapper check the result.
func (c *command) changeOptions(server *catalog.Server, place fdw.Place, old catalog.Options, changes []*pg.Node) (catalog.Options, error) {
	options := slices.Clone(old)
	for _, node := range changes {
		change := node.GetDefElem()
		option := catalog.Option{Name: change.Defname, Value: syntax.OptionText(change)}
		i := slices.IndexFunc(options, func(o catalog.Option) bool { return o.Name == option.Name })
		switch adds := change.Defaction != pg.DefElemAction_DEFELEM_SET && change.Defaction != pg.DefElemAction_DEFELEM_DROP; {
		case adds && i >= 0:
			return nil, pgerr.New(pgerr.DuplicateObject, `option "%s" provided more than once`, option.Name)
		case adds:
			options = append(options, option)
		case i < 0:
			return nil, pgerr.New(pgerr.UndefinedObject, `option "%s" not found`, option.Name)
		case change.Defaction == pg.DefElemAction_DEFELEM_SET:
			options[i] = option
		default:
			options = slices.Delete(options, i, i+1)
		}
	}
	wrapper := c.Wrapper(server.Wrapper)
	if wrapper == nil {
		return nil, errNoWrapper(server.Wrapper)
	}
	return options, cmp.Or(wrapper.CheckOptions(place, options), c.checkGuardedOptions(old, options))
}

func errNoWrapper(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `foreign-data wrapper "%s" does not exist`, name)
}

// forget has a wrapper drop what it keeps for a server or a user mapping, once the change to that is final.
func (c *command) forget(object catalog.Object) {
	server, ok := object.(*catalog.Server)
	if !ok {
		server = c.server(object.Head().Scope)
	}
	if wrapper := c.Wrapper(server.Wrapper); wrapper != nil {
		c.Txn().OnCommit(func() { wrapper.Forget(object.Head().OID) })
	}
}

func (c *command) server(oid types.OID) *catalog.Server {
	return catalog.Get[*catalog.Server](c.catalog(), oid)
}

func (c *command) lockServer(name string, mode txn.Mode) (*catalog.Server, error) {
	return lockNamed[*catalog.Server](c, c.Names().Database, name, mode,
		pgerr.New(pgerr.UndefinedObject, `server "%s" does not exist`, name))
}

func (c *command) claimServer(name string, ifNotExists bool) (bool, error) {
	return c.claimOr(c.Names().Database, catalog.ClassServer, name,
		ifNotExists, pgerr.New(pgerr.DuplicateObject, `server "%s" already exists`, name))
}

func (c *command) createServer(stmt *pg.CreateForeignServerStmt) error {
	if free, err := c.claimServer(stmt.Servername, stmt.IfNotExists); !free {
		return err
	}
	extension, err := lockNamed[*catalog.Extension](c.needing(catalog.Usage),
		c.Names().Database, stmt.Fdwname, txn.AccessShare, errNoWrapper(stmt.Fdwname))
	if err != nil {
		return err
	}
	if !extension.IsWrapper() {
		return errNoWrapper(stmt.Fdwname)
	}
	server := &catalog.Server{
		Header: c.newHeader(c.database(), stmt.Servername), Wrapper: stmt.Fdwname, Extension: extension.OID,
		Type: stmt.Servertype, Version: stmt.Version,
	}
	if server.Options, err = c.changeOptions(server, fdw.OnServer, nil, stmt.Options); err != nil {
		return err
	}
	c.Put(server)
	return nil
}

func (c *command) alterServer(stmt *pg.AlterForeignServerStmt) error {
	server, err := c.lockServer(stmt.Servername, txn.Exclusive)
	if err != nil {
		return err
	}
	options, err := c.changeOptions(server, fdw.OnServer, server.Options, stmt.Options)
	if err != nil {
		return err
	}
	c.forget(edit(c, server, func(s *catalog.Server) {
		s.Options = options
		if stmt.HasVersion {
			s.Version = stmt.Version
		}
	}))
	return nil
}

// mappingKey resolves the user and the server of a user mapping, and pins the server.
func (c *command) mappingKey(role *pg.RoleSpec, serverName string) (user string, server *catalog.Server, err error) {
	grantee, err := c.grantee(role)
	if err != nil {
		return "", nil, err
	}
	user = catalog.PublicUser
	if grantee != catalog.Public {
		user = c.catalog().RoleName(grantee)
	}
	server, err = c.permitting(func(server catalog.Object) error {
		if names := c.Names(); grantee == names.Role && !names.Owns(server) {
			return names.Check(server, catalog.Usage)
		}
		return c.Names().CheckOwner(server)
	}).lockServer(serverName, txn.AccessShare)
	return user, server, err
}

func (c *command) lockUserMapping(role *pg.RoleSpec, serverName string) (*catalog.UserMapping, error) {
	user, server, err := c.mappingKey(role, serverName)
	if err != nil {
		return nil, err
	}
	return lockNamed[*catalog.UserMapping](c.permitting(anyone), server.OID, user, txn.AccessExclusive,
		pgerr.New(pgerr.UndefinedObject, `user mapping for "%s" does not exist for server "%s"`, user, serverName))
}

func (c *command) createUserMapping(stmt *pg.CreateUserMappingStmt) error {
	user, server, err := c.mappingKey(stmt.User, stmt.Servername)
	if err != nil {
		return err
	}
	taken := pgerr.New(pgerr.DuplicateObject, `user mapping for "%s" already exists for server "%s"`, user, server.Name)
	if free, err := c.claimOr(server.OID, catalog.ClassUserMapping, user, stmt.IfNotExists, taken); !free {
		return err
	}
	options, err := c.changeOptions(server, fdw.OnUserMapping, nil, stmt.Options)
	if err == nil {
		c.Put(&catalog.UserMapping{Header: c.newHeader(server, user), Options: options})
	}
	return err
}

func (c *command) alterUserMapping(stmt *pg.AlterUserMappingStmt) error {
	mapping, err := c.lockUserMapping(stmt.User, stmt.Servername)
	if err != nil {
		return err
	}
	options, err := c.changeOptions(c.server(mapping.Scope), fdw.OnUserMapping, mapping.Options, stmt.Options)
	if err == nil {
		c.forget(edit(c, mapping, func(m *catalog.UserMapping) { m.Options = options }))
	}
	return err
}

func (c *command) dropUserMapping(stmt *pg.DropUserMappingStmt) error {
	mapping, err := c.lockUserMapping(stmt.User, stmt.Servername)
	if err != nil {
		return c.skipIf(stmt.MissingOk && isMissing(err), pgerr.From(err))
	}
	return DropCascade(c.Session, mapping.OID)
}

// makeForeign turns a table that is being defined into a foreign table.
func (c *command) makeForeign(table *catalog.Table, stmt *pg.CreateForeignTableStmt) error {
	server, err := c.needing(catalog.Usage).lockServer(stmt.Servername, txn.AccessShare)
	if err != nil {
		return err
	}
	table.Kind, table.Server = catalog.Foreign, server.OID
	table.Options, err = c.changeOptions(server, fdw.OnTable, nil, stmt.Options)
	return err
}
