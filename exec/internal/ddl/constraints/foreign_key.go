package constraints

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func foreignKeyColumns(table *catalog.Table, nodes []*pg.Node) (ids []catalog.ColumnID, err error) {
	for _, name := range syntax.Strings(nodes) {
		switch column := table.ColumnNamed(name); {
		case slices.Contains(command.SystemColumns, name):
			return nil, command.ErrFeature("system columns cannot be used in foreign keys")
		case column == nil:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		case len(ids) == command.MaxKeyColumns:
			return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d keys in a foreign key", command.MaxKeyColumns)
		default:
			ids = append(ids, column.ID)
		}
	}
	return ids, nil
}

func addForeignKey(c *command.Command, table *catalog.Table, def *pg.Constraint) error {
	mayRefer := func(o catalog.Object) error { return c.Names().CheckColumns(o, catalog.References, nil) }
	target, err := c.Permitting(mayRefer).LockTable(def.Pktable, txn.ShareRowExclusive,
		`referenced relation "%s" is not a table`, catalog.Heap, catalog.Partitioned)
	notValid := def.SkipValidation && table.OID != c.Fresh
	switch {
	case err != nil:
		return err
	case notValid && table.Kind == catalog.Partitioned:
		return command.ErrWrongType(`cannot add NOT VALID foreign key on partitioned table "%s" referencing relation "%s"`, table.Name, target.Name).
			WithDetail("This feature is not yet supported on partitioned tables.")
	case table.Temporary && !target.Temporary:
		return command.ErrDefinition("constraints on temporary tables may reference only temporary tables")
	case target.Temporary && !table.Temporary:
		return command.ErrDefinition("constraints on permanent tables may reference only permanent tables")
	}
	key := &catalog.Constraint{
		Kind: catalog.ForeignKey, Target: target.OID, NotValid: notValid, Deferrable: def.Deferrable, InitiallyDeferred: def.Initdeferred,
		MatchFull: def.FkMatchtype == "f", OnUpdate: catalog.Action(def.FkUpdAction[0]), OnDelete: catalog.Action(def.FkDelAction[0]),
	}
	if err := readReferringColumns(key, table, def); err != nil {
		return err
	}
	if err := findTargetKey(c, key, target, def.PkAttrs); err != nil {
		return err
	}
	if err := c.Names().CheckColumns(target, catalog.References, key.TargetColumns); err != nil {
		return err
	}
	if len(key.Columns) != len(key.TargetColumns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	name, err := nameConstraint(c, table, def.Conname, key.Columns, "fkey")
	if err != nil {
		return err
	}
	key.Header = c.NewHeader(table, name)
	if err := cmp.Or(checkKeyTypes(c, key), shards.RefuseForeignKey(c, table.OID), shards.RefuseForeignKey(c, target.OID)); err != nil {
		return err
	}
	c.Put(key)
	if notValid {
		return nil
	}
	return validate.ForeignKey(c, key, table.OID)
}

func readReferringColumns(key *catalog.Constraint, table *catalog.Table, def *pg.Constraint) (err error) {
	if key.Columns, err = foreignKeyColumns(table, def.FkAttrs); err != nil {
		return err
	}
	if key.DeleteSets, err = foreignKeyColumns(table, def.FkDelSetCols); err != nil {
		return err
	}
	if id := command.First(key.DeleteSets, func(id catalog.ColumnID) bool { return !slices.Contains(key.Columns, id) }); id != 0 {
		return pgerr.New(pgerr.InvalidColumnReference,
			`column "%s" referenced in ON DELETE SET action must be part of foreign key`, table.ColumnOf(id).Name)
	}
	sets := func(action catalog.Action) bool { return action == catalog.SetNull || action == catalog.SetDefault }
	const invalid = "invalid %s action for foreign key constraint containing generated column"
	switch {
	case !slices.ContainsFunc(key.Columns, func(id catalog.ColumnID) bool { return table.ColumnOf(id).Generated }):
	case sets(key.OnUpdate) || key.OnUpdate == catalog.Cascade:
		return command.ErrSyntax(invalid, "ON UPDATE")
	case sets(key.OnDelete):
		return command.ErrSyntax(invalid, "ON DELETE")
	}
	return nil
}

// findTargetKey sets the columns that a foreign key refers to, and the unique index over them.
func findTargetKey(c *command.Command, key *catalog.Constraint, target *catalog.Table, columns []*pg.Node) (err error) {
	if len(columns) == 0 {
		switch primary := c.PrimaryKey(target.OID); {
		case primary == nil || !c.Catalog().Complete(catalog.Get[*catalog.Index](c.Catalog(), primary.Index)):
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
	for _, index := range c.Catalog().Indexes(target.OID) {
		if !index.Unique || index.Predicate != nil || !c.Catalog().Complete(index) ||
			!slices.Equal(wanted, slices.Sorted(slices.Values(expressions.KeyColumns(index)))) {
			continue
		}
		if unique := c.KeyOf(index.OID); unique == nil || !unique.Deferrable {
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

func checkKeyTypes(c *command.Command, key *catalog.Constraint) error {
	for i, id := range key.Columns {
		if from, to := c.Table(key.Scope).ColumnOf(id), c.Table(key.Target).ColumnOf(key.TargetColumns[i]); !canRefer(from.Type, to.Type) {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, key.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type.Plain(), to.Type.Plain())
		}
	}
	return nil
}
