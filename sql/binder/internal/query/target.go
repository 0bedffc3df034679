package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Project computes a select list. With keepLiterals, the type of a bare literal is left to the reader.
func (b *Binder) Project(input plan.Node, targets []scope.Target, keepLiterals bool) (*scope.Relation, error) {
	node := &plan.Project{Input: input}
	r := &scope.Relation{Node: node, Columns: make([]scope.Column, len(targets))}
	for i, t := range targets {
		c := scope.Column{Output: t.Output}
		if keepLiterals && t.Value.Type.Is(types.Unknown) {
			c.Literal, t.Value = t.Value, expr.NewNull(types.Text)
		}
		value, err := b.Coercer.Settle(t.Value)
		if err != nil {
			return nil, err
		}
		// Each column gets an ID of its own only if it needs one.
		c.Var = value.Var()
		if value.Op != expr.Column || expr.Position(node.Vars, value.ID) >= 0 {
			c.Var = b.Vars.For(value)
		}
		node.Add(c.Var, value)
		r.Columns[i] = c
	}
	return r, nil
}

// outputRef resolves an item of ORDER BY, GROUP BY or DISTINCT ON, which may name or number a target.
func (b *Binder) outputRef(node *pg.Node, targets []scope.Target, s *scope.Scope) (*expr.Expr, error) {
	found := -1
	if ref := node.GetColumnRef(); ref != nil && len(ref.Fields) == 1 && !syntax.IsStar(ref) {
		name := syntax.Strings(ref.Fields)[0]
		// GROUP BY prefers the columns of FROM.
		input, err := scope.FindColumn(s.Sources, name, false)
		for i := 0; i < len(targets) && (s.Clause != "GROUP BY" || input == nil && err == nil); i++ {
			switch {
			case targets[i].Name != name:
			case found < 0:
				found = i
			case !targets[i].Value.Equal(targets[found].Value):
				return nil, pgerr.New(pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, s.Clause, name).At(ref.Location)
			}
		}
	} else if c := node.GetAConst(); c != nil {
		if c.GetIval() == nil {
			return nil, pgerr.Syntax("non-integer constant in %s", s.Clause).At(c.Location)
		}
		if found = int(c.GetIval().Ival) - 1; found < 0 || found >= len(targets) {
			return nil, pgerr.New(pgerr.InvalidColumnReference, "%s position %d is not in select list", s.Clause, found+1).At(c.Location)
		}
	}
	if found < 0 { // two subqueries are never Equal, however alike
		found = slices.IndexFunc(targets, func(t scope.Target) bool {
			return t.Syntax != nil && t.Value.HasOp(expr.Subquery) && proto.Equal(syntax.Unlocated(t.Syntax), syntax.Unlocated(node))
		})
	}
	if found < 0 {
		return b.Scalar.Settled(node, s)
	}
	var err error
	targets[found].Value, err = b.Coercer.Settle(targets[found].Value)
	return targets[found].Value, err
}
