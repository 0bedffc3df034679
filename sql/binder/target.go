package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// target is an entry of a select list. Its Output has no Var yet.
type target struct {
	plan.Output
	value *expr.Expr
	// syntax is nil unless the entry was written out.
	syntax *pg.Node
}

const maxTargets = 1664

// target binds one entry, which may be a star.
func (b *Binder) target(node *pg.Node, s *scope) ([]target, error) {
	if syntax.EndsInStar(node) {
		return b.allFields(node.GetAIndirection(), s)
	}
	ref := node.GetColumnRef()
	if syntax.IsStar(ref) {
		return b.star(ref, s)
	}
	e, err := b.expr(node, s)
	t := target{value: e, syntax: node}
	if err == nil && ref != nil {
		if c, _, _ := b.lookup(syntax.Strings(ref.Fields), s); c != nil {
			t.Output = c.Output
		}
	}
	t.Name = syntax.ColumnName(node)
	return []target{t}, err
}

func (b *Binder) targetList(nodes []*pg.Node, s *scope) (all []target, err error) {
	for _, node := range nodes {
		entry := node.GetResTarget()
		targets, err := b.target(entry.Val, s)
		if err != nil {
			return nil, err
		}
		if entry.Name != "" && !syntax.IsStar(entry.Val.GetColumnRef()) && !syntax.EndsInStar(entry.Val) {
			targets[0].Name = entry.Name
		}
		if all = append(all, targets...); len(all) > maxTargets {
			return nil, pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets)
		}
	}
	return all, nil
}

// project computes a select list. With keepLiterals, the type of a bare literal is left to the reader.
func (b *Binder) project(input plan.Node, targets []target, keepLiterals bool) (*relation, error) {
	node := &plan.Project{Input: input}
	r := &relation{node: node, columns: make([]column, len(targets))}
	for i, t := range targets {
		c := column{Output: t.Output}
		if keepLiterals && unknown(t.value.Type) {
			c.literal, t.value = t.value, expr.NewNull(types.Text)
		}
		value, err := b.settle(t.value)
		if err != nil {
			return nil, err
		}
		// Each column gets an ID of its own only if it needs one.
		c.Var = value.Var()
		if value.Op != expr.Column || expr.Position(node.Vars, value.ID) >= 0 {
			c.Var = b.names.For(value)
		}
		node.Add(c.Var, value)
		r.columns[i] = c
	}
	return r, nil
}

// outputRef resolves an item of ORDER BY, GROUP BY or DISTINCT ON, which may name or number a target.
func (b *Binder) outputRef(node *pg.Node, targets []target, s *scope) (*expr.Expr, error) {
	found := -1
	if ref := node.GetColumnRef(); ref != nil && len(ref.Fields) == 1 && !syntax.IsStar(ref) {
		name := syntax.Strings(ref.Fields)[0]
		// GROUP BY prefers the columns of FROM.
		input, err := findColumn(s.sources, name, false)
		for i := 0; i < len(targets) && (s.clause != "GROUP BY" || input == nil && err == nil); i++ {
			switch {
			case targets[i].Name != name:
			case found < 0:
				found = i
			case !targets[i].value.Equal(targets[found].value):
				return nil, pgerr.New(pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, s.clause, name).At(ref.Location)
			}
		}
	} else if c := node.GetAConst(); c != nil {
		if c.GetIval() == nil {
			return nil, errSyntax("non-integer constant in %s", s.clause).At(c.Location)
		}
		if found = int(c.GetIval().Ival) - 1; found < 0 || found >= len(targets) {
			return nil, pgerr.New(pgerr.InvalidColumnReference, "%s position %d is not in select list", s.clause, found+1).At(c.Location)
		}
	}
	if found < 0 { // two subqueries are never Equal, however alike
		found = slices.IndexFunc(targets, func(t target) bool {
			return t.syntax != nil && t.value.HasOp(expr.Subquery) && proto.Equal(syntax.Unlocated(t.syntax), syntax.Unlocated(node))
		})
	}
	if found < 0 {
		return b.settled(node, s)
	}
	var err error
	targets[found].value, err = b.settle(targets[found].value)
	return targets[found].value, err
}

// sortKeys binds an ORDER BY list.
func (b *Binder) sortKeys(nodes []*pg.Node, bind func(*pg.Node) (*expr.Expr, error)) (keys []plan.SortKey, err error) {
	for _, node := range nodes {
		by := node.GetSortBy()
		e, err := bind(by.Node)
		if err != nil {
			return nil, err
		}
		if e.Type.Order() == nil {
			return nil, pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", e.Type.Plain()).
				WithHint("Use an explicit ordering operator or modify the query.").At(syntax.Location(by.Node))
		}
		dir := by.SortbyDir
		if dir == pg.SortByDir_SORTBY_USING {
			switch name := syntax.Strings(by.UseOp)[len(by.UseOp)-1]; name {
			case ">":
				dir = pg.SortByDir_SORTBY_DESC
			case "<":
			default:
				return nil, pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", name).At(by.Location)
			}
		}
		keys = append(keys, plan.SortKey{Expr: e, Direction: Direction(dir, by.SortbyNulls)})
	}
	return keys, nil
}

// Direction reads ASC or DESC, and NULLS FIRST or LAST.
func Direction(dir pg.SortByDir, nulls pg.SortByNulls) types.Direction {
	descending := dir == pg.SortByDir_SORTBY_DESC
	return types.Direction{
		Descending: descending,
		NullsFirst: nulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && nulls != pg.SortByNulls_SORTBY_NULLS_LAST,
	}
}
