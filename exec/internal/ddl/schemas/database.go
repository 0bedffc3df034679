package schemas

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/cluster"
	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// CreateFirstDatabase adds a database, with its schema public.
func CreateFirstDatabase(s command.Session, name string) error {
	return addDatabase(command.New(s), name, s.Names().Role, catalog.UnicodeLocale)
}

func addDatabase(c *command.Command, name string, owner types.OID, spec catalog.LocaleSpec) error {
	if err := claimDatabase(c, name); err != nil {
		return err
	}
	database := &catalog.Database{Header: c.NewHeader(nil, name), LocaleSpec: spec}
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
	"encoding": {"utf8", "utf-8", "unicode", "6"}, "locale_provider": {"libc", "icu"}, "tablespace": {"pg_default"}, "strategy": {"wal_log", "file_copy"},
	"connection_limit": {"-1"}, "allow_connections": {"true", "on"}, "is_template": {"false", "off"},
	"icu_rules": nil, "collation_version": nil, "oid": nil, "location": nil,
}

func checkDatabaseOption(c *command.Command, node *pg.Node) error {
	option := node.GetDefElem()
	name, value := option.Defname, syntax.OptionText(option)
	accepted, known := databaseOptions[name]
	switch {
	case slices.Contains([]string{"locale", "lc_collate", "lc_ctype", "icu_locale"}, name):
		return nil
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
	chosen, err := localeOf(options, templateLocale(c.Catalog()))
	if err != nil {
		return err
	}
	return addDatabase(c, stmt.Dbname, owner.OID, chosen)
}

// templateLocale is that of template0 and template1, which is the one that the data directory began with.
// A database that records no locale is from a release in which all were C.
func templateLocale(c *catalog.Catalog) string {
	for object := range c.All() {
		if database, ok := object.(*catalog.Database); ok && database.Collate == "" {
			return "C"
		}
	}
	return catalog.UnicodeLocale.Collate
}

func localeOf(options map[string]*pg.DefElem, template string) (spec catalog.LocaleSpec, err error) {
	text := func(name string) string {
		if options[name].GetArg() == nil {
			return ""
		}
		return syntax.OptionText(options[name])
	}
	usual := cmp.Or(text("locale"), template)
	spec, unknown := collations.Libc(cmp.Or(text("lc_collate"), usual), cmp.Or(text("lc_ctype"), usual))
	switch icu, tag := strings.EqualFold(text("locale_provider"), "icu"), cmp.Or(text("icu_locale"), text("locale")); {
	case unknown != "":
		return spec, command.ErrWrongType(`invalid LC_COLLATE or LC_CTYPE locale name: "%s"`, unknown)
	case !icu && text("icu_locale") != "":
		return spec, pgerr.New(pgerr.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU")
	case icu && tag == "":
		return spec, pgerr.New(pgerr.InvalidParameterValue, "LOCALE or ICU_LOCALE must be specified")
	case icu:
		tag, _, _ = strings.Cut(tag, ".")
		spec.Locale, err = locale.ICU(tag)
		spec.ICU = spec.Locale.Order
	}
	return spec, err
}

// DropDatabase runs DROP DATABASE.
func DropDatabase(c *command.Command, stmt *pg.DropdbStmt) error {
	if err := c.RefuseInBlock("DROP DATABASE"); err != nil {
		return err
	}
	if isTemplate(stmt.Dbname) {
		return command.ErrWrongType("cannot drop a template database")
	}
	database, err := lockDatabase(c, stmt.Dbname)
	switch {
	case err != nil:
		return c.SkipIf(stmt.MissingOk && pgerr.Is(err, pgerr.InvalidCatalogName), pgerr.From(err))
	case database.OID == c.Names().Database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	force := len(stmt.Options) > 0 // the grammar has no other option
	if err := refuseSubscribed(c, database); err != nil {
		return err
	} else if err := c.CloseDatabase(database, force); err != nil {
		return err
	} else if err := refuseSubscribed(c, database); err != nil { // its last sessions may have made one
		return err
	} else if err := c.LargeObjects().DropDatabase(database.OID); err != nil {
		return err
	}
	if k := c.Catalog().ClusterOf(database.OID); k != nil {
		for _, server := range c.Catalog().ShardServers(k.OID) {
			cluster.ClearAfterCommit(c, server)
		}
	}
	return drop.Cascade(c.Session, database.OID)
}

// lockDatabase keeps other DDL away. Each of its sessions holds AccessShare, which is for CloseDatabase to deal with.
func lockDatabase(c *command.Command, name string) (*catalog.Database, error) {
	return command.LockNamed[*catalog.Database](c, 0, name, txn.ShareUpdateExclusive, command.ErrNoDatabase(name))
}

func refuseSubscribed(c *command.Command, database *catalog.Database) error {
	if len(catalog.Referrers[*catalog.Subscription](c.Catalog(), database.OID)) == 0 {
		return nil
	}
	return pgerr.New(pgerr.ObjectInUse, `database "%s" is being used by logical replication subscription`, database.Name)
}

// RenameDatabase runs ALTER DATABASE RENAME.
func RenameDatabase(c *command.Command, from, to string) error {
	database, err := lockDatabase(c, from)
	if err := cmp.Or(err, roles.MayMakeDatabase(c, "rename"), claimDatabase(c, to)); err != nil {
		return err
	}
	if database.OID == c.Names().Database {
		return command.ErrFeature("current database cannot be renamed")
	}
	command.Edit(c, database, func(d *catalog.Database) { d.Name = to })
	return c.CloseDatabase(database, false)
}
