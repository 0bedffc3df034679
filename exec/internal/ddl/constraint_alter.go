package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (a *alteration) addTableConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch def := cmd.Def.GetConstraint(); {
	case !a.only, table.Kind != catalog.Partitioned && (def.Contype != pg.ConstrType_CONSTR_CHECK || def.IsNoInherit):
		return a.addConstraint(table, def)
	case def.Contype == pg.ConstrType_CONSTR_CHECK:
		return errDefinition("constraint must be added to child tables too")
	case def.Contype == pg.ConstrType_CONSTR_FOREIGN:
		return errWrongType(`cannot use ONLY for foreign key on partitioned table "%s" referencing relation "%s"`,
			table.Name, def.Pktable.Relname)
	}
	return a.addConstraint(table, cmd.Def.GetConstraint())
}

func errNoConstraint(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Name)
}

func (a *alteration) dropConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	named := func(k *catalog.Constraint) bool { return k.Name == cmd.Name }
	k := a.constraint(table.OID, cmd.Name)
	switch {
	case k != nil && (k.Parent != 0 || len(a.catalog().CheckSources(k)) > 0), k == nil &&
		slices.ContainsFunc(a.foreignKeysFrom(table.Parent), named):
		return errDefinition(`cannot drop inherited constraint "%s" of relation "%s"`, cmd.Name, table.Name)
	case k == nil:
		return a.skipIf(cmd.MissingOk, errNoConstraint(table, cmd.Name))
	case a.only && k.Kind == catalog.Check && table.Kind == catalog.Partitioned:
		return errOnlyParent()
	case a.only && k.Kind == catalog.Check && !k.NoInherit:
		for _, child := range a.catalog().Children(table.OID) {
			edit(a.command, a.constraint(child.OID, k.Name), func(k *catalog.Constraint) { k.Inherited = false })
		}
	case k.Kind == catalog.ForeignKey:
		if err := a.refuseAlterInUse(k.Target); err != nil {
			return err
		}
	}
	return a.drop(cmd.Behavior, depend.Target{OID: k.OID})
}

func (a *alteration) alterConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetConstraint()
	key := a.constraint(table.OID, def.Conname)
	switch {
	case key == nil:
		return errNoConstraint(table, def.Conname)
	case key.Kind != catalog.ForeignKey:
		return errWrongType(`constraint "%s" of relation "%s" is not a foreign key constraint`, key.Name, table.Name)
	}
	if err := a.lockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	edit(a.command, key, func(k *catalog.Constraint) { k.Deferrable, k.InitiallyDeferred = def.Deferrable, def.Initdeferred })
	return nil
}

// withCopies lists a constraint and its copies in all partitions or children.
func (c *command) withCopies(k *catalog.Constraint) []*catalog.Constraint {
	all := []*catalog.Constraint{k}
	if k.Kind == catalog.Check && !k.NoInherit {
		for _, t := range c.descendants(k.Scope)[1:] {
			all = append(all, c.constraint(t.OID, k.Name))
		}
		return all
	}
	for i := 0; i < len(all); i++ {
		all = append(all, catalog.Referrers[*catalog.Constraint](c.catalog(), all[i].OID)...)
	}
	return all
}

func (a *alteration) validateConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	k := a.constraint(table.OID, cmd.Name)
	switch {
	case k == nil:
		return errNoConstraint(table, cmd.Name)
	case k.Kind != catalog.Check && k.Kind != catalog.ForeignKey:
		return errWrongType(`constraint "%s" of relation "%s" is not a foreign key or check constraint`, k.Name, table.Name)
	case a.only && k.NotValid && len(a.withCopies(k)) > 1:
		return errDefinition("constraint must be validated on child tables too")
	}
	return each(a.withCopies(k), func(k *catalog.Constraint) error {
		if !k.NotValid {
			return nil
		}
		if err := a.validate(k); err != nil {
			return err
		}
		edit(a.command, k, func(k *catalog.Constraint) { k.NotValid = false })
		return nil
	})
}

// validate checks the rows that a foreign key, or one copy of a check, binds.
func (c *command) validate(k *catalog.Constraint) error {
	if k.Kind == catalog.ForeignKey {
		return c.checkReferences(k, k.Scope)
	}
	return c.checkRows(k)
}
