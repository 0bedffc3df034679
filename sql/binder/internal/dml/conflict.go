package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

func (b *Binder) onConflict(clause *pg.OnConflictClause, w *written, s *scope.Scope) (c *plan.Conflict, err error) {
	c, target := &plan.Conflict{}, w.base
	updates := clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if clause.Infer != nil {
		c.Arbiters, err = b.arbiters(c, clause.Infer, w, s)
	} else if updates {
		err = pgerr.Syntax("ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(clause.Location)
	}
	if err != nil || !updates {
		return c, err
	}
	excluded := b.From.RowSource(target.Rows.Relation, "excluded")
	c.Excluded, excluded = excluded.Rows.Vars, b.another(w, excluded)
	excluded.Rows, excluded.Schema, excluded.Kind = nil, "", scope.KindSubquery
	s = s.Child(w.Sources[0], excluded)
	if c.Values, c.Assigned, err = b.assignmentsTo(w, clause.TargetList, s); err == nil {
		c.Where, err = b.Scalar.Condition(clause.WhereClause, s.In("WHERE", scope.AllowSubqueries|scope.AllowLifting))
	}
	system := expr.SetOf([]expr.Var{target.Rows.TableOID, target.Rows.RowID, target.Rows.Version})
	if err == nil && expr.Columns(append(slices.Clone(c.Values), c.Where)...).Meets(system) {
		err = pgerr.Unsupported("a system column in ON CONFLICT")
	}
	return c, err
}

// arbiters finds the unique indexes that an ON CONFLICT clause means. Foreign tables may have one that we do not know of.
func (b *Binder) arbiters(c *plan.Conflict, infer *pg.InferClause, w *written, s *scope.Scope) (oids []types.OID, err error) {
	table, target := w.own, w.base
	if infer.Conname != "" {
		name := b.Names.ConstraintName(table.OID, infer.Conname)
		if b.Trace.Active() {
			b.Trace.Arbiters[infer] = trace.Arbiter{Constraint: name}
		}
		for _, ix := range table.Indexes {
			if ix.Constraint != nil && ix.Constraint.Name == name {
				return []types.OID{ix.OID}, nil
			}
		}
		if catalog.Find[*catalog.Constraint](b.Names.Resolver.Catalog, table.OID, infer.Conname) != nil {
			return nil, pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
		}
		return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, infer.Conname, table.Name)
	}
	s = s.Child(w.Sources[0]).In("index expressions", 0)
	var keys []*expr.Expr
	for _, node := range infer.IndexElems {
		element := node.GetIndexElem()
		switch {
		case element.Ordering != pg.SortByDir_SORTBY_DEFAULT:
			return nil, pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(infer.Location)
		case element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
			return nil, pgerr.New(pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause").At(infer.Location)
		case len(element.Collation)+len(element.Opclass) > 0:
			return nil, pgerr.Unsupported("a collation or an operator class in ON CONFLICT")
		}
		key := element.Expr
		if key == nil {
			key = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, infer.Location)
		}
		e, err := b.Scalar.Expr(key, s)
		if err != nil {
			return nil, err
		}
		keys = append(keys, e)
	}
	where, err := b.Scalar.Condition(infer.WhereClause, s.In("WHERE", 0))
	if err != nil {
		return nil, err
	}
	if b.Trace.Active() {
		b.Trace.Arbiters[infer] = trace.Arbiter{Keys: keys}
	}
	key := (&plan.UniqueKey{Exprs: keys, Predicate: where}).Substitute(target.Rows.Vars, expr.Exprs(table.Vars))
	for _, ix := range table.Indexes {
		if ix.Enforces(key) {
			oids = append(oids, ix.OID)
		}
	}
	if oids == nil && slices.ContainsFunc(b.Names.Resolver.Family(table.Table), func(t *catalog.Table) bool { return t.Kind == catalog.Foreign }) {
		c.Key = key
	} else if oids == nil && !b.Names.WillNotRun {
		err = pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return oids, err
}
