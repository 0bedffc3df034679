package fromclause

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Item is a bound part of a FROM clause.
type Item struct {
	Node    plan.Node
	Sources []*scope.Source
	// Columns are those that * expands to, and any placeholders among them.
	Columns []scope.Column
	// Conditions are those of its inner joins.
	Conditions []*expr.Expr
	// Barrier has the conditions of the security_barrier views that a written row is seen through.
	Barrier []*expr.Expr
}

// BehindBarrier keeps a condition that could give a row away from running on those that the barrier hides.
// Comparisons of plain values are left free, to use indexes.
func (item *Item) BehindBarrier(condition *expr.Expr) *expr.Expr {
	if len(item.Barrier) == 0 || condition == nil {
		return condition
	}
	parts := expr.Split(expr.And, condition)
	for i, part := range parts {
		if !leakproof(part) {
			parts[i] = expr.New(expr.Case, types.Bool, expr.Join(expr.And, item.Barrier...), part, expr.NewNull(types.Bool))
		}
	}
	return expr.Join(expr.And, parts...)
}

// leakproof reports whether a condition only compares numbers or strings in columns with each other or with given values.
func leakproof(e *expr.Expr) bool {
	mayLeak := func(arg *expr.Expr) bool {
		plain := arg.Op == expr.Column || arg.Op == expr.Const || arg.Op == expr.Param
		return !plain || arg.Type.Category != types.CategoryNumeric && arg.Type.Category != types.CategoryString
	}
	compares := e.Op == expr.Call && e.Func.Compare != 0
	return compares && !slices.ContainsFunc(e.Args, mayLeak)
}

// NewItem returns an item of one source, whose rows a node yields.
func NewItem(node plan.Node, src *scope.Source) *Item {
	item := &Item{Node: node, Sources: []*scope.Source{src}, Columns: src.Columns}
	src.Columns = scope.WithoutPlaceholders(src.Columns)
	return item
}

// List binds a FROM list, after the item first if there is one.
func (b *Binder) List(nodes []*pg.Node, first *Item, s *scope.Scope) (all *Item, err error) {
	all = first
	for _, node := range nodes {
		if all == nil {
			all, err = b.Item(node, s, s)
		} else {
			all, err = b.join(all, &pg.JoinExpr{Jointype: pg.JoinType_JOIN_INNER, Rarg: node}, s, s)
		}
		if err != nil {
			return nil, err
		}
	}
	if all == nil {
		all = &Item{Node: plan.OneRow()}
	}
	return all, nil
}

// Item binds one item. lateral is s with the items to its left added.
func (b *Binder) Item(node *pg.Node, s, lateral *scope.Scope) (*Item, error) {
	if sampled := node.GetRangeTableSample(); sampled != nil {
		return b.sampledItem(sampled, s, lateral)
	}
	item, err := b.bindItem(node, s, lateral)
	if err == nil && b.Trace.Active() {
		b.Trace.NoteItem(node, item.Sources[0], item.Columns)
	}
	return item, err
}

func (b *Binder) bindItem(node *pg.Node, s, lateral *scope.Scope) (*Item, error) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		item, err := b.namedItem(n.RangeVar, s)
		return item, pgerr.At(err, n.RangeVar.Location)
	case *pg.Node_RangeSubselect:
		locks := s.LocksFor(n.RangeSubselect.Alias.GetAliasname())
		if n.RangeSubselect.Lateral {
			s = lateral
		}
		r, err := b.Queries.Subquery(n.RangeSubselect.Subquery.GetSelectStmt(), s.Child(), locks, n.RangeSubselect.Lateral)
		if err != nil {
			return nil, err
		}
		return b.derivedItem(r, "", n.RangeSubselect.Alias, scope.KindSubquery)
	case *pg.Node_RangeFunction:
		return b.functionItem(n.RangeFunction, lateral)
	case *pg.Node_JoinExpr:
		left, err := b.Item(n.JoinExpr.Larg, s, lateral)
		if err != nil {
			return nil, err
		}
		return b.join(left, n.JoinExpr, s, lateral)
	}
	return nil, pgerr.Unsupported("%s", syntax.Describe(node))
}

// derivedItem makes a source of anything but a table.
func (b *Binder) derivedItem(r *scope.Relation, name string, alias *pg.Alias, kind string) (*Item, error) {
	name = cmp.Or(alias.GetAliasname(), name)
	columns, err := scope.Renamed(r.Columns, alias.GetColnames(), `table "`+name+`"`)
	for _, c := range scope.WithoutPlaceholders(columns) {
		b.Vars.Alias(c.ID, name, c.Name)
	}
	item := NewItem(r.Node, &scope.Source{Name: name, Columns: columns, Kind: kind})
	if r.Pulled != nil {
		item.Sources[0].Tables, item.Conditions = r.Pulled.Sources, r.Pulled.Conditions
	}
	return item, err
}
