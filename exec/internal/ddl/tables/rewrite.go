package tables

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
)

// Rewrite copies a table's rows into new storage. Its checks are set aside meanwhile, since
// old rows need not meet those that are NOT VALID; the caller validates any that the new values affect.
func Rewrite(c *command.Command, old *catalog.Table, values []*expr.Expr) error {
	checks := slices.DeleteFunc(c.Catalog().Constraints(old.OID), func(k *catalog.Constraint) bool { return k.Kind != catalog.Check })
	for _, check := range checks {
		c.Delete(check.OID)
	}
	RenewStorage(c, old.OID)
	if err := c.Rewrite(old, values); err != nil {
		return err
	}
	for _, check := range checks {
		c.Put(check)
	}
	return nil
}
