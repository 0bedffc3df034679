package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func errTypeExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name)
}

// claimType claims a name for a type, which may be a table's row type.
func (c *command) claimType(schema types.OID, name string) error {
	free, err := c.claim(schema, catalog.ClassType, name)
	if err == nil && (!free || c.catalog().TypeNamed(schema, name) != nil) {
		return errTypeExists(name)
	}
	return err
}

func rangeVarOf(path []*pg.Node) (*pg.RangeVar, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	return &pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1}, err
}

func (c *command) newType(path []*pg.Node, kind catalog.TypeKind) (*catalog.Type, error) {
	name, err := rangeVarOf(path)
	if err != nil {
		return nil, err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return nil, err
	}
	return &catalog.Type{Header: c.newHeader(schema, name.Relname), Kind: kind, ArrayOID: c.newOID()}, c.claimType(schema.OID, name.Relname)
}

// pinTypes keeps types that are coming into use from being dropped or changed.
func (c *command) pinTypes(used ...types.Type) error {
	return each(used, func(t types.Type) error {
		if !t.UserDefined() {
			return nil
		}
		if owner := c.catalog().TypeOwner(t.ID()); owner != nil {
			if kind, _ := catalog.Guard(owner); kind == catalog.OnType && c.Names().Check(owner, catalog.Usage) != nil {
				return catalog.ErrDenied(owner)
			}
			if err := c.lock(owner.Head().OID, txn.AccessShare); err != nil {
				return err
			}
		}
		switch now, found := c.catalog().Type(t.ID()); {
		case !found:
			return pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, t)
		case now.Domain != nil:
			return c.pinTypes(now.Domain.Base)
		}
		return nil
	})
}

func (c *command) pinColumnTypes(table *catalog.Table) error {
	return each(table.Columns, func(column catalog.Column) error { return c.pinTypes(column.Type) })
}

// lockType finds and locks the *Type or the *Table that defines a type.
func (c *command) lockType(name *pg.TypeName, mode txn.Mode) (catalog.Object, error) {
	return c.lockFound(mode, func() (catalog.Object, error) {
		t, err := c.Binder().Type(name)
		if err != nil {
			return nil, err
		}
		switch owner := c.catalog().TypeOwner(t.ID()); {
		case owner == nil:
			return nil, pgerr.New(pgerr.DependentObjectsStillExist,
				"cannot change type %s because it is required by the database system", t)
		case catalog.TypeOIDs(owner)[0] != t.ID():
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot change type %s because type %s requires it", t, t.Element())
		default:
			return owner, nil
		}
	})
}

// lockTypeOfKind is lockType for an enum or a domain.
func (c *command) lockTypeOfKind(path []*pg.Node, kind catalog.TypeKind, mode txn.Mode) (*catalog.Type, error) {
	name := &pg.TypeName{Names: path, Location: -1}
	object, err := c.lockType(name, mode)
	if t, ok := object.(*catalog.Type); ok && t.Kind == kind {
		return t, nil
	} else if err != nil && !pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, err
	}
	t, _ := c.Binder().Type(name) // it has just been found
	return nil, errWrongType("%s is not %s", t, map[catalog.TypeKind]string{catalog.Enum: "an enum", catalog.Domain: "a domain"}[kind])
}

// lockSaidType finds the type that a statement about a TYPE or a DOMAIN names. A table's row type is not its to change.
func (c *command) lockSaidType(said pg.ObjectType, name *pg.TypeName) (catalog.Object, error) {
	if said == pg.ObjectType_OBJECT_DOMAIN {
		return c.lockTypeOfKind(name.Names, catalog.Domain, txn.AccessExclusive)
	}
	return c.lockType(name, txn.AccessExclusive)
}

func namesType(kind pg.ObjectType) bool {
	return kind == pg.ObjectType_OBJECT_TYPE || kind == pg.ObjectType_OBJECT_DOMAIN
}

func (c *command) findTypeToDrop(said pg.ObjectType, name *pg.TypeName) (catalog.Object, error) {
	object, err := c.lockSaidType(said, name)
	if err == nil && kindOf(object) != kindType {
		owner := c.describe(depend.Whole(object))
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because %s requires it", object.Head().Name, owner).
			WithHint("You can drop %s instead.", owner)
	}
	return object, err
}

// moveType gives a type another name, or another schema. What is empty stays.
func (c *command) moveType(said pg.ObjectType, path *pg.Node, schemaName, name string) error {
	object, err := c.lockSaidType(said, &pg.TypeName{Names: path.GetList().Items, Location: -1})
	if err != nil {
		return err
	}
	head := object.Head()
	if kindOf(object) != kindType {
		return errWrongType("%s is a table's row type", head.Name).WithHint("Use ALTER TABLE instead.")
	}
	scope := head.Scope
	name = cmp.Or(name, head.Name)
	if schemaName != "" {
		schema, err := c.creationSchema(&pg.RangeVar{Schemaname: schemaName, Relname: name, Location: -1})
		if err != nil || schema.OID == scope {
			return err
		}
		scope = schema.OID
		if schema.Temporary || head.Temporary {
			return errFeature("cannot move objects into or out of temporary schemas")
		}
	}
	if object.Class() == catalog.ClassTable {
		_, err = c.claimRelation(scope, name, false)
	}
	if err := cmp.Or(err, c.claimType(scope, name)); err != nil {
		return err
	}
	return c.moveRelation(object, scope, name)
}

