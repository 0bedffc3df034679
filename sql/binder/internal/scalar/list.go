package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// target binds one entry, which may be a star.
func (b *Binder) target(node *pg.Node, s *scope.Scope) ([]scope.Target, error) {
	if syntax.EndsInStar(node) {
		return b.allFields(node.GetAIndirection(), s)
	}
	ref := node.GetColumnRef()
	if syntax.IsStar(ref) {
		return b.star(ref, s)
	}
	e, err := b.Expr(node, s)
	t := scope.Target{Value: e, Syntax: node}
	if err == nil && ref != nil {
		if c, _, _ := b.Names.Lookup(syntax.Strings(ref.Fields), s); c != nil {
			t.Output = c.Output
		}
	}
	t.Name = syntax.ColumnName(node)
	return []scope.Target{t}, err
}

// TargetList binds a select list or a RETURNING list, with its stars expanded.
func (b *Binder) TargetList(nodes []*pg.Node, s *scope.Scope) (all []scope.Target, err error) {
	for _, node := range nodes {
		entry := node.GetResTarget()
		targets, err := b.target(entry.Val, s)
		if err != nil {
			return nil, err
		}
		if entry.Name != "" && !syntax.IsStar(entry.Val.GetColumnRef()) && !syntax.EndsInStar(entry.Val) {
			targets[0].Name = entry.Name
		}
		if all = append(all, targets...); len(all) > scope.MaxTargets {
			return nil, pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", scope.MaxTargets)
		}
	}
	return all, nil
}

// Expanded binds a list in which table.* stands for its columns.
func (b *Binder) Expanded(nodes []*pg.Node, s *scope.Scope) (exprs []*expr.Expr, err error) {
	for _, node := range nodes {
		targets, err := b.target(node, s)
		if err != nil {
			return nil, err
		}
		first := len(exprs)
		for _, t := range targets {
			exprs = append(exprs, t.Value)
		}
		if b.Trace.Active() {
			b.Trace.NoteTargets(targets, s)
			b.Trace.Expanded[node] = slices.Clone(exprs[first:])
		}
	}
	return exprs, nil
}
