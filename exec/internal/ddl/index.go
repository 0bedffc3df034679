package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

const maxKeyColumns = 32

// indexSpec is an index to be made. Its header has at most a name.
type indexSpec struct {
	catalog.Index
	// key is the primary or unique key that the index enforces, if any. It has no header or columns yet.
	key *catalog.Constraint
	// only leaves the table's partitions without their parts of it.
	only bool
}

func (c *command) createIndex(stmt *pg.IndexStmt) error {
	if stmt.Concurrent {
		if err := c.RefuseInBlock("CREATE INDEX CONCURRENTLY"); err != nil {
			return err
		}
	}
	table, err := c.lockTable(stmt.Relation, txn.Share,
		`cannot create index on relation "%s"`, catalog.Heap, catalog.Partitioned, catalog.Materialized)
	switch {
	case err != nil:
		return err
	case stmt.Concurrent && table.Kind == catalog.Partitioned:
		return errFeature(`cannot create index on partitioned table "%s" concurrently`, table.Name)
	}
	if err := cmp.Or(c.RefuseIfInUse(table, "CREATE INDEX"), checkIndexMethod(stmt),
		checkTablespace(stmt.TableSpace), hint.Index.Check(stmt.Options)); err != nil {
		return err
	}
	spec, err := c.readIndex(table, stmt)
	if err != nil {
		return err
	}
	spec.Hints = hint.With(nil, stmt.Options)
	if stmt.IfNotExists {
		if free, err := c.claimRelation(table.Scope, stmt.Idxname, true); !free {
			return err
		}
	}
	return c.addIndex(spec)
}

// checkIndexMethod accepts btree and hash. Both are built as ordered indexes.
func checkIndexMethod(stmt *pg.IndexStmt) error {
	switch stmt.AccessMethod {
	case "btree":
		return nil
	case "gin", "gist", "spgist", "brin":
		return pgerr.Unsupported(`index access method "%s"`, stmt.AccessMethod)
	case "hash":
	default:
		return errNoMethod(stmt.AccessMethod)
	}
	var lacks string
	switch key := stmt.IndexParams[0].GetIndexElem(); {
	case stmt.Unique:
		lacks = "unique indexes"
	case len(stmt.IndexIncludingParams) > 0:
		lacks = "included columns"
	case len(stmt.IndexParams) > 1:
		lacks = "multicolumn indexes"
	case key.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		lacks = "ASC/DESC options"
	case key.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		lacks = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return errFeature(`access method "hash" does not support %s`, lacks)
}

// checkOperatorClass accepts the classes that order a type as its default does. With the C collation the pattern classes do.
func checkOperatorClass(t types.Type, class []*pg.Node, method string) error {
	if len(class) == 0 {
		if t.Order() == nil || t.Is(types.Unknown) {
			return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Plain(), method).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
		}
		return nil
	}
	name := syntax.Strings(class)[len(class)-1]
	stem, isClass := strings.CutSuffix(name, "_ops")
	stem, isPattern := strings.CutSuffix(stem, "_pattern")
	of, found := types.ByName(stem)
	isText := func(t types.Type) bool { return t.Is(types.Text) || t.Is(types.Varchar) }
	switch {
	case name == "array_ops" && t.Elem != nil:
	case !isClass || !found || isPattern && of.Category != types.CategoryString:
		return pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
	case !of.Is(t) && (!isText(of) || !isText(t)):
		return pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t.Plain())
	}
	return checkOperatorClass(t, nil, method)
}

// unusualClass returns the name of an accepted operator class, unless that is a type's default one.
func unusualClass(class []*pg.Node) string {
	if len(class) > 0 {
		if name := syntax.Strings(class)[len(class)-1]; name == "varchar_ops" || strings.HasSuffix(name, "_pattern_ops") {
			return name
		}
	}
	return ""
}

