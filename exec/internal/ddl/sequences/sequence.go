// Package sequences defines sequences, including those of serial and identity columns. A changed one gets new storage, so a rollback restores it.
package sequences

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Put applies options to a new sequence, or to a copy of one, and stores it. t is its type unless they name another.
func Put(c *command.Command, s catalog.Sequence, t types.Type, options Options) (err error) {
	if option := options["sequence_name"]; option != nil {
		return command.ErrSyntax("invalid sequence option SEQUENCE NAME").At(option.Location)
	}
	if as := options["as"]; as != nil {
		if t, err = c.Binder().Type(as.Arg.GetTypeName()); err != nil {
			return err
		}
	}
	if owner := options["owned_by"]; owner == nil || len(options) > 1 || s.Storage == 0 {
		if s.Storage != 0 {
			position, err := c.Store().Sequence(storage.ID(s.Storage), storage.SequenceState{Last: s.First, Called: s.FirstCalled})
			if err != nil {
				return err
			}
			state := position.State()
			s.First, s.FirstCalled = state.Last, state.Called
		}
		s.Storage = c.NewStorage()
		if err := options.configure(&s, t); err != nil {
			return err
		}
	}
	if owner := options["owned_by"]; owner != nil {
		if err := setOwner(c, &s, syntax.Strings(owner.Arg.GetList().Items)); err != nil {
			return err
		}
	}
	c.Put(&s)
	return nil
}

func setOwner(c *command.Command, s *catalog.Sequence, path []string) error {
	if c.IdentityColumnOf(s) != nil {
		return command.ErrFeature("cannot change ownership of identity sequence").WithDetail("%s", LinkDetail(c, s))
	}
	last := len(path) - 1
	if last == 0 {
		if path[0] != "none" {
			return command.ErrSyntax("invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
		}
		s.OwnerTable, s.OwnerColumn = 0, 0
		return nil
	}
	name, err := syntax.DottedName(path[:last])
	if err != nil {
		return err
	}
	object, err := c.Permitting(c.Names().CheckOwner).LockToChange(name, txn.AccessShare)
	if err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	switch {
	case !ok:
		return command.ErrNotFor(object, `sequence cannot be owned by relation "%s"`, name.Name)
	case table.Scope != s.Scope:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	case table.Position(path[last]) < 0:
		return command.ErrNoColumn(table, path[last])
	}
	s.OwnerTable, s.OwnerColumn = table.OID, table.ColumnNamed(path[last]).ID
	return nil
}

// Create runs CREATE SEQUENCE.
func Create(c *command.Command, stmt *pg.CreateSeqStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	header, free, err := c.NewRelation(stmt.Sequence, stmt.IfNotExists)
	if !free {
		return err
	}
	return Put(c, catalog.Sequence{Header: header, Unlogged: stmt.Sequence.Relpersistence == "u"}, types.Int8, options)
}

// Alter runs ALTER SEQUENCE.
func Alter(c *command.Command, stmt *pg.AlterSeqStmt) error {
	object, err := c.LockToChange(syntax.TableName(stmt.Sequence), txn.ShareRowExclusive)
	if err != nil {
		return c.SkipMissing(stmt.MissingOk, stmt.Sequence, err)
	}
	sequence, ok := object.(*catalog.Sequence)
	if !ok {
		return command.ErrWrongType(`"%s" is not a sequence`, stmt.Sequence.Relname)
	}
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	return Put(c, *sequence, sequence.Type, options)
}
