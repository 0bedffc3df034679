package ddl

import (
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// requireRemoteIndex accepts a foreign table as part of a unique index only if its server enforces that index.
// Otherwise it returns refusal, with the statement to run there.
func (c *command) requireRemoteIndex(index *catalog.Index, table *catalog.Table, refusal *pgerr.Error) error {
	if key := c.keyOf(index.OID); index.NullsNotDistinct || key != nil && key.Deferrable {
		return refusal.WithDetail("A key of a foreign partition can be neither DEFERRABLE nor NULLS NOT DISTINCT.")
	}
	if len(c.catalog().ForeignKeysReaching(index.Table)) > 0 {
		return c.refuseForeignPartitions(table.OID)
	}
	relations := c.Binder().Relations
	child, err := relations.Relation(table.OID)
	if err != nil {
		return err
	}
	parent, server := child.ParentRelation, c.server(table.Server)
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
	if Unreadable(err) && c.restoring() && !c.verifying {
		c.setUnchecked(table.OID, c.newStorage())
		return nil
	} else if remedy == "" {
		return err
	}
	return refusal.WithDetail(`Server "%s" has no such index for foreign table "%s".`, server.Name, table.Name).
		WithHint("Run this on that server first: %s;", remedy)
}
