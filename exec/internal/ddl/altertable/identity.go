package altertable

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func (a *alteration) addIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	var obstacle string
	switch column, err := columnToAlter(table, cmd.Name, "alter"); {
	case err != nil:
		return err
	case sequences.CheckIdentityType(column.Type) != nil:
	case !column.NotNull:
		obstacle = "must be declared NOT NULL before identity can be added"
	case column.Identity != catalog.NotIdentity:
		obstacle = "is already an identity column"
	case column.Default != nil:
		obstacle = "already has a default value"
	}
	if obstacle != "" {
		return command.ErrColumnIs(pgerr.ObjectNotInPrerequisiteState, table, cmd.Name, obstacle)
	}
	def := cmd.Def.GetConstraint()
	return sequences.AddForColumn(a.Command, table.OID, cmd.Name, def.Options, catalog.Identity(def.GeneratedWhen[0]))
}

// lockIdentitySequence locks and returns the sequence of the identity column that an action names.
func (a *alteration) lockIdentitySequence(table *catalog.Table, name string) (*catalog.Sequence, error) {
	switch column, err := columnToAlter(table, name, "alter"); {
	case err != nil:
		return nil, err
	case column.Identity == catalog.NotIdentity:
		return nil, command.ErrColumnIs(pgerr.ObjectNotInPrerequisiteState, table, name, "is not an identity column")
	default:
		err := a.Lock(sequences.OfIdentity(a.Command, column).OID, txn.ShareRowExclusive)
		return sequences.OfIdentity(a.Command, column), err
	}
}

func (a *alteration) changeIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	sequence, err := a.lockIdentitySequence(table, cmd.Name)
	if err != nil {
		return err
	}
	options, err := syntax.OptionsByName(cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	if when := options["generated"]; when != nil {
		a.EditColumn(table.OID, cmd.Name, func(column *catalog.Column) { column.Identity = catalog.Identity(when.Arg.GetInteger().Ival) })
		if len(options) == 1 {
			return nil
		}
	}
	return sequences.Put(a.Command, *sequence, sequence.Type, options)
}

func (a *alteration) dropIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	sequence, err := a.lockIdentitySequence(table, cmd.Name)
	if err != nil {
		return a.SkipIf(cmd.MissingOk && pgerr.Is(err, pgerr.ObjectNotInPrerequisiteState), pgerr.From(err))
	}
	a.EditColumn(table.OID, cmd.Name, func(column *catalog.Column) { column.Default, column.Identity = nil, catalog.NotIdentity })
	return drop.Targets(a.Command, pg.DropBehavior_DROP_RESTRICT, depend.Target{OID: sequence.OID})
}
