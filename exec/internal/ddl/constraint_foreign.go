package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func foreignKeyColumns(table *catalog.Table, nodes []*pg.Node) (ids []catalog.ColumnID, err error) {
	for _, name := range syntax.Strings(nodes) {
		switch column := table.ColumnNamed(name); {
		case slices.Contains(systemColumns, name):
			return nil, errFeature("system columns cannot be used in foreign keys")
		case column == nil:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		case len(ids) == maxKeyColumns:
			return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d keys in a foreign key", maxKeyColumns)
		default:
			ids = append(ids, column.ID)
		}
	}
	return ids, nil
}

func (c *command) addForeignKey(table *catalog.Table, def *pg.Constraint) error {
	mayRefer := func(o catalog.Object) error { return c.Names().CheckColumns(o, catalog.References, nil) }
	target, err := c.permitting(mayRefer).lockTable(def.Pktable, txn.ShareRowExclusive,
		`referenced relation "%s" is not a table`, catalog.Heap, catalog.Partitioned)
	notValid := def.SkipValidation && table.OID != c.fresh
	switch {
	case err != nil:
		return err
	case notValid && table.Kind == catalog.Partitioned:
		return errWrongType(`cannot add NOT VALID foreign key on partitioned table "%s" referencing relation "%s"`, table.Name, target.Name).
			WithDetail("This feature is not yet supported on partitioned tables.")
	case table.Temporary && !target.Temporary:
		return errDefinition("constraints on temporary tables may reference only temporary tables")
	case target.Temporary && !table.Temporary:
		return errDefinition("constraints on permanent tables may reference only permanent tables")
	}
	key := &catalog.Constraint{
		Kind: catalog.ForeignKey, Target: target.OID, NotValid: notValid, Deferrable: def.Deferrable, InitiallyDeferred: def.Initdeferred,
		MatchFull: def.FkMatchtype == "f", OnUpdate: catalog.Action(def.FkUpdAction[0]), OnDelete: catalog.Action(def.FkDelAction[0]),
	}
	if err := readReferringColumns(key, table, def); err != nil {
		return err
	}
	if err := c.findTargetKey(key, target, def.PkAttrs); err != nil {
		return err
	}
	if err := c.Names().CheckColumns(target, catalog.References, key.TargetColumns); err != nil {
		return err
	}
	if len(key.Columns) != len(key.TargetColumns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	name, err := c.nameConstraint(table, def.Conname, key.Columns, "fkey")
	if err != nil {
		return err
	}
	key.Header = c.newHeader(table, name)
	if err := cmp.Or(c.checkKeyTypes(key), c.refuseForeignPartitions(table.OID), c.refuseForeignPartitions(target.OID)); err != nil {
		return err
	}
	c.Put(key)
	if notValid {
		return nil
	}
	return c.checkReferences(key, table.OID)
}

// refuseForeignPartitions fails if a table that is to obey a foreign key has rows elsewhere.
func (c *command) refuseForeignPartitions(oid types.OID) error {
	if t := first(c.family(oid), func(t *catalog.Table) bool { return t.Kind == catalog.Foreign }); t != nil {
		return errWrongType("foreign key constraints are not supported on foreign tables")
	}
	return nil
}

func readReferringColumns(key *catalog.Constraint, table *catalog.Table, def *pg.Constraint) (err error) {
	if key.Columns, err = foreignKeyColumns(table, def.FkAttrs); err != nil {
		return err
	}
	if key.DeleteSets, err = foreignKeyColumns(table, def.FkDelSetCols); err != nil {
		return err
	}
	if id := first(key.DeleteSets, func(id catalog.ColumnID) bool { return !slices.Contains(key.Columns, id) }); id != 0 {
		return pgerr.New(pgerr.InvalidColumnReference,
			`column "%s" referenced in ON DELETE SET action must be part of foreign key`, table.ColumnOf(id).Name)
	}
	sets := func(action catalog.Action) bool { return action == catalog.SetNull || action == catalog.SetDefault }
	const invalid = "invalid %s action for foreign key constraint containing generated column"
	switch {
	case !slices.ContainsFunc(key.Columns, func(id catalog.ColumnID) bool { return table.ColumnOf(id).Generated }):
	case sets(key.OnUpdate) || key.OnUpdate == catalog.Cascade:
		return errSyntax(invalid, "ON UPDATE")
	case sets(key.OnDelete):
		return errSyntax(invalid, "ON DELETE")
	}
	return nil
}

// findTargetKey sets the columns that a foreign key refers to, and the unique index over them.
func (c *command) findTargetKey(key *catalog.Constraint, target *catalog.Table, columns []*pg.Node) (err error) {
	if len(columns) == 0 {
		switch primary := c.primaryKey(target.OID); {
		case primary == nil || !c.catalog().Complete(catalog.Get[*catalog.Index](c.catalog(), primary.Index)):
			return pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, target.Name)
		case primary.Deferrable:
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
				`cannot use a deferrable primary key for referenced table "%s"`, target.Name)
		default:
			key.TargetColumns, key.Index = primary.Columns, primary.Index
			return nil
		}
	}
	if key.TargetColumns, err = foreignKeyColumns(target, columns); err != nil {
		return err
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(key.TargetColumns)))
	if len(wanted) < len(key.TargetColumns) {
		return pgerr.New(pgerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	err = pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, target.Name)
	for _, index := range c.catalog().Indexes(target.OID) {
		if !index.Unique || index.Predicate != nil || !c.catalog().Complete(index) ||
			!slices.Equal(wanted, slices.Sorted(slices.Values(keyColumns(index)))) {
			continue
		}
		if unique := c.keyOf(index.OID); unique == nil || !unique.Deferrable {
			key.Index = index.OID
			return nil
		}
		err = pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			`cannot use a deferrable unique constraint for referenced table "%s"`, target.Name)
	}
	return err
}

