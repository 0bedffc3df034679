package query

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// traversal is the SEARCH and CYCLE clauses of a recursive query. Each term gets columns for them after its own.
// The recursive term first yields those of the row that it came from, and the new ones are computed from these.
type traversal struct {
	def *pg.CommonTableExpr
	// names has the query's own columns, and added those for the clauses.
	names, added []string
	// mark and unmarked are the values of the cycle column.
	mark, unmarked *expr.Expr
}

func hasTraversal(def *pg.CommonTableExpr) bool {
	return def.SearchClause != nil || def.CycleClause != nil
}

func (b *Binder) newTraversal(def *pg.CommonTableExpr, columns []scope.Column) (t *traversal, err error) {
	t = &traversal{def: def}
	for _, c := range columns {
		t.names = append(t.names, c.Name)
	}
	if search := def.SearchClause; search != nil {
		t.added, err = []string{search.SearchSeqColumn}, t.checkList("search", search.SearchColList)
	}
	if cycle := def.CycleClause; cycle != nil && err == nil {
		t.added = append(t.added, cycle.CycleMarkColumn, cycle.CyclePathColumn)
		marks, err := b.Scalar.Exprs([]*pg.Node{cycle.CycleMarkValue, cycle.CycleMarkDefault}, &scope.Scope{})
		if err == nil {
			_, err = b.Coercer.Unify("CYCLE", marks)
		}
		if err := cmp.Or(err, t.checkList("cycle", cycle.CycleColList)); err != nil {
			return nil, err
		}
		t.mark, t.unmarked = marks[0], marks[1]
	}
	for i, name := range t.added {
		if slices.Contains(t.names, name) || slices.Contains(t.added[:i], name) {
			return nil, pgerr.Syntax(`column name "%s" of SEARCH or CYCLE is already used in the WITH query`, name)
		}
	}
	return t, err
}

func (t *traversal) checkList(clause string, nodes []*pg.Node) error {
	for i, name := range syntax.Strings(nodes) {
		if !slices.Contains(t.names, name) {
			return pgerr.Syntax(`%s column "%s" not in WITH query column list`, clause, name)
		}
		if slices.Contains(syntax.Strings(nodes[:i]), name) {
			return pgerr.New(pgerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name)
		}
	}
	return nil
}

// withEarlier returns the recursive term with the added columns of the row that it reads at the end of its select list.
func (t *traversal) withEarlier(step *pg.SelectStmt) (*pg.SelectStmt, error) {
	if step.Op != pg.SetOperation_SETOP_NONE {
		return nil, pgerr.Syntax("with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	for items := slices.Clone(step.FromClause); len(items) > 0; items = items[1:] {
		if join := items[0].GetJoinExpr(); join != nil {
			items = append(items, join.Larg, join.Rarg)
		} else if n := items[0].GetRangeVar(); n.GetRelname() == t.def.Ctename && n.Schemaname == "" {
			step = shallowCopy(step)
			step.TargetList = slices.Clone(step.TargetList)
			for _, name := range t.added {
				ref := pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(cmp.Or(n.Alias.GetAliasname(), n.Relname)), pg.MakeStrNode(name)}, -1)
				step.TargetList = append(step.TargetList, pg.MakeResTargetNodeWithVal(ref, -1))
			}
			return step, nil
		}
	}
	return nil, pgerr.New(pgerr.FeatureNotSupported,
		`with a SEARCH or CYCLE clause, the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, t.def.Ctename)
}

// shallowCopy shares the clauses with the original, since a trace finds them by their addresses.
func shallowCopy(stmt *pg.SelectStmt) *pg.SelectStmt {
	copied := &pg.SelectStmt{}
	stmt.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		copied.ProtoReflect().Set(field, value)
		return true
	})
	return copied
}

// extend computes the added columns of a term, whose columns have the query's types.
func (b *Binder) extend(t *traversal, r *scope.Relation) (*scope.Relation, error) {
	f := b.Coercer.NewBuilder()
	var targets []scope.Target
	for i, name := range t.names {
		targets = append(targets, scope.Target{Output: plan.Output{Name: name}, Value: r.Columns[i].Expr()})
	}
	row := func(list []*pg.Node, first ...scope.Target) *expr.Expr {
		for _, name := range syntax.Strings(list) {
			first = append(first, targets[slices.Index(t.names, name)])
		}
		return scope.RowOf(first)
	}
	earlier := expr.Exprs(scope.VarsOf(r.Columns[len(t.names):]))
	starts := len(earlier) == 0
	path := func(last *expr.Expr, position int) *expr.Expr {
		if starts {
			array, _ := types.ArrayOf(last.Type)
			return expr.New(expr.Array, array, last)
		}
		return f.Keep(b.Coercer.Call("array_append", earlier[position], last))
	}
	var values, conditions []*expr.Expr
	if search := t.def.SearchClause; search != nil && search.SearchBreadthFirst {
		depth := scope.Target{Output: plan.Output{Name: "*DEPTH*"}, Value: expr.NewInt8(0)}
		if !starts {
			depth.Value = f.Op("+", coerce.FieldAt(earlier[0], 0), expr.NewInt8(1))
		}
		values = append(values, row(search.SearchColList, depth))
	} else if search != nil {
		values = append(values, path(row(search.SearchColList), 0))
	}
	if cycle := t.def.CycleClause; cycle != nil {
		key, mark, last := row(cycle.CycleColList), t.unmarked, len(earlier)-1
		if !starts {
			seen := expr.New(expr.AnyOf, types.Bool, key, earlier[last]).WithFunc(f.Op("=", key, key).Func)
			mark, conditions = expr.New(expr.Case, mark.Type, seen, t.mark, mark), []*expr.Expr{f.Op("<>", earlier[last-1], t.mark)}
		}
		values = append(values, mark, path(key, last))
	}
	for i, value := range values {
		targets = append(targets, scope.Target{Output: plan.Output{Name: t.added[i]}, Value: value})
	}
	if f.Err != nil {
		return nil, f.Err
	}
	return b.Project(plan.NewFilter(r.Node, conditions), targets, false)
}
