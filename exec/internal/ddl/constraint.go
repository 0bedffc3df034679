package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

func (c *command) constraint(table types.OID, name string) *catalog.Constraint {
	return catalog.Find[*catalog.Constraint](c.catalog(), table, name)
}

func (c *command) checkConstraintName(table *catalog.Table, name string) error {
	if c.constraint(table.OID, name) != nil {
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name)
	}
	return nil
}

// nameConstraint returns the name that a check or a foreign key was given, or else a default one.
func (c *command) nameConstraint(table *catalog.Table, given string, columns []catalog.ColumnID, label string) (string, error) {
	if given == "" {
		return c.chooseConstraintName(table, columnNames(table, columns), label)
	}
	return given, c.checkConstraintName(table, given)
}

func isKey(def *pg.Constraint) bool {
	return def.Contype == pg.ConstrType_CONSTR_PRIMARY || def.Contype == pg.ConstrType_CONSTR_UNIQUE
}

func splitForeignKeys(defs []*pg.Constraint) (foreignKeys, others []*pg.Constraint) {
	for _, def := range defs {
		if def.Contype == pg.ConstrType_CONSTR_FOREIGN {
			foreignKeys = append(foreignKeys, def)
		} else {
			others = append(others, def)
		}
	}
	return foreignKeys, others
}

func sameKey(a, b *pg.Constraint) bool {
	same := func(x, y []*pg.Node) bool { return slices.Equal(syntax.Strings(x), syntax.Strings(y)) }
	return isKey(a) && isKey(b) && same(a.Keys, b.Keys) && same(a.Including, b.Including) &&
		a.NullsNotDistinct == b.NullsNotDistinct && a.Deferrable == b.Deferrable && a.Initdeferred == b.Initdeferred
}

var constraintOrder = []pg.ConstrType{
	pg.ConstrType_CONSTR_CHECK, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_FOREIGN,
}

// addConstraints adds the constraints of one definition. Unique keys that repeat another key are merged into it.
func (c *command) addConstraints(table types.OID, defs []*pg.Constraint) error {
	var kept []*pg.Constraint
	for _, def := range slices.SortedStableFunc(slices.Values(defs), func(a, b *pg.Constraint) int {
		return slices.Index(constraintOrder, a.Contype) - slices.Index(constraintOrder, b.Contype)
	}) {
		if def.Indexname != "" {
			return errFeature("cannot use an existing index in CREATE TABLE").At(def.Location)
		}
		twin := first(kept, func(k *pg.Constraint) bool { return sameKey(k, def) })
		if twin != nil && def.Contype == pg.ConstrType_CONSTR_UNIQUE {
			twin.Conname = cmp.Or(twin.Conname, def.Conname)
		} else {
			kept = append(kept, proto.Clone(def).(*pg.Constraint))
		}
	}
	return each(kept, func(def *pg.Constraint) error { return c.addConstraint(c.table(table), def) })
}

// addConstraint adds a constraint to a table and its partitions, and checks their rows.
func (c *command) addConstraint(table *catalog.Table, def *pg.Constraint) error {
	kind := map[pg.ConstrType]string{
		pg.ConstrType_CONSTR_PRIMARY: "primary key", pg.ConstrType_CONSTR_UNIQUE: "unique", pg.ConstrType_CONSTR_FOREIGN: "foreign key",
	}[def.Contype]
	switch {
	case def.Contype == pg.ConstrType_CONSTR_CHECK:
		return c.addCheck(table, def)
	case kind == "":
		return pgerr.Unsupported("an exclusion constraint").At(def.Location)
	case table.Kind == catalog.Foreign:
		return errFeature("%s constraints are not supported on foreign tables", kind).At(def.Location)
	case !isKey(def):
		return c.addForeignKey(table, def)
	}
	key := &catalog.Constraint{Kind: catalog.Unique, Deferrable: def.Deferrable, InitiallyDeferred: def.Initdeferred}
	if def.Contype == pg.ConstrType_CONSTR_PRIMARY {
		key.Kind = catalog.PrimaryKey
	}
	if def.Indexname != "" {
		return c.addKeyUsingIndex(table, key, def)
	}
	return c.addKey(table, key, def, kind)
}

func (c *command) addKey(table *catalog.Table, key *catalog.Constraint, def *pg.Constraint, kind string) error {
	stmt := &pg.IndexStmt{Idxname: def.Conname, AccessMethod: "btree", Unique: true, NullsNotDistinct: def.NullsNotDistinct}
	keys := syntax.Strings(def.Keys)
	for i, name := range slices.Concat(keys, syntax.Strings(def.Including)) {
		element := &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{
			Name: name, Ordering: pg.SortByDir_SORTBY_DEFAULT, NullsOrdering: pg.SortByNulls_SORTBY_NULLS_DEFAULT,
		}}}
		switch missing := table.Position(name) < 0 && !slices.Contains(systemColumns, name); {
		case missing && key.Kind == catalog.PrimaryKey && table.OID != c.fresh:
			return errNoColumn(table, name)
		case missing:
			return pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name).At(def.Location)
		case i >= len(keys):
			stmt.IndexIncludingParams = append(stmt.IndexIncludingParams, element)
		case slices.Index(keys, name) < i:
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kind).At(def.Location)
		default:
			stmt.IndexParams = append(stmt.IndexParams, element)
		}
	}
	spec, err := c.readIndex(table, stmt)
	if err := cmp.Or(err, hint.Index.Check(def.Options), checkTablespace(def.Indexspace)); err != nil {
		return err
	}
	spec.key, spec.only, spec.Hints = key, c.only, hint.With(nil, def.Options)
	if err := c.addIndex(spec); err != nil || key.Kind != catalog.PrimaryKey {
		return err
	}
	return c.setNotNull(table.OID, keys...)
}