// comparableTypes are the groups of types whose members can be compared with each other directly.
var comparableTypes = [][]string{{"int2", "int4", "int8"}, {"float4", "float8"}, {"date", "timestamp", "timestamptz"}}

// canRefer reports whether values of one type can be looked up in a unique index over another.
func canRefer(from, to types.Type) bool {
	cast := builtin.FindCast(from, to)
	return from.Is(to) || cast != nil && cast.Cast == builtin.Implicit ||
		slices.ContainsFunc(comparableTypes, func(group []string) bool {
			return slices.Contains(group, from.Name) && slices.Contains(group, to.Name)
		})
}

func (c *command) checkKeyTypes(key *catalog.Constraint) error {
	for i, id := range key.Columns {
		if from, to := c.table(key.Scope).ColumnOf(id), c.table(key.Target).ColumnOf(key.TargetColumns[i]); !canRefer(from.Type, to.Type) {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, key.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type.Plain(), to.Type.Plain())
		}
	}
	return nil
}

// firstReference returns the first whole key in from that has a match in to, or that has none. It spells it as (a, b)=(1, 2).
// The tables are those of the foreign key, or partitions of them.
func (c *command) firstReference(key *catalog.Constraint, from, to *catalog.Table, matched bool) (string, error) {
	names, target := columnNames(c.table(key.Scope), key.Columns), c.table(key.Target)
	var values, present, equal []string
	for i, name := range names {
		value, other := "f."+quote.QuoteIdent(name), target.ColumnOf(key.TargetColumns[i])
		values = append(values, value)
		present = append(present, value+" IS NOT NULL")
		if other.Type.Category == types.CategoryString { // the target's type decides whether trailing spaces count
			value += "::" + expr.TypeName(other.Type.Base().Plain())
		}
		equal = append(equal, "t."+quote.QuoteIdent(other.Name)+" = "+value)
	}
	test := "NOT EXISTS"
	if matched {
		test = "EXISTS"
	}
	row, err := c.FirstRow(fmt.Sprintf("SELECT %s FROM %s f WHERE %s AND %s (SELECT 1 FROM %s t WHERE %s) LIMIT 1", strings.Join(values, ", "),
		c.catalog().OwnRows(from), strings.Join(present, " AND "), test, c.catalog().OwnRows(to), strings.Join(equal, " AND ")))
	if row == nil {
		return "", err
	}
	return fmt.Sprintf("(%s)=(%s)", strings.Join(names, ", "), strings.Join(row, ", ")), err
}

// checkReferences fails if a row in or below a table violates a foreign key that binds it.
func (c *command) checkReferences(key *catalog.Constraint, oid types.OID) error {
	target := c.table(key.Target)
	var nulls []string
	for _, name := range columnNames(c.table(key.Scope), key.Columns) {
		nulls = append(nulls, quote.QuoteIdent(name)+" IS NULL")
	}
	return each(c.heaps(oid), func(table *catalog.Table) error {
		violation := pgerr.New(pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, table.Name, key.Name).
			WithObject(c.catalog().SchemaName(table), table.Name, "", key.Name)
		if key.MatchFull && len(nulls) > 1 {
			mixed := fmt.Sprintf("(%s) AND NOT (%s)", strings.Join(nulls, " OR "), strings.Join(nulls, " AND "))
			if found, err := c.anyRow(table, mixed); err != nil || found {
				return cmp.Or[error](err, violation.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values."))
			}
		}
		orphan, err := c.firstReference(key, table, target, false)
		if err != nil || orphan == "" {
			return err
		}
		return violation.WithDetail(`Key %s is not present in table "%s".`, orphan, target.Name)
	})
}

// foreignKeysFrom lists the foreign keys of a table and of its ancestors, all of which bind its rows.
func (c *command) foreignKeysFrom(oid types.OID) (keys []*catalog.Constraint) {
	for _, table := range c.catalog().Lineage(oid) {
		keys = append(keys, c.catalog().Constraints(table.OID)...)
	}
	return slices.DeleteFunc(keys, func(k *catalog.Constraint) bool { return k.Kind != catalog.ForeignKey })
}
