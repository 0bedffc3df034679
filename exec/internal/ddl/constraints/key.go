package constraints

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// IsKey reports whether a constraint is a primary or a unique key.
func IsKey(def *pg.Constraint) bool {
	return def.Contype == pg.ConstrType_CONSTR_PRIMARY || def.Contype == pg.ConstrType_CONSTR_UNIQUE
}

func sameKey(a, b *pg.Constraint) bool {
	same := func(x, y []*pg.Node) bool { return slices.Equal(syntax.Strings(x), syntax.Strings(y)) }
	return IsKey(a) && IsKey(b) && same(a.Keys, b.Keys) && same(a.Including, b.Including) &&
		a.NullsNotDistinct == b.NullsNotDistinct && a.Deferrable == b.Deferrable && a.Initdeferred == b.Initdeferred
}

func columnElement(name string) *pg.Node {
	return &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{
		Name: name, Ordering: pg.SortByDir_SORTBY_DEFAULT, NullsOrdering: pg.SortByNulls_SORTBY_NULLS_DEFAULT,
	}}}
}

func addKey(c *command.Command, table *catalog.Table, key *catalog.Constraint, def *pg.Constraint, kind string) error {
	stmt := &pg.IndexStmt{Idxname: def.Conname, AccessMethod: "btree", Unique: true, NullsNotDistinct: def.NullsNotDistinct}
	keys := syntax.Strings(def.Keys)
	for i, name := range slices.Concat(keys, syntax.Strings(def.Including)) {
		element := columnElement(name)
		switch missing := table.Position(name) < 0 && !slices.Contains(command.SystemColumns, name); {
		case missing && key.Kind == catalog.PrimaryKey && table.OID != c.Fresh:
			return command.ErrNoColumn(table, name)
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
	spec, err := indexes.Read(c, table, stmt)
	if err := cmp.Or(err, hint.Index.Check(def.Options), command.CheckTablespace(def.Indexspace)); err != nil {
		return err
	}
	spec.Constraint, spec.Only, spec.Hints = key, c.Only, hint.With(nil, def.Options)
	if err := indexes.Add(c, spec); err != nil || key.Kind != catalog.PrimaryKey {
		return err
	}
	return SetNotNull(c, table.OID, keys...)
}

func addKeyUsingIndex(c *command.Command, table *catalog.Table, key *catalog.Constraint, def *pg.Constraint) error {
	if table.Kind == catalog.Partitioned {
		return command.ErrFeature("ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables")
	}
	object := c.Catalog().Named(catalog.Name{Scope: table.Scope, Namespace: catalog.Relations, Name: def.Indexname})
	if object == nil {
		return pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, def.Indexname).At(def.Location)
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return command.ErrWrongType(`"%s" is not an index`, def.Indexname)
	}
	if err := checkUsableForKey(c, table, index); err != nil {
		return err.At(def.Location)
	}
	if key.Kind == catalog.PrimaryKey && index.NullsNotDistinct {
		return command.ErrDefinition("primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	name := cmp.Or(def.Conname, index.Name)
	if err := cmp.Or(indexes.CheckOnePrimaryKey(c, table, key), c.CheckConstraintName(table, name)); err != nil {
		return err
	}
	if name != index.Name {
		c.Notice(pgerr.Notice(`ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, name))
		if _, err := c.ClaimRelation(table.Scope, name, false); err != nil {
			return err
		}
		index = command.Edit(c, index, func(index *catalog.Index) { index.Name = name })
	}
	indexes.PutKey(c, *key, index)
	if key.Kind != catalog.PrimaryKey {
		return nil
	}
	return SetNotNull(c, table.OID, expressions.ColumnNames(table, expressions.KeyColumns(index))...)
}

func checkUsableForKey(c *command.Command, table *catalog.Table, index *catalog.Index) *pgerr.Error {
	unusable := func(format string, args ...any) *pgerr.Error {
		return command.ErrWrongType(format, args...).WithDetail("Cannot create a primary key or unique constraint using such an index.")
	}
	reordered := slices.IndexFunc(index.Keys, func(key catalog.IndexKey) bool { return key.Direction != types.Direction{} })
	switch {
	case c.KeyOf(index.OID) != nil:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name)
	case index.Table != table.OID:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, index.Name, table.Name)
	case index.Invalid:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is not valid`, index.Name)
	case !index.Unique:
		return unusable(`"%s" is not a unique index`, index.Name)
	case slices.Contains(expressions.KeyColumns(index), 0):
		return unusable(`index "%s" contains expressions`, index.Name)
	case index.Predicate != nil:
		return unusable(`"%s" is a partial index`, index.Name)
	case reordered >= 0:
		return unusable(`index "%s" column number %d does not have default sorting behavior`, index.Name, reordered+1)
	}
	return nil
}