func (c *command) createComposite(stmt *pg.CompositeTypeStmt) error {
	schema, err := c.creationSchema(stmt.Typevar)
	if err != nil {
		return err
	}
	if err := c.claimType(schema.OID, stmt.Typevar.Relname); err != nil {
		return err
	}
	table, err := c.newTable(&pg.CreateStmt{Relation: stmt.Typevar})
	if err != nil {
		return err
	}
	table.Kind = catalog.Composite
	for _, node := range stmt.Coldeflist {
		t, err := c.columnType(node.GetColumnDef())
		if err != nil {
			return err
		}
		if err := appendColumn(table, catalog.Column{Name: node.GetColumnDef().Colname, Type: t}); err != nil {
			return err
		}
	}
	c.Put(table)
	return nil
}

// mentions reports whether t is made of, or has constraints that name, the type with an OID.
func mentions(t types.Type, oid types.OID) bool {
	within := func(ts []types.Type) bool {
		return slices.ContainsFunc(ts, func(t types.Type) bool { return mentions(t, oid) })
	}
	return t.Has(func(t types.Type) bool {
		d := t.Domain
		return t.ID() == oid || d != nil && (d.Default != nil && within(d.Default.Types) ||
			slices.ContainsFunc(d.Checks, func(c types.Check) bool { return within(c.Types) }))
	})
}

func checkNotOwnMember(table *catalog.Table, t types.Type) error {
	if mentions(t, table.RowType) {
		return errDefinition("composite type %s cannot be made a member of itself", table.Name)
	}
	return nil
}

// storedUse is a column that holds values of some type, perhaps within others.
type storedUse struct {
	table  *catalog.Table
	column catalog.Column
}

// storedUses lists the columns of tables that hold the type which an object defines, first those where it is within another.
func (c *command) storedUses(owner catalog.Object) (uses []storedUse) {
	var direct []storedUse
	oids, seen := catalog.TypeOIDs(owner), map[types.OID]bool{}
	for queue := c.catalog().TypeUsers(owner); len(queue) > 0; queue = queue[1:] {
		user := queue[0]
		if seen[user.Head().OID] {
			continue
		}
		seen[user.Head().OID], queue = true, append(queue, c.catalog().TypeUsers(user)...)
		if table, ok := user.(*catalog.Table); ok && (table.Kind == catalog.Heap || table.Kind == catalog.Partitioned || isShard(table)) {
			for _, column := range table.Columns {
				if column.Type.ID() == oids[0] {
					direct = append(direct, storedUse{table, column})
				} else if column.Type.Has(func(t types.Type) bool { return t.ID() == oids[0] }) {
					uses = append(uses, storedUse{table, column})
				}
			}
		}
	}
	return append(uses, direct...)
}

// refuseStoredRows fails if rows of a table's type are stored in columns, where a change could not reach them.
func (c *command) refuseStoredRows(table *catalog.Table) error {
	what := "its row type"
	if table.Kind == catalog.Composite {
		what = "it"
	}
	refuse := func(user string) error {
		return errFeature(`cannot alter %s "%s" because %s uses %s`, kindOf(table), table.Name, user, what)
	}
	if uses := c.storedUses(table); len(uses) > 0 {
		return refuse(`column "` + uses[0].table.Name + "." + uses[0].column.Name + `"`)
	}
	if index := first(c.catalog().TypeUsers(table), func(o catalog.Object) bool { return o.Class() == catalog.ClassIndex }); index != nil {
		return refuse(`index "` + index.Head().Name + `"`)
	}
	return nil
}

// refuseIndexedRows fails if an index or a partition key holds rows of a table's type, whose order dropping a field would change.
func (c *command) refuseIndexedRows(table *catalog.Table) error {
	return each(c.storedUses(table), func(use storedUse) error {
		isKey := func(e catalog.Expression) bool { return plainColumn(e) == use.column.ID }
		if use.table.Key != nil && slices.ContainsFunc(use.table.Key.Parts, isKey) ||
			slices.ContainsFunc(c.catalog().Indexes(use.table.OID), func(ix *catalog.Index) bool { return slices.Contains(keyColumns(ix), use.column.ID) }) {
			return pgerr.Unsupported(`dropping a field of a type that is a key of table "%s"`, use.table.Name)
		}
		return nil
	})
}
