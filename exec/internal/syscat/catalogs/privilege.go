package catalogs

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("pg_get_userbyid(oid) name", func(c syscat.Call) (vector.Value, error) {
		role, _ := roleName(c.Names().Catalog, c.OID(0))
		return vector.StringValue(role), nil
	})
	syscat.DefineFunction("acldefault(char, oid) _aclitem", defaultACL)
	syscat.DefineTableFunction("aclexplode(_aclitem) record", "grantor oid, grantee oid, privilege_type text, is_grantable bool", explodeACL)
	for kind, g := range map[string]guarded{
		"table": {reg: types.Regclass, all: catalog.OnTable.All()}, "sequence": {reg: types.Regclass, all: catalog.OnSequence.All()},
		"any_column": {reg: types.Regclass, all: catalog.ColumnPrivileges, anyColumn: true},
		"column":     {reg: types.Regclass, all: catalog.ColumnPrivileges, hasColumn: true},
		"function":   {reg: types.Regprocedure, all: catalog.Execute}, "type": {reg: types.Regtype, all: catalog.Usage},
		"schema":               {class: catalog.ClassSchema, word: "schema", all: catalog.OnSchema.All()},
		"database":             {class: catalog.ClassDatabase, word: "database", all: catalog.OnDatabase.All()},
		"server":               {class: catalog.ClassServer, word: "server", all: catalog.Usage},
		"foreign_data_wrapper": {class: catalog.ClassExtension, word: "foreign-data wrapper", all: catalog.Usage},
	} {
		for _, user := range []string{"", "name, ", "oid, "} {
			for _, subject := range []string{"text, ", "oid, "} {
				for _, column := range map[bool][]string{false: {""}, true: {"text, ", "int2, "}}[g.hasColumn] {
					syscat.DefineFunction("has_"+kind+"_privilege("+user+subject+column+"text) bool", func(c syscat.Call) (vector.Value, error) {
						return g.check(c, user != "")
					})
				}
			}
		}
	}
	for _, g := range ungranted {
		for _, args := range []string{"text", "oid", "name, text", "name, oid", "oid, text", "oid, oid"} {
			syscat.DefineFunction("has_"+g.word+"_privilege("+args+", text) bool", g.check)
		}
	}
	for _, args := range []string{"name", "oid", "name, name", "name, oid", "oid, name", "oid, oid"} {
		syscat.DefineFunction("pg_has_role("+args+", text) bool", hasRole)
	}
}

// aclOf shows an object's grants, or NULL if they are those that it started with.
func aclOf(s *syscat.Snapshot, o catalog.Object) []column.ACLItem {
	return ACLItems(s.Catalog, o.Head().ACL)
}

var plainRoleName = regexp.MustCompile(`^\w+$`)

// ACLItems prints the grants of a list.
func ACLItems(c *catalog.Catalog, acl catalog.ACL) []column.ACLItem {
	if acl == nil {
		return nil
	}
	spell := func(role types.OID) string {
		switch called := c.RoleName(role); {
		case role == catalog.Public:
			return ""
		case plainRoleName.MatchString(called):
			return called
		default:
			return `"` + strings.ReplaceAll(called, `"`, `""`) + `"`
		}
	}
	return append([]column.ACLItem{}, syscat.Convert(acl, func(g catalog.Grant) column.ACLItem {
		return column.ACLItem(spell(g.Grantee) + "=" + g.Letters() + "/" + spell(g.Grantor))
	})...)
}

func defaultACL(c syscat.Call) (vector.Value, error) {
	acl := catalog.ACLKind(c.Args[0].Word).Initial(c.OID(1))
	if acl == nil {
		return vector.Null, pgerr.Internal("unrecognized object type abbreviation: %c", c.Args[0].Word)
	}
	return types.List(syscat.Convert(ACLItems(c.Names().Catalog, acl), func(item column.ACLItem) vector.Value {
		return vector.StringValue(string(item))
	})).Value(), nil
}

var aclItemParts = regexp.MustCompile(`^((?:"[^"]*")+|[^=]*)=([^/]*)/(.*)$`)

