package layout

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// A shard's replica identity says how its server's log names a row, which a move needs. It is set when the table is made,
// since setting it later has to wait for every reader. It costs nothing unless wal_level is logical.

// IdentityIndex returns the primary key of a table, if that can name the rows of its shards, or nil.
func IdentityIndex(c *catalog.Catalog, table *plan.Relation) *plan.Index {
	for _, ix := range table.Indexes {
		needs, built := buildable(c, ix)
		if built && !needs.Unicode && IsUnique(table, ix) && ix.Constraint != nil && ix.Constraint.Kind == catalog.PrimaryKey &&
			!slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool {
				return key.Expr.Op != expr.Column || !table.Columns[expr.Position(table.Vars, key.Expr.ID)].NotNull
			}) {
			return ix
		}
	}
	return nil
}

// SetIdentity spells the command that has a shard's rows named by an index, or by all their values if that is nil.
func SetIdentity(shard *plan.Relation, ix *plan.Index) string {
	if ix == nil {
		return "ALTER TABLE " + Name(shard) + " REPLICA IDENTITY FULL"
	}
	return "ALTER TABLE " + Name(shard) + " REPLICA IDENTITY USING INDEX " + quote.QuoteIdent(ix.Name)
}

// CreateIdentified is Create, with the command that names the table's rows until it has a primary key.
func CreateIdentified(shard *plan.Relation) []string {
	if shard.IsReference() { // its copies never move
		return []string{Create(shard)}
	}
	return []string{Create(shard), SetIdentity(shard, nil)}
}