func (c *command) readIndex(table *catalog.Table, stmt *pg.IndexStmt) (*indexSpec, error) {
	if len(stmt.IndexParams)+len(stmt.IndexIncludingParams) > maxKeyColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
	}
	spec := &indexSpec{Index: catalog.Index{Table: table.OID, Unique: stmt.Unique, NullsNotDistinct: stmt.NullsNotDistinct}}
	spec.Name = stmt.Idxname
	spec.Hash = stmt.AccessMethod == "hash"
	spec.only = stmt.Relation != nil && !stmt.Relation.Inh
	for i, node := range slices.Concat(stmt.IndexParams, stmt.IndexIncludingParams) {
		element := node.GetIndexElem()
		if slices.Contains(systemColumns, element.Name) {
			return nil, errFeature("index creation on system columns is not supported")
		}
		e, err := c.keyPart(table, element.Name, element.Expr, "index expressions", "index expression")
		if err != nil {
			return nil, err
		}
		if i >= len(stmt.IndexParams) {
			spec.Include, err = append(spec.Include, catalog.ColumnID(e.ID)), checkIncluded(element)
		} else {
			spec.Keys = append(spec.Keys, catalog.IndexKey{
				Expression: *binder.Store(e),
				Direction:  binder.Direction(element.Ordering, element.NullsOrdering),
				Class:      unusualClass(element.Opclass),
			})
			err = cmp.Or(checkCollation(e.Type, element.Collation),
				checkOperatorClass(e.Type, element.Opclass, stmt.AccessMethod), hint.Set{}.Check(element.Opclassopts))
		}
		if err != nil {
			return nil, err
		}
	}
	if stmt.WhereClause == nil {
		return spec, nil
	}
	e, err := c.Binder().Condition(stmt.WhereClause, table, "index predicates", "WHERE")
	if err != nil {
		return nil, err
	}
	spec.Predicate = binder.Store(e)
	return spec, c.requireDetachable(e, "index predicate")
}

func checkIncluded(element *pg.IndexElem) error {
	var extra string
	switch {
	case element.Expr != nil:
		return errFeature("expressions are not supported in included columns")
	case len(element.Collation) > 0:
		extra = "a collation"
	case len(element.Opclass) > 0:
		extra = "an operator class"
	case element.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		extra = "ASC/DESC options"
	case element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		extra = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidObjectDefinition, "including column does not support %s", extra)
}

// keyColumns returns the column of each key of an index, or 0 for an expression.
func keyColumns(index *catalog.Index) []catalog.ColumnID {
	ids := make([]catalog.ColumnID, len(index.Keys))
	for i, key := range index.Keys {
		ids[i] = plainColumn(key.Expression)
	}
	return ids
}

// keyName is what an index's default name calls one of its keys.
func (c *command) keyName(key catalog.Expression, table *catalog.Table) (string, error) {
	if id := plainColumn(key); id != 0 {
		return table.ColumnOf(id).Name, nil
	}
	text, err := c.spell(&key, table)
	if err != nil {
		return "", err
	}
	statements, err := parser.Parse("SELECT " + text)
	if err != nil {
		return "", err
	}
	name := syntax.ColumnName(statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val)
	return strings.Replace(name, "?column?", "expr", 1), nil
}

