package binder

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Relations is one version of the catalog, with its tables bound as they are needed. It is safe for concurrent use.
type Relations struct {
	Catalog *catalog.Catalog

	mu    sync.Mutex
	bound map[types.OID]*plan.Relation
	// ancestors has partitioned tables as their partitions see them.
	ancestors map[types.OID]*plan.Relation
}

// NewRelations wraps a catalog.
func NewRelations(c *catalog.Catalog) *Relations {
	return &Relations{Catalog: c, bound: map[types.OID]*plan.Relation{}, ancestors: map[types.OID]*plan.Relation{}}
}

// Relation implements plan.Relations.
func (rs *Relations) Relation(oid types.OID) (*plan.Relation, error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.relation(oid)
}

func (rs *Relations) relation(oid types.OID) (*plan.Relation, error) {
	if r := rs.bound[oid]; r != nil {
		return r, nil
	}
	r, err := rs.bind(oid, rs.bindParent, rs.bindPartitions, bindDefaults, rs.bindConstraints, rs.bindIndexes, rs.bindTriggers)
	if err == nil {
		rs.addShards(r)
		rs.bound[oid] = r
	}
	return r, err
}

// ancestor leaves out the indexes and triggers, which take a look at every partition.
func (rs *Relations) ancestor(oid types.OID) (r *plan.Relation, err error) {
	if r = rs.ancestors[oid]; r == nil {
		r, err = rs.bind(oid, rs.bindParent, rs.bindPartitions, rs.bindConstraints)
		rs.ancestors[oid] = r
	}
	return r, err
}

