package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// localizer copies a tree for a server to run on some of its shards. The copy has the original's columns.
type localizer struct {
	*placer
	// shards are all on server. There are several only if the tree has one distributed table.
	shards []int
	server types.OID
	// byHand is set for a tree over foreign tables instead. The first of them then sets server.
	byHand bool
	// whole is the tree's placement.
	whole placement
	// bound has the outer values that are given within the tree, and ctes the WITH queries that are.
	bound expr.Set
	ctes  map[*plan.CTE]bool
	// failed is set if the tree reads a WITH query from outside.
	failed, readsCopies bool
}

func (l *localizer) node(node plan.Node) plan.Node {
	if l.failed {
		return node
	}
	switch n := node.(type) {
	case *plan.Scan:
		return l.scan(n)
	case *plan.Join:
		l.bound = l.bound.Union(expr.SetOf(n.Params))
	case *plan.With:
		l.ctes[n.CTE] = true
	case *plan.RecursiveUnion:
		l.ctes[n.Working] = true
	case *plan.CTEScan:
		l.failed = l.failed || !l.ctes[n.CTE]
	}
	copied := plan.Copy(node)
	plan.MapInputs(copied, l.node)
	plan.MapExprs(copied, l.expr)
	return copied
}

func (l *localizer) expr(e *expr.Expr) *expr.Expr {
	return e.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.Outer && l.bound.Has(e.ID):
			return e.Var().Expr()
		case e.Op != expr.Subquery:
			return nil
		}
		s := *l.filtered(e.Plan.(*plan.Subquery))
		if len(e.Args) == 0 && !l.sendsSubquery(&s) { // its value is sent
			l.failed = l.failed || l.readsOwnCTE(s.Input)
			return e
		}
		nested := *e.MapArgs(l.expr)
		l.bound = l.bound.Union(expr.SetOf(s.Params))
		if s.Input = l.node(s.Input); s.Test != nil {
			s.Test = l.expr(s.Test)
		}
		nested.Op, nested.Plan = expr.Nested, &s
		return &nested
	})
}

// sendsSubquery reports whether one that is the same for all rows is for the shard to compute.
func (l *localizer) sendsSubquery(s *plan.Subquery) bool {
	if l.byHand {
		return !s.Optimized
	}
	p := l.of(s.Input)
	return !s.Optimized && beside(l.whole, p).reach != nowhere && !plan.Effects(s.Input).Has(expr.Stateful) &&
		(p.readsShards() || l.whole.reach == oneShard || l.readsOwnCTE(s.Input))
}

func (l *localizer) readsOwnCTE(node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool { scan, ok := node.(*plan.CTEScan); return ok && l.ctes[scan.CTE] })
}

func (l *localizer) scan(n *plan.Scan) plan.Node {
	table := n.Relation
	if table.Kind == catalog.Partitioned {
		all := &plan.Append{Vars: n.Vars}
		for _, leaf := range partitionScans(l.Context, n) {
			all.Inputs = append(all.Inputs, l.scan(leaf))
		}
		return plan.Flatten(all)
	} else if l.byHand {
		return l.scanByHand(n)
	}
	scan := &plan.Scan{Alias: n.Alias, Vars: n.Vars, Positions: n.Positions, Secured: n.Secured}
	if table.IsReference() {
		scan.Relation, l.readsCopies = table.CopyOn(l.server), true
	} else {
		var shards []*plan.Relation
		for _, i := range l.shards {
			shards = append(shards, table.Shards[i])
		}
		if scan.Relation = plan.UnionOf(shards); len(shards) == 1 {
			scan.Path = []plan.Placement{{Table: table, Keys: []*expr.Expr{access.LocalKey(l.Context, n, table.KeyExprs[0])}, Partition: l.shards[0]}}
		}
	}
	for _, e := range n.Filter {
		scan.Filter = append(scan.Filter, l.expr(e))
	}
	return withoutTableOID(scan)
}

// withoutTableOID puts the table's own OID in place of the column that the server would fill with its shard's.
func withoutTableOID(scan *plan.Scan) plan.Node {
	i := slices.Index(scan.Positions, plan.TableOIDPosition)
	if i < 0 {
		return scan
	}
	column, oid := scan.Vars[i:i+1], []*expr.Expr{expr.NewConst(vector.IntValue(int64(scan.Relation.OID)), types.OIDType)}
	scan.Vars, scan.Positions = slices.Delete(slices.Clone(scan.Vars), i, i+1), slices.Delete(slices.Clone(scan.Positions), i, i+1)
	for k, e := range scan.Filter {
		scan.Filter[k] = e.Substitute(column, oid)
	}
	project := plan.Extend(scan)
	project.Add(column[0], oid[0])
	return project
}