// nameIndex claims the name that an index was given, or a default one.
func (c *command) nameIndex(spec *indexSpec, table *catalog.Table) (string, error) {
	if spec.Name != "" {
		if _, err := c.claimRelation(table.Scope, spec.Name, false); err != nil || spec.key == nil {
			return spec.Name, err
		}
		return spec.Name, c.checkConstraintName(table, spec.Name)
	}
	label := "idx"
	if spec.key != nil {
		label = "key"
		if spec.key.Kind == catalog.PrimaryKey {
			return c.chooseRelationName(table, nil, "pkey")
		}
	}
	var names []string
	add := func(base string) {
		name := base
		for n := 1; slices.Contains(names, name); n++ {
			name = base + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	for _, key := range spec.Keys {
		name, err := c.keyName(key.Expression, table)
		if err != nil {
			return "", err
		}
		add(name)
	}
	for _, name := range columnNames(table, spec.Include) {
		add(name)
	}
	return c.chooseRelationName(table, names, label)
}

// checkCoversPartitionKey makes sure that equal keys of a unique index fall in one partition.
func checkCoversPartitionKey(spec *indexSpec, table *catalog.Table) error {
	if !spec.Unique || table.Key == nil {
		return nil
	}
	kind := "UNIQUE"
	if spec.key != nil && spec.key.Kind == catalog.PrimaryKey {
		kind = "PRIMARY KEY"
	}
	return each(table.Key.Parts, func(part catalog.Expression) error {
		switch id := plainColumn(part); {
		case id == 0:
			return errFeature("unsupported %s constraint with partition key definition", kind).
				WithDetail("%s constraints cannot be used when partition keys include expressions.", kind)
		case !slices.Contains(keyColumns(&spec.Index), id):
			return errFeature("unique constraint on partitioned table must include all partitioning columns").
				WithDetail(`%s constraint on table "%s" lacks column "%s" which is part of the partition key.`,
					kind, table.Name, table.ColumnOf(id).Name)
		}
		return nil
	})
}

// addIndex makes and builds an index, with its constraint and its parts in all partitions.
func (c *command) addIndex(spec *indexSpec) error {
	table := c.table(spec.Table)
	if err := cmp.Or(checkCoversPartitionKey(spec, table), c.checkOnePrimaryKey(table, spec.key)); err != nil {
		return err
	}
	name, err := c.nameIndex(spec, table)
	if err != nil {
		return err
	}
	index := spec.Index
	index.Header = c.newHeader(c.catalog().Object(table.Scope), name)
	if table.Kind == catalog.Heap {
		index.Storage = c.newStorage()
	}
	c.Put(&index)
	if spec.key != nil {
		c.putKey(*spec.key, &index)
	}
	if table.Kind == catalog.Heap {
		return c.BuildIndex(index.OID)
	}
	return each(c.catalog().Partitions(table.OID), func(child *catalog.Table) error {
		if child.Kind == catalog.Foreign && index.Unique {
			return c.requireRemoteIndex(&index, child, errWrongType(`cannot create unique index on partitioned table "%s"`, table.Name))
		} else if spec.only {
			return nil
		}
		return c.extendIndex(&index, child)
	})
}

// keyOf returns the primary or unique key that an index enforces, or nil.
func (c *command) keyOf(index types.OID) *catalog.Constraint {
	return first(catalog.Referrers[*catalog.Constraint](c.catalog(), index), func(k *catalog.Constraint) bool {
		return k.Index == index && k.Kind != catalog.ForeignKey
	})
}

// mapExpressions returns a copy of an index with f applied to its keys and its predicate, which may be nil.
func mapExpressions(index catalog.Index, f func(*catalog.Expression) (*catalog.Expression, error)) (_ catalog.Index, err error) {
	index.Keys = slices.Clone(index.Keys)
	for i := range index.Keys {
		e, err := f(&index.Keys[i].Expression)
		if err != nil {
			return index, err
		}
		index.Keys[i].Expression = *e
	}
	index.Predicate, err = f(index.Predicate)
	return index, err
}

// copyIndex describes an index like the given one for another table with the same column names.
func (c *command) copyIndex(index *catalog.Index, table *catalog.Table) (*indexSpec, error) {
	m := mapping{c.table(index.Table), table}
	copied, err := mapExpressions(*index, m.stored)
	copied.Header, copied.Table, copied.Storage, copied.Parent, copied.Include = catalog.Header{}, table.OID, 0, 0, m.columns(index.Include)
	spec := &indexSpec{Index: copied}
	if key := c.keyOf(index.OID); key != nil {
		spec.key = &catalog.Constraint{Kind: key.Kind, Deferrable: key.Deferrable, InitiallyDeferred: key.InitiallyDeferred}
	}
	return spec, err
}
