package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (a *alteration) addTableConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch def := cmd.Def.GetConstraint(); {
	case !a.Only, table.Kind != catalog.Partitioned && (def.Contype != pg.ConstrType_CONSTR_CHECK || def.IsNoInherit):
		return constraints.Add(a.Command, table, def)
	case def.Contype == pg.ConstrType_CONSTR_CHECK:
		return command.ErrDefinition("constraint must be added to child tables too")
	case def.Contype == pg.ConstrType_CONSTR_FOREIGN:
		return command.ErrWrongType(`cannot use ONLY for foreign key on partitioned table "%s" referencing relation "%s"`,
			table.Name, def.Pktable.Relname)
	}
	return constraints.Add(a.Command, table, cmd.Def.GetConstraint())
}

func errNoConstraint(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Name)
}

func (a *alteration) dropConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	named := func(k *catalog.Constraint) bool { return k.Name == cmd.Name }
	k := a.Constraint(table.OID, cmd.Name)
	switch {
	case k != nil && (k.Parent != 0 || len(a.Catalog().CheckSources(k)) > 0), k == nil &&
		slices.ContainsFunc(a.ForeignKeysFrom(table.Parent), named):
		return command.ErrDefinition(`cannot drop inherited constraint "%s" of relation "%s"`, cmd.Name, table.Name)
	case k == nil:
		return a.SkipIf(cmd.MissingOk, errNoConstraint(table, cmd.Name))
	case a.Only && k.Kind == catalog.Check && table.Kind == catalog.Partitioned:
		return errOnlyParent()
	case a.Only && k.Kind == catalog.Check && !k.NoInherit:
		for _, child := range a.Catalog().Children(table.OID) {
			command.Edit(a.Command, a.Constraint(child.OID, k.Name), func(k *catalog.Constraint) { k.Inherited = false })
		}
	case k.Kind == catalog.ForeignKey:
		if err := refuseAlterInUse(a.Command, k.Target); err != nil {
			return err
		}
	}
	return drop.Targets(a.Command, cmd.Behavior, depend.Target{OID: k.OID})
}

func (a *alteration) alterConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetConstraint()
	key := a.Constraint(table.OID, def.Conname)
	switch {
	case key == nil:
		return errNoConstraint(table, def.Conname)
	case key.Kind != catalog.ForeignKey:
		return command.ErrWrongType(`constraint "%s" of relation "%s" is not a foreign key constraint`, key.Name, table.Name)
	}
	if err := a.LockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	command.Edit(a.Command, key, func(k *catalog.Constraint) { k.Deferrable, k.InitiallyDeferred = def.Deferrable, def.Initdeferred })
	return nil
}

func (a *alteration) validateConstraint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	k := a.Constraint(table.OID, cmd.Name)
	switch {
	case k == nil:
		return errNoConstraint(table, cmd.Name)
	case k.Kind != catalog.Check && k.Kind != catalog.ForeignKey:
		return command.ErrWrongType(`constraint "%s" of relation "%s" is not a foreign key or check constraint`, k.Name, table.Name)
	case a.Only && k.NotValid && len(constraints.WithCopies(a.Command, k)) > 1:
		return command.ErrDefinition("constraint must be validated on child tables too")
	}
	return command.Each(constraints.WithCopies(a.Command, k), func(k *catalog.Constraint) error {
		if !k.NotValid {
			return nil
		}
		if err := validate.Constraint(a.Command, k); err != nil {
			return err
		}
		command.Edit(a.Command, k, func(k *catalog.Constraint) { k.NotValid = false })
		return nil
	})
}
