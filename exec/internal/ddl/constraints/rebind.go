package constraints

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Rebind binds an index, statistics or a constraint again, now that its columns have other types.
func Rebind(c *command.Command, oid types.OID) error {
	switch o := c.Catalog().Object(oid).(type) {
	case *catalog.Index:
		index, err := indexes.MapExpressions(*o, func(stored *catalog.Expression) (*catalog.Expression, error) {
			if stored == nil {
				return nil, nil
			}
			e, err := expressions.Reload(c, stored, o.Table, stored == o.Predicate, "WHERE")
			if err != nil {
				return nil, err
			}
			return binder.Store(e), expressions.RequireImmutable(e, "index expression")
		})
		if err == nil {
			err = indexes.Reclassify(c, &index)
		}
		c.Put(&index)
		return err
	case *catalog.Statistics:
		return statistics.Rebind(c, *o)
	case *catalog.Constraint:
		if o.Kind == catalog.ForeignKey {
			if err := drop.Lock(c, depend.Target{OID: oid}); err != nil || c.Catalog().Object(oid) == nil {
				return err
			}
			return checkKeyTypes(c, o)
		}
		if o.Kind == catalog.Check {
			e, err := expressions.Reload(c, o.Check, o.Scope, true, "CHECK")
			if err != nil {
				return err
			}
			command.Edit(c, o, func(k *catalog.Constraint) { k.Check = binder.Store(e) })
		}
	}
	return nil
}
