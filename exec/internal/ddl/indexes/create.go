// Package indexes defines and builds indexes. Each local partition has a part of its parent's index.
package indexes

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Spec is an index to be made. Its header has at most a name.
type Spec struct {
	catalog.Index
	// Constraint is the primary or unique key that the index enforces, if any. It has no header or columns yet.
	Constraint *catalog.Constraint
	// Only leaves the table's partitions without their parts of it.
	Only bool
}

// Create runs CREATE INDEX.
func Create(c *command.Command, stmt *pg.IndexStmt) error {
	mode, tag := txn.Share, "CREATE INDEX"
	if stmt.Concurrent {
		mode, tag = txn.ShareUpdateExclusive, "CREATE INDEX CONCURRENTLY"
		if err := c.RefuseInBlock(tag); err != nil {
			return err
		}
	}
	table, err := c.LockTable(stmt.Relation, mode,
		`cannot create index on relation "%s"`, catalog.Heap, catalog.Partitioned, catalog.Materialized)
	switch {
	case err != nil:
		return err
	case stmt.Concurrent && table.Kind == catalog.Partitioned:
		return command.ErrFeature(`cannot create index on partitioned table "%s" concurrently`, table.Name)
	}
	if err := cmp.Or(c.RefuseIfInUse(table, "CREATE INDEX"), CheckMethod(stmt, false),
		command.CheckTablespace(stmt.TableSpace), hint.Index.Check(stmt.Options)); err != nil {
		return err
	}
	spec, err := Read(c, table, stmt)
	if err != nil {
		return err
	}
	spec.Hints = hint.With(nil, stmt.Options)
	if stmt.IfNotExists {
		if free, err := c.ClaimRelation(table.Scope, stmt.Idxname, true); !free {
			return err
		}
	}
	defer report(c, tag, table.OID, 0)()
	if stmt.Concurrent && !table.Temporary { // no one else writes a temporary table
		return createConcurrently(c, spec, table)
	}
	return Add(c, spec)
}

// report shows a command in pg_stat_progress_create_index until end is called.
func report(c *command.Command, tag string, table, index types.OID) (end func()) {
	p := progress.Index{Command: tag, Phase: "initializing", Table: table, Index: index}
	if c.Table(table).Kind == catalog.Partitioned {
		p.Partitions.Total = int64(len(c.Heaps(table)))
	}
	return c.IndexProgress().Start(p)
}

// Read binds the keys and the predicate of an index.
func Read(c *command.Command, table *catalog.Table, stmt *pg.IndexStmt) (*Spec, error) {
	if len(stmt.IndexParams)+len(stmt.IndexIncludingParams) > command.MaxKeyColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", command.MaxKeyColumns)
	}
	spec := &Spec{Index: catalog.Index{Table: table.OID, Unique: stmt.Unique, NullsNotDistinct: stmt.NullsNotDistinct}}
	spec.Name = stmt.Idxname
	if spec.Hash = stmt.AccessMethod == "hash"; !index.MethodNamed(stmt.AccessMethod).Ordered {
		spec.AccessMethod = stmt.AccessMethod
	}
	spec.Only = stmt.Relation != nil && !stmt.Relation.Inh
	for i, node := range slices.Concat(stmt.IndexParams, stmt.IndexIncludingParams) {
		element := node.GetIndexElem()
		if slices.Contains(command.SystemColumns, element.Name) {
			return nil, command.ErrFeature("index creation on system columns is not supported")
		}
		e, err := expressions.KeyPart(c, table, element.Name, element.Expr, "index expressions", "index expression")
		if err == nil && i < len(stmt.IndexParams) {
			e, err = c.Binder().Collate(e, element.Collation)
		}
		if err != nil {
			return nil, err
		}
		if i >= len(stmt.IndexParams) {
			spec.Include, err = append(spec.Include, catalog.ColumnID(e.ID)), checkIncluded(element)
		} else {
			spec.Keys = append(spec.Keys, catalog.IndexKey{
				Expression:   *binder.Store(e),
				Direction:    binder.Direction(element.Ordering, element.NullsOrdering),
				ClassOptions: hint.With(nil, element.Opclassopts),
			})
			err = cmp.Or(c.PinTypes(e.Type), checkDeterministic(e.Type, stmt.AccessMethod),
				chooseClass(c, &spec.Keys[i], e.Type, element.Opclass, stmt.AccessMethod), hint.OfClass(stmt.AccessMethod).Check(element.Opclassopts))
		}
		if err != nil {
			return nil, err
		}
	}
	if stmt.WhereClause != nil {
		e, err := c.Binder().Condition(stmt.WhereClause, table, "index predicates", "WHERE")
		if err != nil {
			return nil, err
		} else if err := expressions.RequireImmutable(e, "index predicate"); err != nil {
			return nil, err
		}
		spec.Predicate = binder.Store(e)
	}
	return spec, recordSettings(c, &spec.Index)
}

