package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// OldestVersion is the first major version of PostgreSQL that can hold shards.
const OldestVersion = 14

// buildable reports whether a stock server can build an index so that it means what it does here, and what else that takes.
func buildable(c *catalog.Catalog, ix *plan.Index) (needs shippable.Needs, ok bool) {
	if ix.IsExclusion() || slices.ContainsFunc(ix.Index.Keys, func(key catalog.IndexKey) bool { return key.ClassOf != 0 }) {
		return needs, false
	}
	needs, ok = shippable.Expr(append(plan.KeyExprs(ix.Keys), ix.Predicate)...)
	return needs, ok && needs.Version <= OldestVersion && !needs.TimeFormat && needs.HasEnums(c)
}

// ShardsEnforce reports whether each shard of a table can enforce a key by itself.
func ShardsEnforce(c *catalog.Catalog, table *plan.Relation, ix *plan.Index) bool {
	needs, ok := buildable(c, ix)
	key := table.Vars[table.KeyPosition()]
	// Version 14 has no NULLS NOT DISTINCT, and a server checks a deferred key at the end of its own statement, which is not ours.
	return ok && !needs.Unicode && !ix.NullsNotDistinct && !ix.Deferrable() &&
		(table.IsOnHome() || slices.ContainsFunc(ix.Keys, func(k plan.SortKey) bool { return k.Expr.Op == expr.Column && k.Expr.ID == key.ID }))
}

// IsBuilt reports whether any server gets an index.
func IsBuilt(c *catalog.Catalog, ix *plan.Index) bool {
	_, ok := buildable(c, ix)
	return ok
}

// IsUnique reports whether an index is unique on the shards. A global one is too, since that makes a change of its key
// wait for the locks that foreign keys take.
func IsUnique(table *plan.Relation, ix *plan.Index) bool {
	return ix.Unique && !ix.Deferrable() && !table.IsReference()
}

// CreateIndex spells the command that builds an index on a shard, or none if its server cannot.
func CreateIndex(c *catalog.Catalog, shard *plan.Relation, ix *plan.Index, name string, concurrently bool) []string {
	if needs, ok := buildable(c, ix); !ok || needs.Unicode && !catalog.Get[*catalog.Server](c, shard.Server).Unicode {
		return nil
	}
	keys := make([]string, len(ix.Keys))
	for i, key := range ix.Keys {
		if keys[i] = "(" + sqlgen.IndexExpression(shard, key.Expr) + ")"; key.Expr.Op == expr.Column {
			keys[i] = quote.QuoteIdent(shard.Columns[expr.Position(shard.Vars, key.Expr.ID)].Name)
		}
		// In the collation "C", the classes for patterns add nothing, and would keep the index from serving an order.
		if class := ix.Index.Keys[i].Class; class != "" && !strings.HasSuffix(class, "_pattern_ops") {
			keys[i] += " " + quote.QuoteIdent(class)
		}
		if ix.Method() == "btree" {
			keys[i] += choose(key.Descending, " DESC", "") + choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
		}
	}
	sql := fmt.Sprintf("CREATE %sINDEX %s%s ON %s USING %s (%s)", choose(IsUnique(shard, ix), "UNIQUE ", ""),
		choose(concurrently, "CONCURRENTLY ", ""), quote.QuoteIdent(name), Name(shard), ix.Method(), strings.Join(keys, ", "))
	if len(ix.Include) > 0 {
		included := make([]string, len(ix.Include))
		for i, id := range ix.Include {
			included[i] = quote.QuoteIdent(shard.ColumnOf(id).Name)
		}
		sql += " INCLUDE (" + strings.Join(included, ", ") + ")"
	}
	if ix.Predicate != nil {
		sql += " WHERE " + sqlgen.IndexExpression(shard, ix.Predicate)
	}
	return []string{sql}
}

// IndexName spells an index of a shard.
func IndexName(shard *plan.Relation, name string) string {
	return Schema(shard) + "." + quote.QuoteIdent(name)
}

// DropIndex spells the command that drops one, if the server has it.
func DropIndex(shard *plan.Relation, name string, concurrently bool) string {
	return "DROP INDEX " + choose(concurrently, "CONCURRENTLY ", "") + "IF EXISTS " + IndexName(shard, name)
}

// RenameIndex spells the command that renames one, if the server has it.
func RenameIndex(shard *plan.Relation, from, to string) string {
	return "ALTER INDEX IF EXISTS " + IndexName(shard, from) + " RENAME TO " + quote.QuoteIdent(to)
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