func (rs *Relations) bind(oid types.OID, steps ...func(*plan.Relation) error) (*plan.Relation, error) {
	table := resolve.TableOf(rs.Catalog.Object(oid))
	if table == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	}
	r := &plan.Relation{Table: table, SchemaName: rs.Catalog.SchemaName(table), Vars: scope.TableVars(table)}
	for _, step := range steps {
		if err := step(r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (rs *Relations) bindParent(r *plan.Relation) (err error) {
	if r.Parent == 0 {
		return nil
	}
	if r.ParentRelation, err = rs.ancestor(r.Parent); err != nil {
		return err
	}
	if r.Detaching {
		r.ParentRelation = new(*r.ParentRelation)
		routing := rs.Catalog.RoutingWith(r.ParentRelation.Table, r.OID)
		r.ParentRelation.Scheme, r.ParentRelation.Partitions = routing.Scheme, routing.Partitions
	}
	parent := r.ParentRelation
	r.PositionInParent, _ = slices.BinarySearch(parent.Partitions, r.OID)
	inherit := func(keys []plan.ForeignKey) (inherited []plan.ForeignKey) {
		for _, key := range keys {
			key.Positions = slices.Clone(key.Positions)
			for i, position := range key.Positions {
				key.Positions[i] = r.Position(parent.Columns[position].Name)
			}
			inherited = append(inherited, key)
		}
		return inherited
	}
	r.Outgoing, r.Incoming = inherit(parent.Outgoing), inherit(parent.Incoming)
	return nil
}

func (rs *Relations) bindPartitions(r *plan.Relation) error {
	if r.Key == nil {
		return nil
	}
	for i := range r.Key.Parts {
		part := r.Key.Parts[i]
		if hash, found := r.Key.Hashes[i]; found {
			part = hash.Value
		}
		key, err := scalar.Load(&part, r.Table)
		if err != nil {
			return err
		}
		r.KeyExprs = append(r.KeyExprs, rs.Inlined(key))
	}
	routing := rs.Catalog.Routing(r.Table)
	r.Scheme, r.Partitions = routing.Scheme, routing.Partitions
	return nil
}

func bindDefaults(r *plan.Relation) (err error) {
	r.Defaults = make([]*expr.Expr, len(r.Columns))
	for i, c := range r.Columns {
		if c.Default == nil {
			if c.Type.Domain != nil {
				r.Defaults[i], err = DomainDefault(c.Type)
			}
			if err != nil {
				return err
			}
			continue
		}
		e, err := scalar.Load(c.Default, r.Table)
		if err != nil {
			return err
		}
		if r.Defaults[i], err = newCoercer().Assign(e, c.Name, c.Type, "default expression"); err != nil {
			return err
		}
	}
	return nil
}

func (rs *Relations) bindConstraints(r *plan.Relation) error {
	end := func(constraint *catalog.Constraint, columns []catalog.ColumnID) plan.ForeignKey {
		key := plan.ForeignKey{Constraint: constraint}
		for _, id := range columns {
			key.Positions = append(key.Positions, r.PositionOf(id))
		}
		return key
	}
	for _, constraint := range rs.Catalog.Constraints(r.OID) {
		switch constraint.Kind {
		case catalog.ForeignKey:
			r.Outgoing = append(r.Outgoing, end(constraint, constraint.Columns))
		case catalog.Check:
			e, err := scalar.Load(constraint.Check, r.Table)
			if err != nil {
				return err
			}
			r.Checks = append(r.Checks, plan.Check{Name: constraint.Name, Expr: e, NotValid: constraint.NotValid, OnShards: constraint.OnShards})
		}
	}
	slices.SortFunc(r.Checks, func(a, b plan.Check) int { return cmp.Compare(a.Name, b.Name) })
	for _, constraint := range rs.Catalog.ForeignKeysTo(r.OID) {
		r.Incoming = append(r.Incoming, end(constraint, constraint.TargetColumns))
	}
	return nil
}

func (rs *Relations) bindIndexes(r *plan.Relation) error {
	for _, index := range rs.Catalog.Indexes(r.OID) {
		if index.Unready || !index.Invalid && !rs.Catalog.Complete(index) {
			continue
		}
		ix, err := rs.bindIndex(index, r.Table)
		if err != nil {
			return err
		}
		if !index.Invalid {
			r.Indexes = append(r.Indexes, ix)
		}
		r.Maintained = append(r.Maintained, ix)
	}
	// Writers from before and after two twins trade their storage must probe them in one order, or they could deadlock.
	slices.SortFunc(r.Maintained, func(a, b *plan.Index) int {
		return cmp.Or(cmp.Compare(a.OID, b.OID), cmp.Compare(a.Storage, b.Storage))
	})
	return nil
}

func (rs *Relations) bindIndex(index *catalog.Index, table *catalog.Table) (_ *plan.Index, err error) {
	ix := &plan.Index{Index: index, Catalog: rs.Catalog}
	if original := catalog.Get[*catalog.Index](rs.Catalog, index.TwinOf); original != nil && !original.Invalid {
		ix.Index, ix.Twin = new(*original), true
		ix.Storage = index.Storage
	}
	for i := range index.Keys {
		e, err := scalar.Load(&index.Keys[i].Expression, table)
		if err != nil {
			return nil, err
		}
		ix.Keys = append(ix.Keys, plan.SortKey{Expr: rs.Inlined(e), Direction: index.Keys[i].Direction})
		if err := bindClass(ix, &index.Keys[i], e.Type, table); err != nil {
			return nil, err
		}
	}
	if index.Predicate != nil {
		if ix.Predicate, err = scalar.Load(index.Predicate, table); err != nil {
			return nil, err
		}
		ix.Predicate = rs.Inlined(ix.Predicate)
	}
	for _, constraint := range catalog.Referrers[*catalog.Constraint](rs.Catalog, ix.OID) {
		if constraint.Kind != catalog.ForeignKey {
			ix.Constraint = constraint
		}
	}
	return ix, nil
}

// Inlined inlines the functions that a stored expression calls. As no setting may matter, their bodies
// find names in their own schema, and then in public.
func (rs *Relations) Inlined(e *expr.Expr) *expr.Expr {
	if e = e.MapArgs(rs.Inlined); e.Op != expr.Call || e.Func.Routine == 0 || rs.Catalog.Object(e.Func.Routine) == nil {
		return e
	}
	schema := rs.Catalog.Object(rs.Catalog.Object(e.Func.Routine).Head().Scope).Head()
	names := catalog.Resolver{Catalog: rs.Catalog, Database: schema.Scope, SearchPath: []string{schema.Name, "public"}}
	inliner := scalar.New(resolve.New(&names, nil), &types.Format{}, nil)
	inliner.GuardsStrict = true
	return inliner.Inline(e)
}
