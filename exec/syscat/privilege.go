package syscat

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var privilegeNames = map[rune]string{
	'a': "INSERT", 'r': "SELECT", 'w': "UPDATE", 'd': "DELETE", 'D': "TRUNCATE", 'x': "REFERENCES", 't': "TRIGGER",
	'X': "EXECUTE", 'U': "USAGE", 'C': "CREATE", 'T': "TEMPORARY", 'c': "CONNECT", 's': "SET", 'A': "ALTER SYSTEM",
}

// defaultPrivileges has, for each of acldefault's kinds of object, what its owner may do and what everyone may.
var defaultPrivileges = map[byte]struct{ owner, public string }{
	'c': {}, 'r': {"arwdDxt", ""}, 's': {"rwU", ""}, 'd': {"CTc", "Tc"}, 'f': {"X", "X"}, 'l': {"U", "U"}, 'L': {"rw", ""},
	'n': {"UC", ""}, 'p': {"sA", ""}, 't': {"C", ""}, 'F': {"U", ""}, 'S': {"U", ""}, 'T': {"U", "U"},
}

func init() {
	function("pg_get_userbyid(oid) name", func(c call) (vector.Value, error) {
		role, _ := roleName(c.Names().Catalog, c.oid(0))
		return vector.StringValue(role), nil
	})
	function("acldefault(char, oid) _aclitem", defaultACL)
	tableFunction("aclexplode(_aclitem) record", "grantor oid, grantee oid, privilege_type text, is_grantable bool", explodeACL)
	for kind, g := range map[string]guarded{
		"table": {reg: types.Regclass, letters: "arwdDxt"}, "sequence": {reg: types.Regclass, letters: "rwU"},
		"any_column": {reg: types.Regclass, letters: "arwx"}, "column": {reg: types.Regclass, letters: "arwx", hasColumn: true},
		"function": {reg: types.Regprocedure, letters: "X"}, "type": {reg: types.Regtype, letters: "U"},
		"schema": {class: catalog.ClassSchema, word: "schema", letters: "UC"}, "database": {class: catalog.ClassDatabase, word: "database", letters: "CTc"},
		"server": {class: catalog.ClassServer, word: "server", letters: "U"}, "foreign_data_wrapper": {class: catalog.ClassExtension, word: "foreign-data wrapper", letters: "U"},
	} {
		for _, user := range []string{"", "name, ", "oid, "} {
			for _, subject := range []string{"text, ", "oid, "} {
				for _, column := range map[bool][]string{false: {""}, true: {"text, ", "int2, "}}[g.hasColumn] {
					function("has_"+kind+"_privilege("+user+subject+column+"text) bool", func(c call) (vector.Value, error) { return g.check(c, user != "") })
				}
			}
		}
	}
	for _, args := range []string{"name", "oid", "name, name", "name, oid", "oid, name", "oid, oid"} {
		function("pg_has_role("+args+", text) bool", func(c call) (vector.Value, error) {
			for i := range len(c.args) - 1 {
				if err := c.checkRole(i); err != nil {
					return vector.Null, err
				}
			}
			return vector.BoolValue(true), nil
		})
	}
}

func defaultACL(c call) (vector.Value, error) {
	privileges, known := defaultPrivileges[byte(c.args[0].Word)]
	if !known {
		return vector.Null, pgerr.Internal("unrecognized object type abbreviation: %c", c.args[0].Word)
	}
	owner, _ := roleName(c.Names().Catalog, c.oid(1))
	owner = quote.QuoteIdent(owner)
	var items []vector.Value
	if privileges.public != "" {
		items = append(items, vector.StringValue("="+privileges.public+"/"+owner))
	}
	if privileges.owner != "" {
		items = append(items, vector.StringValue(owner+"="+privileges.owner+"/"+owner))
	}
	return types.List(items).Value(), nil
}

func explodeACL(c call) (values []vector.Value, _ error) {
	role := func(text string) vector.Value {
		called, _ := bareName(text)
		id, _ := roleNamed(c.Names().Catalog, called) // PUBLIC is 0
		return vector.IntValue(int64(id))
	}
	for item := range types.Elements(c.args[0]) {
		grantee, rest, _ := strings.Cut(item.Text(), "=")
		letters, grantor, _ := strings.Cut(rest, "/")
		for i, letter := range letters {
			if letter != '*' {
				values = append(values, role(grantor), role(grantee), vector.StringValue(privilegeNames[letter]), vector.BoolValue(strings.HasPrefix(letters[i+1:], "*")))
			}
		}
	}
	return values, nil
}

// guarded is a kind of object that has privileges. It is found as a reg type, or else by its class.
type guarded struct {
	reg       types.Type
	class     catalog.Class
	word      string
	letters   string
	hasColumn bool
}

func (c call) checkRole(i int) (err error) {
	if c.site.Args[i].Is(types.Name) && c.args[i].Text() != catalog.PublicUser {
		_, err = roleNamed(c.Names().Catalog, c.args[i].Text())
	}
	return err
}

// check answers has_*_privilege. The one role that can log in is a superuser, so it may do anything to what exists.
func (g guarded) check(c call, namesUser bool) (vector.Value, error) {
	subject := 0
	if namesUser {
		if err := c.checkRole(0); err != nil {
			return vector.Null, err
		}
		subject++
	}
	found, err := g.exists(c, subject)
	if err != nil {
		return vector.Null, err
	}
	for asked := range strings.SplitSeq(c.args[len(c.args)-1].Text(), ",") {
		word := strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(asked)), " WITH GRANT OPTION")
		if !slices.ContainsFunc([]rune(g.letters), func(letter rune) bool { return privilegeNames[letter] == word || letter == 'T' && word == "TEMP" }) {
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, strings.TrimSpace(asked))
		}
	}
	if namesUser && c.args[0].Text() != Superuser && c.oid(0) != superuser {
		return vector.Null, pgerr.Unsupported("asking for the privileges of a role that is not a superuser")
	}
	return trueOrNull(found), nil
}

func (g guarded) exists(c call, i int) (bool, error) {
	names, byName := c.Names(), c.site.Args[i].Is(types.Text)
	switch called := c.args[i].Text(); {
	case g.class == 0 && byName:
		_, err := ObjectOID(c, g.reg, called)
		return true, err
	case g.class == 0:
		_, found := ObjectName(c, g.reg, c.oid(i))
		return found, nil
	case !byName:
		return names.Object(c.oid(i)) != nil, nil
	case g.class == catalog.ClassSchema:
		_, err := ObjectOID(c, types.Regnamespace, quote.QuoteIdent(called))
		return true, err
	case g.class == catalog.ClassDatabase && catalog.Find[*catalog.Database](names.Catalog, 0, called) == nil:
		return false, pgerr.New(pgerr.InvalidCatalogName, `%s "%s" does not exist`, g.word, called)
	case g.class != catalog.ClassDatabase && names.Named(catalog.Name{Scope: names.Database, Namespace: g.class.Namespace(), Name: called}) == nil:
		return false, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, g.word, called)
	}
	return true, nil
}
