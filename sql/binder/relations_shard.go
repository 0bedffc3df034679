package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// The catalog has one object for a distributed table, so DDL and clients see one table. Its shards exist only in its bound form.

// Detached binds a definition that is not in the catalog, such as the one that ALTER TABLE copies rows from, for reading.
func (rs *Relations) Detached(table *catalog.Table) *plan.Relation {
	r := &plan.Relation{Table: table, SchemaName: rs.Catalog.SchemaName(table), Vars: scope.TableVars(table)}
	rs.addShards(r)
	return r
}

// addShards comes after everything else has been bound, since the shards share it.
func (rs *Relations) addShards(r *plan.Relation) {
	if r.Distribution == nil || r.Kind != catalog.Heap {
		return
	}
	r.Cluster = catalog.Get[*catalog.Cluster](rs.Catalog, r.Distribution.Cluster)
	shards := rs.Catalog.ShardsOf(r.Table)
	if r.IsDistributed() {
		r.GlobalKeys = globalKeys(r)
		key := r.Vars[r.KeyPosition()]
		bounds := make([]partition.Bound, len(shards))
		for i, shard := range shards {
			bounds[i] = partition.Bound{Modulus: shard.Modulus, Remainder: shard.Remainder}
		}
		r.Table = new(*r.Table)
		r.Kind, r.KeyExprs = catalog.Sharded, []*expr.Expr{key.Expr()}
		r.Scheme = partition.NewScheme(partition.Hash, []types.Type{key.Type}, bounds)
	}
	// To a server, a generated column is a plain one.
	columns, vars := slices.Clone(r.Columns), r.Vars
	for i := range columns {
		columns[i].Generated, columns[i].Options = false, nil
	}
	if r.IsReference() {
		id := catalog.Column{ID: r.LastColumn + 1, Name: catalog.CopyIDColumn, Type: types.Int8}
		columns, vars = append(columns, id), append(slices.Clip(vars), expr.Var{ID: expr.ColumnID(id.ID), Type: id.Type})
	}
	for _, shard := range shards {
		table := *r.Table
		table.Kind, table.Server, table.Columns = catalog.Foreign, shard.Server, columns
		table.Options = catalog.Options{
			{Name: "schema_name", Value: r.Cluster.SchemaFor(shard.ID, r.Scope)}, {Name: "table_name", Value: r.RemoteName()},
		}
		r.Shards = append(r.Shards, &plan.Relation{
			Table: &table, SchemaName: r.SchemaName, Vars: vars, Cluster: r.Cluster, Owner: r, Shard: shard.ID,
		})
	}
}

// globalKeys returns the part of a distributed table that is stored here, or nil.
func globalKeys(r *plan.Relation) *plan.Relation {
	isLocal := func(ix *plan.Index) bool { return !ix.Global }
	keys := &plan.Relation{
		Table: new(*r.Table), SchemaName: r.SchemaName,
		Indexes: slices.DeleteFunc(slices.Clone(r.Indexes), isLocal), Maintained: slices.DeleteFunc(slices.Clone(r.Maintained), isLocal),
	}
	if len(keys.Maintained) == 0 {
		return nil
	}
	read := expr.SetOf(r.Vars[r.KeyPosition():][:1]) // which says where the rest of a row is
	for _, ix := range keys.Maintained {
		read = read.Union(expr.Columns(append(plan.KeyExprs(ix.Keys), ix.Predicate)...))
	}
	keys.Columns, keys.Distribution, keys.Parent, keys.Analyzed = nil, nil, 0, nil
	for i, v := range r.Vars {
		if column := r.Columns[i]; read.Has(v.ID) {
			keys.Columns, keys.Vars = append(keys.Columns, catalog.Column{ID: column.ID, Name: column.Name, Type: column.Type}), append(keys.Vars, v)
		}
	}
	return keys
}
