package ddl

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// The kinds of relation, as messages call them.
const (
	kindTable        = "table"
	kindForeign      = "foreign table"
	kindView         = "view"
	kindMaterialized = "materialized view"
	kindIndex        = "index"
	kindSequence     = "sequence"
	kindType         = "type"
	kindSystem       = "system table"
)

var classNames = map[catalog.Class]string{
	catalog.ClassRole: "role", catalog.ClassDatabase: "database", catalog.ClassSchema: "schema", catalog.ClassIndex: kindIndex,
	catalog.ClassSequence: kindSequence, catalog.ClassConstraint: "constraint", catalog.ClassExtension: "extension",
	catalog.ClassServer: "server", catalog.ClassUserMapping: "user mapping", catalog.ClassType: kindType,
	catalog.ClassRoutine: "function", catalog.ClassTrigger: "trigger",
}

var tableKindNames = map[catalog.TableKind]string{
	catalog.Heap:         kindTable,
	catalog.Partitioned:  kindTable,
	catalog.Foreign:      kindForeign,
	catalog.View:         kindView,
	catalog.System:       kindSystem,
	catalog.Composite:    kindType,
	catalog.Materialized: kindMaterialized,
}

func kindOf(object catalog.Object) string {
	if table, ok := object.(*catalog.Table); ok {
		return tableKindNames[table.Relkind()]
	}
	return classNames[object.Class()]
}

func withArticle(kind string) string {
	if kind == kindIndex {
		return "an " + kind
	}
	return "a " + kind
}

// errNotFor refuses a relation of the wrong kind.
func errNotFor(object catalog.Object, format string, args ...any) *pgerr.Error {
	kinds := kindOf(object) + "s"
	if object.Class() == catalog.ClassIndex {
		kinds = "indexes"
	} else if table, ok := object.(*catalog.Table); ok && table.Kind == catalog.Partitioned {
		kinds = "partitioned tables"
	}
	return errWrongType(format, args...).WithDetail("This operation is not supported for %s.", kinds)
}

func errNoSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func errRelationExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
}

func nameTag(name catalog.Name) txn.Tag {
	hash := fnv.New64a()
	hash.Write(append([]byte{byte(name.Namespace)}, name.Name...))
	return txn.Tag{Space: txn.SpaceName, Major: uint64(name.Scope), Minor: hash.Sum64()}
}

// claim reports whether a name is free, and if so keeps others from taking it.
func (c *command) claim(scope types.OID, class catalog.Class, text string) (bool, error) {
	name := catalog.Name{Scope: scope, Namespace: class.Namespace(), Name: text}
	if c.catalog().Named(name) != nil {
		return false, nil
	}
	_, err := c.Txn().Lock(c.Context(), nameTag(name), txn.Exclusive, true)
	return err == nil && c.catalog().Named(name) == nil, err
}

// claimOr is claim for a name that must be free, unless ifNotExists is set. taken is the error if it is not.
func (c *command) claimOr(scope types.OID, class catalog.Class, name string, ifNotExists bool, taken *pgerr.Error) (bool, error) {
	free, err := c.claim(scope, class, name)
	if err == nil && !free {
		err = c.skipIf(ifNotExists, taken)
	}
	return free, err
}

func (c *command) claimRelation(schema types.OID, name string, ifNotExists bool) (bool, error) {
	return c.claimOr(schema, catalog.ClassTable, name, ifNotExists, errRelationExists(name))
}

// derivedName joins the parts of a default name, shortening the longer of the first two until it fits.
func derivedName(table, columns, label string) string {
	room := types.MaxNameLength - len(label) - 1
	if columns != "" {
		room--
	}
	a, b := len(table), len(columns)
	for a+b > room {
		if a > b {
			a--
		} else {
			b--
		}
	}
	clip := func(s string, n int) string { return strings.ToValidUTF8(s[:n], "") }
	if columns == "" {
		return clip(table, a) + "_" + label
	}
	return clip(table, a) + "_" + clip(columns, b) + "_" + label
}

// chooseName returns the first default name that is free, numbering the label as needed.
func chooseName(table string, columns []string, label string, free func(string) (bool, error)) (string, error) {
	joined := strings.Join(columns, "_")
	name := derivedName(table, joined, label)
	for n := 1; ; n++ {
		if ok, err := free(name); ok || err != nil {
			return name, err
		}
		name = derivedName(table, joined, label+strconv.Itoa(n))
	}
}

// chooseRelationName claims a default name for an index or a sequence of a table.
func (c *command) chooseRelationName(table *catalog.Table, columns []string, label string) (string, error) {
	return chooseName(table.Name, columns, label, func(name string) (bool, error) {
		if c.constraint(table.OID, name) != nil {
			return false, nil
		}
		return c.claim(table.Scope, catalog.ClassIndex, name)
	})
}

