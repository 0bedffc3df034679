package shards

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// RequireIndex accepts a foreign table as part of a unique index only if its server enforces that index.
// Otherwise it returns refusal, with the statement to run there.
func RequireIndex(c *command.Command, index *catalog.Index, table *catalog.Table, refusal *pgerr.Error) error {
	if key := c.KeyOf(index.OID); index.NullsNotDistinct || key != nil && key.Deferrable {
		return refusal.WithDetail("A key of a foreign partition can be neither DEFERRABLE nor NULLS NOT DISTINCT.")
	}
	if len(c.Catalog().ForeignKeysReaching(index.Table)) > 0 {
		return RefuseForeignKey(c, table.OID)
	}
	relations := c.Binder().Relations
	child, err := relations.Relation(table.OID)
	if err != nil {
		return err
	}
	parent, server := child.ParentRelation, c.Server(table.Server)
	key := &plan.UniqueKey{}
	for i := range index.Keys {
		e, err := binder.Load(&index.Keys[i].Expression, parent.Table)
		if err != nil {
			return err
		}
		key.Exprs = append(key.Exprs, e)
	}
	if index.Predicate != nil {
		if key.Predicate, err = binder.Load(index.Predicate, parent.Table); err != nil {
			return err
		}
	}
	remedy, err := c.Wrapper(server.Wrapper).MissingIndex(c.Context(), c.Remote(), child, key.Translate(parent, child))
	if validate.Unreadable(err) && validate.Restoring(c) && !c.Verifying {
		validate.PutOff(c, table.OID)
		return nil
	} else if remedy == "" {
		return err
	}
	return refusal.WithDetail(`Server "%s" has no such index for foreign table "%s".`, server.Name, table.Name).
		WithHint("Run this on that server first: %s;", remedy)
}

// RefuseForeignKey fails if a table that is to obey a foreign key has rows elsewhere.
func RefuseForeignKey(c *command.Command, oid types.OID) error {
	if t := command.First(c.Family(oid), func(t *catalog.Table) bool { return t.Kind == catalog.Foreign }); t != nil {
		return command.ErrWrongType("foreign key constraints are not supported on foreign tables")
	}
	return nil
}

// NoteUnbuilt says that a foreign partition gets no part of an index.
func NoteUnbuilt(c *command.Command, index *catalog.Index, table *catalog.Table) {
	if !index.Unique {
		c.Notice(pgerr.Notice(`index "%s" is not built for foreign table "%s"`, index.Name, table.Name).
			WithHint(`Create it on server "%s".`, c.Server(table.Server).Name))
	}
}