func (c *command) addKeyUsingIndex(table *catalog.Table, key *catalog.Constraint, def *pg.Constraint) error {
	if table.Kind == catalog.Partitioned {
		return errFeature("ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables")
	}
	object := c.catalog().Named(catalog.Name{Scope: table.Scope, Namespace: catalog.Relations, Name: def.Indexname})
	if object == nil {
		return pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, def.Indexname).At(def.Location)
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return errWrongType(`"%s" is not an index`, def.Indexname)
	}
	if err := c.checkUsableForKey(table, index); err != nil {
		return err.At(def.Location)
	}
	if key.Kind == catalog.PrimaryKey && index.NullsNotDistinct {
		return errDefinition("primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	name := cmp.Or(def.Conname, index.Name)
	if err := cmp.Or(c.checkOnePrimaryKey(table, key), c.checkConstraintName(table, name)); err != nil {
		return err
	}
	if name != index.Name {
		c.Notice(pgerr.Notice(`ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, name))
		if _, err := c.claimRelation(table.Scope, name, false); err != nil {
			return err
		}
		index = edit(c, index, func(index *catalog.Index) { index.Name = name })
	}
	c.putKey(*key, index)
	if key.Kind != catalog.PrimaryKey {
		return nil
	}
	return c.setNotNull(table.OID, columnNames(table, keyColumns(index))...)
}

func (c *command) checkUsableForKey(table *catalog.Table, index *catalog.Index) *pgerr.Error {
	unusable := func(format string, args ...any) *pgerr.Error {
		return errWrongType(format, args...).WithDetail("Cannot create a primary key or unique constraint using such an index.")
	}
	reordered := slices.IndexFunc(index.Keys, func(key catalog.IndexKey) bool { return key.Direction != types.Direction{} })
	switch {
	case c.keyOf(index.OID) != nil:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name)
	case index.Table != table.OID:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, index.Name, table.Name)
	case !index.Unique:
		return unusable(`"%s" is not a unique index`, index.Name)
	case slices.Contains(keyColumns(index), 0):
		return unusable(`index "%s" contains expressions`, index.Name)
	case index.Predicate != nil:
		return unusable(`"%s" is a partial index`, index.Name)
	case reordered >= 0:
		return unusable(`index "%s" column number %d does not have default sorting behavior`, index.Name, reordered+1)
	}
	return nil
}

// putKey stores a primary or unique key under the name of the index that enforces it.
func (c *command) putKey(key catalog.Constraint, index *catalog.Index) {
	key.Header, key.Index, key.Columns = c.newHeader(c.table(index.Table), index.Name), index.OID, keyColumns(index)
	c.Put(&key)
}

func (c *command) primaryKey(table types.OID) *catalog.Constraint {
	return first(c.catalog().Constraints(table), func(k *catalog.Constraint) bool { return k.Kind == catalog.PrimaryKey })
}

// checkOnePrimaryKey refuses a new key, which may be nil, if it would be a table's second primary key.
func (c *command) checkOnePrimaryKey(table *catalog.Table, key *catalog.Constraint) error {
	if key != nil && key.Kind == catalog.PrimaryKey && c.primaryKey(table.OID) != nil {
		return errDefinition(`multiple primary keys for table "%s" are not allowed`, table.Name)
	}
	return nil
}

// setNotNull makes columns NOT NULL in a table and those below it that the statement reaches.
func (c *command) setNotNull(oid types.OID, names ...string) error {
	return each(c.reach(oid), func(table *catalog.Table) error {
		return each(names, func(name string) error { return c.requireValues(table, name) })
	})
}

// requireValues makes a column of one table NOT NULL, and checks its rows.
func (c *command) requireValues(table *catalog.Table, name string) error {
	if table.ColumnNamed(name).NotNull {
		return nil
	}
	// The rows are read first: a query may take the catalog's word for it that there are no NULLs.
	if err := c.refuseNulls(table, name); err != nil {
		return err
	}
	c.editColumn(table.OID, name, func(column *catalog.Column) { column.NotNull = true })
	return nil
}

func (c *command) refuseNulls(table *catalog.Table, name string) error {
	if !c.hasRowsToCheck(table) {
		return nil
	}
	if found, err := c.anyRow(table, isNull(table.ColumnNamed(name))); err != nil || !found {
		return err
	}
	return pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, table.Name).
		WithObject(c.catalog().SchemaName(table), table.Name, name, "")
}

// isNull tests a column's own value. For a row, IS NULL would test its fields.
func isNull(column *catalog.Column) string {
	if column.Type.Base().IsRow() {
		return "num_nulls(" + quote.QuoteIdent(column.Name) + ") > 0"
	}
	return quote.QuoteIdent(column.Name) + " IS NULL"
}
