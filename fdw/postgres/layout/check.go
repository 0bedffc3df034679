package layout

import (
	"fmt"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// ShardsCheck reports whether every shard server would judge each row by a check as we do.
func ShardsCheck(c *catalog.Catalog, check plan.Check) bool {
	needs, ok := shippable.Expr(check.Expr)
	return ok && check.Expr.Volatility() == builtin.Immutable && needs.Version <= OldestVersion && !needs.Unicode && needs.HasEnums(c)
}

// AddCheck spells the command that adds one to a shard. Its old rows have been checked here, if they are to be.
func AddCheck(shard *plan.Relation, check plan.Check) string {
	return fmt.Sprintf("ALTER TABLE %s ADD CONSTRAINT %s CHECK (%s) NOT VALID", Name(shard), quote.QuoteIdent(check.Name), sqlgen.IndexExpression(shard, check.Expr))
}

// DropCheck spells the command that drops one, unless it has gone with a type.
func DropCheck(shard *plan.Relation, name string) string {
	return fmt.Sprintf("ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s", Name(shard), quote.QuoteIdent(name))
}
