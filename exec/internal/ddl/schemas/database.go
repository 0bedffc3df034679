package schemas

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// CreateFirstDatabase adds a database, with its schema public.
func CreateFirstDatabase(s command.Session, name string) error {
	return addDatabase(command.New(s), name, s.Names().Role)
}

func addDatabase(c *command.Command, name string, owner types.OID) error {
	if err := claimDatabase(c, name); err != nil {
		return err
	}
	database := &catalog.Database{Header: c.NewHeader(nil, name)}
	database.Owner = owner
	c.Put(database)
	public := &catalog.Schema{Header: c.NewHeader(database, "public")}
	public.Comments = map[types.OID]string{0: "standard public schema"} // pg_dump writes any other
	public.Owner = catalog.DatabaseOwner
	public.ACL = catalog.OnSchema.Initial(public.Owner).
		With(catalog.Grant{Grantee: catalog.Public, Grantor: public.Owner, Privileges: catalog.Usage})
	c.Put(public)
	return nil
}

func isTemplate(name string) bool { return name == "template0" || name == "template1" }

func claimDatabase(c *command.Command, name string) error {
	taken := pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, name)
	if isTemplate(name) {
		return taken
	}
	_, err := c.ClaimOr(0, catalog.ClassDatabase, name, false, taken)
	return err
}

// databaseOptions has, in lower case, the values of each option that describe the one kind of database there is.
var databaseOptions = map[string][]string{
	"encoding": {"utf8", "utf-8", "unicode", "6"}, "locale": {"c", "posix"}, "lc_collate": {"c", "posix"}, "lc_ctype": {"c", "posix"},
	"locale_provider": {"libc"}, "tablespace": {"pg_default"}, "strategy": {"wal_log", "file_copy"},
	"connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"icu_locale": nil, "icu_rules": nil, "collation_version": nil, "oid": nil, "location": nil,
}

func checkDatabaseOption(c *command.Command, node *pg.Node) error {
	option := node.GetDefElem()
	name, value := option.Defname, syntax.OptionText(option)
	accepted, known := databaseOptions[name]
	switch {
	case !known && name != "owner" && name != "template":
		return command.ErrSyntax(`option "%s" not recognized`, name).At(option.Location)
	case option.Arg == nil, slices.Contains(accepted, strings.ToLower(value)),
		name == "owner", name == "template" && isTemplate(value):
		return nil
	case name == "template" && catalog.Find[*catalog.Database](c.Catalog(), 0, value) == nil:
		return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, value)
	}
	return pgerr.Unsupported(`CREATE DATABASE with %s "%s"`, strings.ToUpper(name), value)
}

// CreateDatabase runs CREATE DATABASE.
func CreateDatabase(c *command.Command, stmt *pg.CreatedbStmt) error {
	options, repeated := syntax.OptionsByName(stmt.Options)
	invalid := command.Each(stmt.Options, func(node *pg.Node) error { return checkDatabaseOption(c, node) })
	if err := cmp.Or(c.RefuseInBlock("CREATE DATABASE"), repeated, roles.MayMakeDatabase(c, "create"), invalid); err != nil {
		return err
	}
	spec := &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CURRENT_USER}
	if given := options["owner"]; given.GetArg() != nil {
		spec = roles.Named(syntax.OptionText(given))
	}
	owner, err := roles.NewOwner(c, spec)
	if err != nil {
		return err
	}
	return addDatabase(c, stmt.Dbname, owner.OID)
}

// DropDatabase runs DROP DATABASE.
func DropDatabase(c *command.Command, stmt *pg.DropdbStmt) error {
	if err := c.RefuseInBlock("DROP DATABASE"); err != nil {
		return err
	}
	if isTemplate(stmt.Dbname) {
		return command.ErrWrongType("cannot drop a template database")
	}
	database, err := command.LockNamed[*catalog.Database](c, 0, stmt.Dbname, txn.AccessExclusive, command.ErrNoDatabase(stmt.Dbname))
	switch {
	case err != nil:
		return c.SkipIf(stmt.MissingOk && pgerr.Is(err, pgerr.InvalidCatalogName), pgerr.From(err))
	case database.OID == c.Names().Database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	force := len(stmt.Options) > 0 // the grammar has no other option
	if err := c.CloseDatabase(database, force); err != nil {
		return err
	}
	return drop.Cascade(c.Session, database.OID)
}

// RenameDatabase runs ALTER DATABASE RENAME.
func RenameDatabase(c *command.Command, from, to string) error {
	database, err := command.LockNamed[*catalog.Database](c, 0, from, txn.AccessExclusive, command.ErrNoDatabase(from))
	if err := cmp.Or(err, roles.MayMakeDatabase(c, "rename"), claimDatabase(c, to)); err != nil {
		return err
	}
	if database.OID == c.Names().Database {
		return command.ErrFeature("current database cannot be renamed")
	}
	command.Edit(c, database, func(d *catalog.Database) { d.Name = to })
	return c.CloseDatabase(database, false)
}
