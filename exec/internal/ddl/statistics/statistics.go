// Package statistics defines the objects of CREATE STATISTICS, which are kept for dumps. The planner takes its own samples.
package statistics

import (
	"cmp"
	"maps"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

const (
	maxKeys   = 8
	maxTarget = 10000
)

func errDefinition(message string) error {
	return pgerr.New(pgerr.InvalidObjectDefinition, "%s", message)
}

// Create runs CREATE STATISTICS.
func Create(c *command.Command, stmt *pg.CreateStatsStmt) error {
	if len(stmt.Relations) != 1 || stmt.Relations[0].GetRangeVar() == nil {
		return command.ErrFeature("only a single relation is allowed in CREATE STATISTICS")
	}
	table, err := c.LockTable(stmt.Relations[0].GetRangeVar(), txn.ShareUpdateExclusive, `cannot define statistics for relation "%s"`,
		catalog.Heap, catalog.Partitioned, catalog.Materialized, catalog.Foreign)
	if err != nil {
		return err
	}
	o, schema := &catalog.Statistics{Table: table.OID, Target: -1}, c.Catalog().Object(table.Scope)
	if stmt.Defnames != nil {
		if schema, o.Name, err = c.SchemaFor(stmt.Defnames); err != nil {
			return err
		}
		taken := pgerr.New(pgerr.DuplicateObject, `statistics object "%s" already exists`, o.Name)
		if free, err := c.ClaimOr(schema.Head().OID, catalog.ClassStatistics, o.Name, stmt.IfNotExists, taken); !free {
			return err
		}
	}
	if o.Keys, err = readKeys(c, table, stmt.Exprs); err != nil {
		return err
	}
	if o.Kinds, err = readKinds(syntax.Strings(stmt.StatTypes), o.Keys); err != nil {
		return err
	}
	return add(c, o, schema)
}

// add stores one that has at most a name for a header.
func add(c *command.Command, o *catalog.Statistics, schema catalog.Object) (err error) {
	table := c.Table(o.Table)
	if o.Name == "" {
		var names []string
		for _, key := range o.Keys {
			if names = append(names, "expr"); expressions.PlainColumn(key) != 0 {
				names[len(names)-1] = table.ColumnOf(key.Columns[0]).Name
			}
		}
		o.Name, err = command.ChooseName(table.Name, names, "stat", func(name string) (bool, error) {
			return c.Claim(schema.Head().OID, catalog.ClassStatistics, name)
		})
	}
	rank := func(key catalog.Expression) int { return int(cmp.Or(expressions.PlainColumn(key), math.MaxUint16)) }
	slices.SortStableFunc(o.Keys, func(a, b catalog.Expression) int { return rank(a) - rank(b) })
	o.Header = c.NewHeader(schema, o.Name)
	if o.Temporary = o.Temporary || table.Temporary; err == nil {
		c.Put(o)
	}
	return err
}

func readKeys(c *command.Command, table *catalog.Table, nodes []*pg.Node) (keys []catalog.Expression, err error) {
	if len(nodes) > maxKeys {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d columns in statistics", maxKeys)
	}
	for _, node := range nodes {
		var e *expr.Expr
		switch element := node.GetStatsElem(); {
		case slices.Contains(command.SystemColumns, element.Name):
			err = command.ErrFeature("statistics creation on system columns is not supported")
		case element.Expr == nil:
			e, err = expressions.KeyPart(c, table, element.Name, nil, "", "")
		default:
			e, err = c.Binder().Expression(element.Expr, table, "statistics expressions")
		}
		if err != nil {
			return nil, err
		}
		key, err := expressions.Store(c, e)
		switch kind := map[bool]string{true: "column name", false: "expression"}[e.Op == expr.Column]; {
		case err != nil:
			return nil, err
		case e.Op == expr.Column && e.Type.Order() == nil:
			return nil, command.ErrFeature(`column "%s" cannot be used in statistics because its type %s has no default btree operator class`,
				table.ColumnOf(key.Columns[0]).Name, e.Type)
		case slices.ContainsFunc(keys, func(other catalog.Expression) bool { return other.SQL == key.SQL }):
			return nil, pgerr.New(pgerr.DuplicateColumn, "duplicate %s in statistics definition", kind)
		}
		keys = append(keys, *key)
	}
	return keys, nil
}

func readKinds(names []string, keys []catalog.Expression) (kinds string, _ error) {
	computes := slices.ContainsFunc(keys, func(key catalog.Expression) bool { return expressions.PlainColumn(key) == 0 })
	for _, name := range names {
		if !slices.Contains(slices.Collect(maps.Values(deparse.StatisticsKinds)), name) {
			return "", command.ErrSyntax(`unrecognized statistics kind "%s"`, name)
		}
	}
	switch {
	case len(keys) > 1:
	case !computes:
		return "", errDefinition("extended statistics require at least 2 columns")
	case len(names) > 0:
		return "", command.ErrFeature("when building statistics on a single expression, statistics kinds may not be specified")
	default:
		return "e", nil
	}
	for _, letter := range slices.Sorted(maps.Keys(deparse.StatisticsKinds)) {
		if len(names) == 0 || slices.Contains(names, deparse.StatisticsKinds[letter]) {
			kinds += string(letter)
		}
	}
	if computes {
		kinds += "e"
	}
	return kinds, nil
}

// Lock finds one by its dotted name.
func Lock(c *command.Command, path []*pg.Node, mode txn.Mode) (catalog.Object, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	if err != nil {
		return nil, err
	}
	return c.LockFound(mode, func() (catalog.Object, error) {
		if o := c.Names().Lookup(catalog.ClassStatistics.Namespace(), name); o != nil {
			return o, c.Names().CheckSchemaOf(name)
		}
		return nil, pgerr.New(pgerr.UndefinedObject, `statistics object "%s" does not exist`, name)
	})
}

// Alter runs ALTER STATISTICS SET STATISTICS.
func Alter(c *command.Command, stmt *pg.AlterStatsStmt) error {
	target := min(stmt.Stxstattarget, maxTarget)
	if target < -1 {
		return command.ErrParameter("statistics target %d is too low", target)
	} else if target < stmt.Stxstattarget {
		c.Warn(pgerr.InvalidParameterValue, "lowering statistics target to %d", target)
	}
	o, err := Lock(c, stmt.Defnames, txn.ShareUpdateExclusive)
	if err != nil {
		return c.SkipIf(stmt.MissingOk && command.IsMissing(err), pgerr.From(err))
	}
	command.Edit(c, o.(*catalog.Statistics), func(o *catalog.Statistics) { o.Target = target })
	return nil
}

// Copy gives a new table statistics like those of another with the same column names.
func Copy(c *command.Command, source *catalog.Table, oid types.OID) error {
	table := c.Table(oid)
	return command.Each(catalog.Referrers[*catalog.Statistics](c.Catalog(), source.OID), func(o *catalog.Statistics) error {
		copied := &catalog.Statistics{Table: oid, Kinds: o.Kinds, Target: -1}
		for i := range o.Keys {
			key, err := expressions.Map(source, table).Stored(&o.Keys[i])
			if err != nil {
				return err
			}
			copied.Keys = append(copied.Keys, *key)
		}
		return add(c, copied, c.Catalog().Object(table.Scope))
	})
}

// Rebind binds one again, now that its columns have other types.
func Rebind(c *command.Command, o catalog.Statistics) error {
	o.Keys = slices.Clone(o.Keys)
	for i := range o.Keys {
		e, err := expressions.Reload(c, &o.Keys[i], o.Table, false, "")
		if err != nil {
			return err
		}
		o.Keys[i] = *binder.Store(e)
	}
	c.Put(&o)
	return nil
}
