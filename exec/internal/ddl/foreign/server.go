// Package foreign defines foreign servers and user mappings, and checks OPTIONS clauses. Foreign tables are in package tables.
package foreign

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// ErrNoWrapper says that a foreign-data wrapper does not exist.
func ErrNoWrapper(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `foreign-data wrapper "%s" does not exist`, name)
}

// LockServer finds a foreign server of the current database and locks it.
func LockServer(c *command.Command, name string, mode txn.Mode) (*catalog.Server, error) {
	server, err := lockAnyServer(c, name, mode)
	if err == nil && server.Cluster != 0 {
		return nil, ErrShardServer(server)
	}
	return server, err
}

// ErrShardServer refuses to treat a shard server as a foreign one.
func ErrShardServer(server *catalog.Server) error {
	return command.ErrWrongType(`"%s" is a shard server`, server.Name).WithHint("It holds only distributed tables, and remove_shard_server drops it.")
}

// lockAnyServer also finds a shard server.
func lockAnyServer(c *command.Command, name string, mode txn.Mode) (*catalog.Server, error) {
	return command.LockNamed[*catalog.Server](c, c.Names().Database, name, mode,
		pgerr.New(pgerr.UndefinedObject, `server "%s" does not exist`, name))
}

// ClaimServer claims the name of a server.
func ClaimServer(c *command.Command, name string, ifNotExists bool) (bool, error) {
	return c.ClaimOr(c.Names().Database, catalog.ClassServer, name,
		ifNotExists, pgerr.New(pgerr.DuplicateObject, `server "%s" already exists`, name))
}

// CreateServer runs CREATE SERVER.
func CreateServer(c *command.Command, stmt *pg.CreateForeignServerStmt) error {
	if free, err := ClaimServer(c, stmt.Servername, stmt.IfNotExists); !free {
		return err
	}
	extension, err := command.LockNamed[*catalog.Extension](c.Needing(catalog.Usage),
		c.Names().Database, stmt.Fdwname, txn.AccessShare, ErrNoWrapper(stmt.Fdwname))
	if err != nil {
		return err
	}
	if !extension.IsWrapper() {
		return ErrNoWrapper(stmt.Fdwname)
	}
	server := &catalog.Server{
		Header: c.NewHeader(c.Database(), stmt.Servername), Wrapper: stmt.Fdwname, Extension: extension.OID,
		Type: stmt.Servertype, Version: stmt.Version,
	}
	if server.Options, err = ChangeOptions(c, server, fdw.OnServer, nil, stmt.Options); err != nil {
		return err
	}
	c.Put(server)
	return nil
}

// AlterServer runs ALTER SERVER.
func AlterServer(c *command.Command, stmt *pg.AlterForeignServerStmt) error {
	server, err := lockAnyServer(c, stmt.Servername, txn.Exclusive)
	if err != nil {
		return err
	}
	options, err := ChangeOptions(c, server, fdw.OnServer, server.Options, stmt.Options)
	if err != nil {
		return err
	}
	c.ForgetRemote(command.Edit(c, server, func(s *catalog.Server) {
		s.Options = options
		if stmt.HasVersion {
			s.Version = stmt.Version
		}
	}))
	return nil
}

// MakeForeign turns a table that is being defined into a foreign table.
func MakeForeign(c *command.Command, table *catalog.Table, stmt *pg.CreateForeignTableStmt) error {
	server, err := LockServer(c.Needing(catalog.Usage), stmt.Servername, txn.AccessShare)
	if err != nil {
		return err
	}
	table.Kind, table.Server = catalog.Foreign, server.OID
	table.Options, err = ChangeOptions(c, server, fdw.OnTable, nil, stmt.Options)
	return err
}

// RenameServer runs ALTER SERVER RENAME.
func RenameServer(c *command.Command, from, to string) error {
	server, err := lockAnyServer(c, from, txn.Exclusive)
	if err != nil {
		return err
	}
	free, err := ClaimServer(c, to, false)
	if free {
		c.ForgetRemote(command.Edit(c, server, func(s *catalog.Server) { s.Name = to }))
	}
	return err
}