// chooseConstraintName picks a default name that no constraint in the table's schema has.
func (c *command) chooseConstraintName(table *catalog.Table, columns []string, label string) (string, error) {
	tables := catalog.Referrers[*catalog.Table](c.catalog(), table.Scope)
	return chooseName(table.Name, columns, label, func(name string) (bool, error) {
		return !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return c.constraint(t.OID, name) != nil }), nil
	})
}

// lockSchema finds a schema of the current database and locks it.
func (c *command) lockSchema(name string, mode txn.Mode) (*catalog.Schema, error) {
	object, err := c.lockFound(mode, func() (catalog.Object, error) {
		if schema := c.Names().Schema(name); schema != nil {
			return schema, nil
		}
		return nil, errNoSchema(name)
	})
	schema, _ := object.(*catalog.Schema)
	return schema, err
}

// defaultSchema names the first schema of the search path that exists or can be made to, or returns "".
func (c *command) defaultSchema() string {
	names := c.Names()
	for _, name := range names.SearchPath {
		if name == "$user" {
			name = names.User
		}
		if name == "pg_temp" || names.Schema(name) != nil && names.Check(names.Schema(name), catalog.Usage) == nil {
			return name
		}
	}
	return ""
}

// creationSchema finds and pins the schema that a new relation goes into.
func (c *command) creationSchema(name *pg.RangeVar) (*catalog.Schema, error) {
	if err := c.Names().CheckDatabase(syntax.TableName(name)); err != nil {
		return nil, err
	}
	temporary, wanted := name.Relpersistence == "t", name.Schemaname
	if temporary {
		wanted = cmp.Or(wanted, "pg_temp")
	}
	switch wanted = cmp.Or(wanted, c.defaultSchema()); wanted {
	case "":
		return nil, pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in").At(name.Location)
	case "pg_temp":
		if c.Names().Check(c.database(), catalog.MakeTemporary) != nil {
			return nil, errDenied(`permission denied to create temporary tables in database "%s"`, c.database().Head().Name).At(name.Location)
		}
		c.TempSchema()
	}
	schema, err := c.lockSchema(wanted, txn.AccessShare)
	switch {
	case err != nil:
		return nil, pgerr.From(err).At(name.Location)
	case schema.Temporary && schema.OID != c.Names().TempSchema:
		return nil, errDefinition("cannot create relations in temporary schemas of other sessions").At(name.Location)
	case temporary && !schema.Temporary:
		return nil, errDefinition("cannot create temporary relation in non-temporary schema").At(name.Location)
	case name.Relpersistence == "u" && schema.Temporary:
		return nil, errDefinition("only temporary relations may be created in temporary schemas").At(name.Location)
	case c.Names().Check(schema, catalog.Create) != nil:
		return nil, catalog.ErrDenied(schema).At(name.Location)
	case schema.BuiltIn():
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, schema.Name, name.Relname).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	return schema, nil
}

// newRelation claims the name of a new relation. It reports false if that is taken, which ifNotExists makes no error.
func (c *command) newRelation(name *pg.RangeVar, ifNotExists bool) (catalog.Header, bool, error) {
	schema, err := c.creationSchema(name)
	if err != nil {
		return catalog.Header{}, false, err
	}
	free, err := c.claimRelation(schema.OID, name.Relname, ifNotExists)
	return c.newHeader(schema, name.Relname), free, err
}

// describe names a target for a message.
func (c *command) describe(t depend.Target) string {
	object := c.catalog().Object(t.OID)
	head := object.Head()
	switch {
	case t.Default:
		return "default value for " + c.describe(depend.Target{OID: t.OID, Column: t.Column})
	case t.Check != 0:
		return "constraint " + first(object.(*catalog.Type).Checks, func(k catalog.DomainCheck) bool { return k.OID == t.Check }).Name
	case t.Column != 0 && kindOf(object) == kindType:
		return fmt.Sprintf("column %s of composite %s", c.table(t.OID).ColumnOf(t.Column).Name, c.describe(depend.Target{OID: t.OID}))
	case t.Column != 0:
		return fmt.Sprintf("column %s of %s", c.table(t.OID).ColumnOf(t.Column).Name, c.describe(depend.Target{OID: t.OID}))
	case object.Class() == catalog.ClassRoutine:
		return "function " + c.Names().RoutineSignature(object.(*catalog.Routine))
	case object.Class() == catalog.ClassConstraint, object.Class() == catalog.ClassTrigger:
		return fmt.Sprintf("%s %s on %s", kindOf(object), head.Name, c.describe(depend.Target{OID: head.Scope}))
	case object.Class() == catalog.ClassUserMapping:
		return fmt.Sprintf("user mapping for %s on %s", head.Name, c.describe(depend.Target{OID: head.Scope}))
	case object.Class().Namespace() == catalog.Relations:
		return kindOf(object) + " " + c.Names().ShortName(object)
	}
	return kindOf(object) + " " + head.Name
}
