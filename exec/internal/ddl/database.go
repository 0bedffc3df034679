package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// CreateDatabase adds a database, with its schema public.
func CreateDatabase(s Session, name string) error {
	return (&command{Session: s}).addDatabase(name, s.Names().Role)
}

func (c *command) addDatabase(name string, owner types.OID) error {
	if err := c.claimDatabase(name); err != nil {
		return err
	}
	database := &catalog.Database{Header: c.newHeader(nil, name)}
	database.Owner = owner
	c.Put(database)
	public := &catalog.Schema{Header: c.newHeader(database, "public")}
	public.Comments = map[types.OID]string{0: "standard public schema"} // pg_dump writes any other
	public.Owner = catalog.DatabaseOwner
	public.ACL = catalog.OnSchema.Initial(public.Owner).
		With(catalog.Grant{Grantee: catalog.Public, Grantor: public.Owner, Privileges: catalog.Usage})
	c.Put(public)
	return nil
}

func isTemplate(name string) bool { return name == "template0" || name == "template1" }

func (c *command) claimDatabase(name string) error {
	taken := pgerr.New(pgerr.DuplicateDatabase, `database "%s" already exists`, name)
	if isTemplate(name) {
		return taken
	}
	_, err := c.claimOr(0, catalog.ClassDatabase, name, false, taken)
	return err
}

func errNoDatabase(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// databaseOptions has, in lower case, the values of each option that describe the one kind of database there is.
var databaseOptions = map[string][]string{
	"encoding": {"utf8", "utf-8", "unicode", "6"}, "locale": {"c", "posix"}, "lc_collate": {"c", "posix"}, "lc_ctype": {"c", "posix"},
	"locale_provider": {"libc"}, "tablespace": {"pg_default"}, "strategy": {"wal_log", "file_copy"},
	"connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"icu_locale": nil, "icu_rules": nil, "collation_version": nil, "oid": nil, "location": nil,
}

func (c *command) checkDatabaseOption(node *pg.Node) error {
	option := node.GetDefElem()
	name, value := option.Defname, syntax.OptionText(option)
	accepted, known := databaseOptions[name]
	switch {
	case !known && name != "owner" && name != "template":
		return errSyntax(`option "%s" not recognized`, name).At(option.Location)
	case option.Arg == nil, slices.Contains(accepted, strings.ToLower(value)),
		name == "owner", name == "template" && isTemplate(value):
		return nil
	case name == "template" && catalog.Find[*catalog.Database](c.catalog(), 0, value) == nil:
		return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, value)
	}
	return pgerr.Unsupported(`CREATE DATABASE with %s "%s"`, strings.ToUpper(name), value)
}

func (c *command) createDatabase(stmt *pg.CreatedbStmt) error {
	options, repeated := syntax.OptionsByName(stmt.Options)
	if err := cmp.Or(c.RefuseInBlock("CREATE DATABASE"), repeated, c.mayMakeDatabase("create"), each(stmt.Options, c.checkDatabaseOption)); err != nil {
		return err
	}
	spec := &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CURRENT_USER}
	if given := options["owner"]; given.GetArg() != nil {
		spec = namedRole(syntax.OptionText(given))
	}
	owner, err := c.newOwner(spec)
	if err != nil {
		return err
	}
	return c.addDatabase(stmt.Dbname, owner.OID)
}

func (c *command) dropDatabase(stmt *pg.DropdbStmt) error {
	if err := c.RefuseInBlock("DROP DATABASE"); err != nil {
		return err
	}
	if isTemplate(stmt.Dbname) {
		return errWrongType("cannot drop a template database")
	}
	database, err := lockNamed[*catalog.Database](c, 0, stmt.Dbname, txn.AccessExclusive, errNoDatabase(stmt.Dbname))
	switch {
	case err != nil:
		return c.skipIf(stmt.MissingOk && pgerr.Is(err, pgerr.InvalidCatalogName), pgerr.From(err))
	case database.OID == c.Names().Database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	force := len(stmt.Options) > 0 // the grammar has no other option
	if err := c.CloseDatabase(database, force); err != nil {
		return err
	}
	return DropCascade(c.Session, database.OID)
}
