// Package constraints adds keys, checks, foreign keys and NOT NULL to a table and those below it, and has their rows validated.
package constraints

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// nameConstraint returns the name that a check or a foreign key was given, or else a default one.
func nameConstraint(c *command.Command, table *catalog.Table, given string, columns []catalog.ColumnID, label string) (string, error) {
	if given == "" {
		return c.ChooseConstraintName(table, expressions.ColumnNames(table, columns), label)
	}
	return given, c.CheckConstraintName(table, given)
}

// SplitForeignKeys separates the foreign keys, which are added last, from other constraints.
func SplitForeignKeys(defs []*pg.Constraint) (foreignKeys, others []*pg.Constraint) {
	for _, def := range defs {
		if def.Contype == pg.ConstrType_CONSTR_FOREIGN {
			foreignKeys = append(foreignKeys, def)
		} else {
			others = append(others, def)
		}
	}
	return foreignKeys, others
}

var constraintOrder = []pg.ConstrType{
	pg.ConstrType_CONSTR_CHECK, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_EXCLUSION, pg.ConstrType_CONSTR_FOREIGN,
}

// AddAll adds the constraints of one definition. Unique keys that repeat another key are merged into it.
func AddAll(c *command.Command, table types.OID, defs []*pg.Constraint) error {
	var kept []*pg.Constraint
	for _, def := range slices.SortedStableFunc(slices.Values(defs), func(a, b *pg.Constraint) int {
		return slices.Index(constraintOrder, a.Contype) - slices.Index(constraintOrder, b.Contype)
	}) {
		if def.Indexname != "" {
			return command.ErrFeature("cannot use an existing index in CREATE TABLE").At(def.Location)
		}
		twin := command.First(kept, func(k *pg.Constraint) bool { return sameKey(k, def) })
		if twin != nil && def.Contype == pg.ConstrType_CONSTR_UNIQUE {
			twin.Conname = cmp.Or(twin.Conname, def.Conname)
		} else {
			kept = append(kept, proto.Clone(def).(*pg.Constraint))
		}
	}
	return command.Each(kept, func(def *pg.Constraint) error { return Add(c, c.Table(table), def) })
}

// Add adds a constraint to a table and its partitions, and checks their rows.
func Add(c *command.Command, table *catalog.Table, def *pg.Constraint) error {
	kind := map[pg.ConstrType]string{
		pg.ConstrType_CONSTR_PRIMARY: "primary key", pg.ConstrType_CONSTR_UNIQUE: "unique", pg.ConstrType_CONSTR_FOREIGN: "foreign key",
		pg.ConstrType_CONSTR_EXCLUSION: "exclusion",
	}[def.Contype]
	switch {
	case def.Contype == pg.ConstrType_CONSTR_CHECK:
		return addCheck(c, table, def)
	case table.Kind == catalog.Foreign:
		return command.ErrFeature("%s constraints are not supported on foreign tables", kind).At(def.Location)
	case def.Contype == pg.ConstrType_CONSTR_EXCLUSION:
		return addExclusion(c, table, def)
	case !IsKey(def):
		return addForeignKey(c, table, def)
	}
	key := &catalog.Constraint{Kind: catalog.Unique, Deferrable: def.Deferrable, InitiallyDeferred: def.Initdeferred}
	if def.Contype == pg.ConstrType_CONSTR_PRIMARY {
		key.Kind = catalog.PrimaryKey
	}
	if def.Indexname != "" {
		return addKeyUsingIndex(c, table, key, def)
	}
	return addKey(c, table, key, def, kind)
}

// WithCopies lists a constraint and its copies in all partitions or children.
func WithCopies(c *command.Command, k *catalog.Constraint) []*catalog.Constraint {
	all := []*catalog.Constraint{k}
	if k.Kind == catalog.Check && !k.NoInherit {
		for _, t := range c.Descendants(k.Scope)[1:] {
			all = append(all, c.Constraint(t.OID, k.Name))
		}
		return all
	}
	for i := 0; i < len(all); i++ {
		all = append(all, catalog.Referrers[*catalog.Constraint](c.Catalog(), all[i].OID)...)
	}
	return all
}