// keySettings are those that a function which is called immutable most often depends on all the same.
var keySettings = []string{
	"search_path", "TimeZone", "DateStyle", "IntervalStyle", "extra_float_digits", "bytea_output", "default_text_search_config",
}

// recordSettings has the functions that an index calls give the same keys in every session, and after a restart.
func recordSettings(c *command.Command, index *catalog.Index) error {
	isRoutine := func(oid types.OID) bool { return catalog.Get[*catalog.Routine](c.Catalog(), oid) != nil }
	if !slices.ContainsFunc(index.References(), isRoutine) {
		return nil
	}
	return command.Each(keySettings, func(name string) error {
		value, err := c.Setting(name)
		index.Settings = append(index.Settings, catalog.Option{Name: name, Value: value})
		return err
	})
}

func checkIncluded(element *pg.IndexElem) error {
	var extra string
	switch {
	case element.Expr != nil:
		return command.ErrFeature("expressions are not supported in included columns")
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

// nameIndex claims the name that an index was given, or a default one.
func nameIndex(c *command.Command, spec *Spec, table *catalog.Table) (string, error) {
	if spec.Name != "" {
		if _, err := c.ClaimRelation(table.Scope, spec.Name, false); err != nil || spec.Constraint == nil {
			return spec.Name, err
		}
		return spec.Name, c.CheckConstraintName(table, spec.Name)
	}
	label := "idx"
	if spec.Constraint != nil {
		switch label = "key"; spec.Constraint.Kind {
		case catalog.Exclusion:
			label = "excl"
		case catalog.PrimaryKey:
			return c.ChooseRelationName(table, nil, "pkey")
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
		name, err := expressions.KeyName(c, key.Expression, table)
		if err != nil {
			return "", err
		}
		add(name)
	}
	for _, name := range expressions.ColumnNames(table, spec.Include) {
		add(name)
	}
	return c.ChooseRelationName(table, names, label)
}

// checkCoversPartitionKey makes sure that equal keys of a unique index fall in one partition.
func checkCoversPartitionKey(spec *Spec, table *catalog.Table) error {
	if !spec.Unique || table.Key == nil {
		return nil
	}
	kind := "UNIQUE"
	if spec.Constraint != nil && spec.Constraint.Kind == catalog.PrimaryKey {
		kind = "PRIMARY KEY"
	}
	return command.Each(table.Key.Parts, func(part catalog.Expression) error {
		switch id := expressions.PlainColumn(part); {
		case id == 0:
			return command.ErrFeature("unsupported %s constraint with partition key definition", kind).
				WithDetail("%s constraints cannot be used when partition keys include expressions.", kind)
		case !slices.Contains(expressions.KeyColumns(&spec.Index), id):
			return command.ErrFeature("unique constraint on partitioned table must include all partitioning columns").
				WithDetail(`%s constraint on table "%s" lacks column "%s" which is part of the partition key.`,
					kind, table.Name, table.ColumnOf(id).Name)
		}
		return nil
	})
}

// Add makes and builds an index, with its constraint and its parts in all partitions.
func Add(c *command.Command, spec *Spec) error {
	table := c.Table(spec.Table)
	if err := cmp.Or(checkCoversPartitionKey(spec, table), CheckOnePrimaryKey(c, table, spec.Constraint)); err != nil {
		return err
	}
	name, err := nameIndex(c, spec, table)
	if err != nil {
		return err
	}
	index := spec.Index
	index.Header = c.NewHeader(c.Catalog().Object(table.Scope), name)
	if table.Kind == catalog.Heap {
		index.Storage = c.NewStorage()
	}
	c.Put(&index)
	if spec.Constraint != nil {
		PutKey(c, *spec.Constraint, &index)
	}
	if table.Kind == catalog.Heap {
		return c.BuildIndex(index.OID)
	}
	return command.Each(c.Catalog().Partitions(table.OID), func(child *catalog.Table) error {
		if child.Kind == catalog.Foreign && index.Unique {
			return shards.RequireIndex(c, &index, child, command.ErrWrongType(`cannot create unique index on partitioned table "%s"`, table.Name))
		} else if spec.Only {
			return nil
		}
		return Extend(c, &index, child)
	})
}

// MapExpressions returns a copy of an index with f applied to its keys and its predicate, which may be nil.
func MapExpressions(index catalog.Index, f func(*catalog.Expression) (*catalog.Expression, error)) (_ catalog.Index, err error) {
	index.Keys = slices.Clone(index.Keys)
	for i := range index.Keys {
		e, err := f(&index.Keys[i].Expression)
		if err != nil {
			return index, err
		}
		index.Keys[i].Expression = *e
		if index.Keys[i].Excludes, err = f(index.Keys[i].Excludes); err != nil {
			return index, err
		}
	}
	index.Predicate, err = f(index.Predicate)
	return index, err
}

// Copy describes an index like the given one for another table with the same column names.
func Copy(c *command.Command, index *catalog.Index, table *catalog.Table) (*Spec, error) {
	m := expressions.Map(c.Table(index.Table), table)
	copied, err := MapExpressions(*index, m.Stored)
	copied.Header, copied.Table, copied.Storage, copied.Parent, copied.Include = catalog.Header{}, table.OID, 0, 0, m.Columns(index.Include)
	copied.MarkValid()
	spec := &Spec{Index: copied}
	if key := c.KeyOf(index.OID); key != nil {
		spec.Constraint = &catalog.Constraint{Kind: key.Kind, Deferrable: key.Deferrable, InitiallyDeferred: key.InitiallyDeferred}
	}
	return spec, err
}

// PutKey stores a primary or unique key under the name of the index that enforces it.
func PutKey(c *command.Command, key catalog.Constraint, index *catalog.Index) {
	key.Header, key.Index, key.Columns = c.NewHeader(c.Table(index.Table), index.Name), index.OID, expressions.KeyColumns(index)
	c.Put(&key)
}

// CheckOnePrimaryKey refuses a new key, which may be nil, if it would be a table's second primary key.
func CheckOnePrimaryKey(c *command.Command, table *catalog.Table, key *catalog.Constraint) error {
	if key != nil && key.Kind == catalog.PrimaryKey && c.PrimaryKey(table.OID) != nil {
		return command.ErrDefinition(`multiple primary keys for table "%s" are not allowed`, table.Name)
	}
	return nil
}

// checkDeterministic keeps strings that are equal without being alike to the methods that go by their order alone.
func checkDeterministic(t types.Type, method string) error {
	if t.Collation.Deterministic() || method == "btree" || method == "hash" {
		return nil
	}
	return pgerr.Unsupported("a nondeterministic collation in a %s index", method)
}