func explodeACL(c syscat.Call) (values []vector.Value, _ error) {
	role := func(text string) vector.Value {
		if len(text) > 1 && text[0] == '"' {
			text = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
		}
		id, _ := roleNamed(c.Names().Catalog, text) // PUBLIC is 0
		return vector.IntValue(int64(id))
	}
	for item := range types.Elements(c.Args[0]) {
		parts := aclItemParts.FindStringSubmatch(item.Text())
		if parts == nil {
			return nil, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type aclitem: "%s"`, item.Text())
		}
		for i, letter := range parts[2] {
			if letter != '*' {
				values = append(values, role(parts[3]), role(parts[1]), vector.StringValue(catalog.PrivilegeLettered(letter).String()),
					vector.BoolValue(strings.HasPrefix(parts[2][i+1:], "*")))
			}
		}
	}
	return values, nil
}

// guarded is a kind of object that has privileges. It is found as a reg type, or else by its class.
type guarded struct {
	reg                  types.Type
	class                catalog.Class
	word                 string
	all                  catalog.Privileges
	hasColumn, anyColumn bool
}

// nobody is no role's OID, and so has only what has been granted to all.
const nobody = ^types.OID(0)

// roleArgument reads an argument that is a role's name or OID.
func roleArgument(c syscat.Call, i int) (types.OID, error) {
	switch {
	case !c.Site.Args[i].Is(types.Name):
		return cmp.Or(c.OID(i), nobody), nil
	case c.Args[i].Text() == catalog.PublicUser:
		return nobody, nil
	}
	return roleNamed(c.Names().Catalog, c.Args[i].Text())
}

// asker returns the rights of the role that a call asks about, and the position of its next argument.
func asker(c syscat.Call, namesUser bool) (catalog.Resolver, int, error) {
	if !namesUser {
		return c.Names(), 0, nil
	}
	role, err := roleArgument(c, 0)
	return c.Names().As(role), 1, err
}

// anyAsked tries each privilege that the last argument lists. has reports whether it is held, and whether it is known.
func anyAsked(c syscat.Call, has func(word string, withOption bool) (held, known bool)) (vector.Value, error) {
	found := false
	for asked := range strings.SplitSeq(c.Args[len(c.Args)-1].Text(), ",") {
		asked = strings.TrimSpace(asked)
		word, option, _ := strings.Cut(strings.ToUpper(asked), " WITH ")
		held, known := has(word, option != "")
		if !known || option != "" && option != "GRANT OPTION" && option != "ADMIN OPTION" {
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, asked)
		}
		found = found || held
	}
	return vector.BoolValue(found), nil
}

func hasRole(c syscat.Call) (vector.Value, error) {
	names, next, err := asker(c, len(c.Args) == 3)
	role, roleErr := roleArgument(c, next)
	if err := cmp.Or(err, roleErr); err != nil {
		return vector.Null, err
	}
	return anyAsked(c, func(word string, withOption bool) (held, known bool) {
		held, known = map[string]bool{
			"USAGE":  names.Inherits(role),
			"SET":    names.CanBecome(role),
			"MEMBER": names.IsSuperuser() || slices.Contains(names.Groups(), role),
		}[word]
		if withOption {
			held = names.Administrator(role) != 0
		}
		return held, known
	})
}

// check answers has_*_privilege.
func (g guarded) check(c syscat.Call, namesUser bool) (vector.Value, error) {
	names, next, err := asker(c, namesUser)
	id, findErr := g.find(c, next)
	if err := cmp.Or(err, findErr); err != nil {
		return vector.Null, err
	}
	object := names.Object(id)
	if g.reg.Def == types.Regtype.Def {
		object = names.TypeOwner(id)
	}
	var column catalog.ColumnID
	if g.hasColumn && object != nil {
		if column, err = columnArgument(c, object, next+1); column == 0 {
			return vector.Null, err
		}
	}
	held := catalog.Grant{Privileges: g.all} // all may use what is built in
	switch kind, _ := catalog.Guard(object); {
	case object == nil || g.reg.Def == types.Regtype.Def && kind != catalog.OnType:
		if names.IsSuperuser() {
			held.Options = g.all
		}
	case g.all == catalog.OnSequence.All() && kind != catalog.OnSequence:
		return vector.Null, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, object.Head().Name)
	case g.anyColumn:
		held = names.HeldOnAnyColumn(object)
	default:
		held = names.Held(object, column)
	}
	answer, err := anyAsked(c, func(word string, withOption bool) (bool, bool) {
		privilege := catalog.PrivilegeNamed(word) & g.all
		return map[bool]catalog.Privileges{false: held.Privileges, true: held.Options}[withOption]&privilege != 0, privilege != 0
	})
	answer.Null = id == 0
	return answer, err
}

// columnArgument reads an argument that is a column's name or number. It returns 0 if there is none.
func columnArgument(c syscat.Call, relation catalog.Object, i int) (catalog.ColumnID, error) {
	table, ok := relation.(*catalog.Table)
	switch {
	case !ok:
	case c.Site.Args[i].Is(types.Text) && table.Position(c.Args[i].Text()) < 0:
		return 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, c.Args[i].Text(), table.Name)
	case c.Site.Args[i].Is(types.Text):
		return table.Columns[table.Position(c.Args[i].Text())].ID, nil
	case table.PositionOf(catalog.ColumnID(c.Args[i].Word)) >= 0:
		return catalog.ColumnID(c.Args[i].Word), nil
	}
	return 0, nil
}

// find reads an argument that is an object's name or OID. It returns 0 if there is none.
func (g guarded) find(c syscat.Call, i int) (types.OID, error) {
	names, byName, called := c.Names(), c.Site.Args[i].Is(types.Text), c.Args[i].Text()
	scope, missing := names.Database, pgerr.UndefinedObject
	switch {
	case !byName:
		found := names.Object(c.OID(i)) != nil
		if g.class == 0 {
			_, found = ObjectName(c, g.reg, c.OID(i))
		}
		return c.OID(i) * types.OID(vector.BoolWord(found)), nil
	case g.class == 0:
		return ObjectOID(c, g.reg, called)
	case g.class == catalog.ClassSchema:
		return ObjectOID(c, types.Regnamespace, quote.QuoteIdent(called))
	case g.class == catalog.ClassDatabase:
		scope, missing = 0, pgerr.InvalidCatalogName
	}
	if object := names.Named(catalog.Name{Scope: scope, Namespace: g.class.Namespace(), Name: called}); object != nil {
		return object.Head().OID, nil
	}
	return 0, pgerr.New(missing, `%s "%s" does not exist`, g.word, called)
}

// fixedObjects are a kind of object that cannot be created or granted on, and has one privilege.
type fixedObjects struct {
	word, privilege string
	oids            map[string]types.OID
	// public has those that every role may use.
	public []types.OID
}

var ungranted = []fixedObjects{
	{"tablespace", "CREATE", tablespaces, nil},
	{
		"language", "USAGE", map[string]types.OID{"internal": internalLanguage, "sql": sqlLanguage, "plpgsql": plpgsqlLanguage},
		[]types.OID{internalLanguage, sqlLanguage, plpgsqlLanguage},
	},
}

func (g fixedObjects) check(c syscat.Call) (vector.Value, error) {
	names, next, err := asker(c, len(c.Args) == 3)
	if err != nil {
		return vector.Null, err
	}
	id := c.OID(next)
	if c.Site.Args[next].Is(types.Text) {
		if id = g.oids[c.Args[next].Text()]; id == 0 {
			return vector.Null, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, g.word, c.Args[next].Text())
		}
	}
	answer, err := anyAsked(c, func(word string, withOption bool) (held, known bool) {
		return names.IsSuperuser() || !withOption && slices.Contains(g.public, id), word == g.privilege
	})
	answer.Null = !names.IsSuperuser() && !slices.Contains(slices.Collect(maps.Values(g.oids)), id)
	return answer, err
}
