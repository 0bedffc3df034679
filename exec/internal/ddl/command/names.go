package command

import (
	"cmp"
	"hash/fnv"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// NameTag is the lock that keeps two transactions from taking one name.
func NameTag(name catalog.Name) txn.Tag {
	hash := fnv.New64a()
	hash.Write(append([]byte{byte(name.Namespace)}, name.Name...))
	return txn.Tag{Space: txn.SpaceName, Major: uint64(name.Scope), Minor: hash.Sum64()}
}

// Claim reports whether a name is free, and if so keeps others from taking it.
func (c *Command) Claim(scope types.OID, class catalog.Class, text string) (bool, error) {
	name := catalog.Name{Scope: scope, Namespace: class.Namespace(), Name: text}
	if c.Catalog().Named(name) != nil {
		return false, nil
	}
	_, err := c.Txn().Lock(c.Context(), NameTag(name), txn.Exclusive, true)
	return err == nil && c.Catalog().Named(name) == nil, err
}

// ClaimOr is claim for a name that must be free, unless ifNotExists is set. taken is the error if it is not.
func (c *Command) ClaimOr(scope types.OID, class catalog.Class, name string, ifNotExists bool, taken *pgerr.Error) (bool, error) {
	free, err := c.Claim(scope, class, name)
	if err == nil && !free {
		err = c.SkipIf(ifNotExists, taken)
	}
	return free, err
}

// ClaimRelation is ClaimOr for the name of a table, an index or a sequence.
func (c *Command) ClaimRelation(schema types.OID, name string, ifNotExists bool) (bool, error) {
	return c.ClaimOr(schema, catalog.ClassTable, name, ifNotExists, ErrRelationExists(name))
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

// ChooseName returns the first default name that is free, numbering the label as needed.
func ChooseName(table string, columns []string, label string, free func(string) (bool, error)) (string, error) {
	joined := strings.Join(columns, "_")
	name := derivedName(table, joined, label)
	for n := 1; ; n++ {
		if ok, err := free(name); ok || err != nil {
			return name, err
		}
		name = derivedName(table, joined, label+strconv.Itoa(n))
	}
}

// ChooseRelationName claims a default name for an index or a sequence of a table.
func (c *Command) ChooseRelationName(table *catalog.Table, columns []string, label string) (string, error) {
	return ChooseName(table.Name, columns, label, func(name string) (bool, error) {
		if c.Constraint(table.OID, name) != nil {
			return false, nil
		}
		return c.Claim(table.Scope, catalog.ClassIndex, name)
	})
}

// ChooseConstraintName picks a default name that no constraint in the table's schema has.
func (c *Command) ChooseConstraintName(table *catalog.Table, columns []string, label string) (string, error) {
	return ChooseName(table.Name, columns, label, func(name string) (bool, error) {
		return !c.Catalog().HasConstraintNamed(table.Scope, name), nil
	})
}

// defaultSchema names the first schema of the search path that exists or can be made to, or returns "".
func (c *Command) defaultSchema() string {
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

// CreationSchema finds and pins the schema that a new relation goes into.
func (c *Command) CreationSchema(name *pg.RangeVar) (*catalog.Schema, error) {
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
		if c.Names().Check(c.Database(), catalog.MakeTemporary) != nil {
			return nil, ErrDenied(`permission denied to create temporary tables in database "%s"`, c.Database().Head().Name).At(name.Location)
		}
		c.TempSchema()
	}
	schema, err := c.LockSchema(wanted, txn.AccessShare)
	switch {
	case err != nil:
		return nil, pgerr.From(err).At(name.Location)
	case schema.Temporary && schema.OID != c.Names().TempSchema:
		return nil, ErrDefinition("cannot create relations in temporary schemas of other sessions").At(name.Location)
	case temporary && !schema.Temporary:
		return nil, ErrDefinition("cannot create temporary relation in non-temporary schema").At(name.Location)
	case name.Relpersistence == "u" && schema.Temporary:
		return nil, ErrDefinition("only temporary relations may be created in temporary schemas").At(name.Location)
	case c.Names().Check(schema, catalog.Create) != nil:
		return nil, catalog.ErrDenied(schema).At(name.Location)
	case schema.BuiltIn():
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, schema.Name, name.Relname).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	return schema, nil
}

// NewRelation claims the name of a new relation. It reports false if that is taken, which ifNotExists makes no error.
func (c *Command) NewRelation(name *pg.RangeVar, ifNotExists bool) (catalog.Header, bool, error) {
	schema, err := c.CreationSchema(name)
	if err != nil {
		return catalog.Header{}, false, err
	}
	free, err := c.ClaimRelation(schema.OID, name.Relname, ifNotExists)
	return c.NewHeader(schema, name.Relname), free, err
}

// CheckConstraintName fails if a table has a constraint of this name.
func (c *Command) CheckConstraintName(table *catalog.Table, name string) error {
	if c.Constraint(table.OID, name) != nil {
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name)
	}
	return nil
}

// ClaimType claims a name for a type, which may be a table's row type.
func (c *Command) ClaimType(schema types.OID, name string) error {
	free, err := c.Claim(schema, catalog.ClassType, name)
	if _, member := c.Names().MemberType(schema, name); err == nil && (!free || member || c.Catalog().TypeNamed(schema, name) != nil) {
		return errTypeExists(name)
	}
	return err
}

// SchemaFor is CreationSchema for the dotted name of an object that is no relation. It also returns the name's last part.
func (c *Command) SchemaFor(path []*pg.Node) (*catalog.Schema, string, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	if err != nil {
		return nil, "", err
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1})
	return schema, name.Name, err
}

// Move gives an object that has no parts another schema or another name, unless that is empty.
func (c *Command) Move(object catalog.Object, schemaName, name string) error {
	moved := catalog.Copy(object)
	head := moved.Head()
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: cmp.Or(schemaName, c.Catalog().SchemaName(object)), Relname: head.Name, Location: -1})
	if err != nil || name == "" && schema.OID == head.Scope {
		return err
	} else if schema.OID != head.Scope && (schema.Temporary || head.Temporary) {
		return ErrFeature("cannot move objects into or out of temporary schemas")
	}
	head.Scope, head.Name = schema.OID, cmp.Or(name, head.Name)
	free, err := c.ClaimOr(head.Scope, moved.Class(), catalog.NameOf(moved).Name, false,
		pgerr.New(pgerr.DuplicateObject, `%s "%s" already exists in schema "%s"`, KindOf(moved), head.Name, schema.Name))
	if free {
		c.Put(moved)
	}
	return err
}
