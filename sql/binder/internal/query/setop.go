package query

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// conform returns a node that yields r's columns as vars, cast to their types.
func (b *Binder) conform(r *scope.Relation, vars []expr.Var) (*plan.Project, error) {
	node := &plan.Project{Input: r.Node}
	for i, v := range vars {
		e, err := b.Coercer.Coerce(r.Columns[i].ExprOrLiteral(), v.Type, builtin.Implicit)
		if err != nil {
			return nil, err
		}
		node.Add(v, coerce.InOrderOf(e, v.Type.Collation))
	}
	return node, nil
}

// commonColumns gives the columns of a set operation.
func (b *Binder) commonColumns(word string, left, right *scope.Relation) ([]scope.Column, error) {
	if len(left.Columns) != len(right.Columns) {
		return nil, pgerr.Syntax("each %s query must have the same number of columns", word)
	}
	columns := make([]scope.Column, len(left.Columns))
	for i, c := range left.Columns {
		t, err := typing.Common(word, []types.Type{c.ExprOrLiteral().Type, right.Columns[i].ExprOrLiteral().Type})
		if err == nil && t.Collatable() {
			t.Collation, err = b.Coercer.Common(c.ExprOrLiteral(), right.Columns[i].ExprOrLiteral())
		}
		if err != nil {
			return nil, err
		}
		columns[i].Output = plan.Output{Var: b.Vars.New(t, b.Vars.Label(c.ID)), Name: c.Name}
	}
	return columns, nil
}

func (b *Binder) setOperation(stmt *pg.SelectStmt, s *scope.Scope) (*scope.Relation, error) {
	left, err := b.OpenSelect(stmt.Larg, s.Child())
	if err != nil {
		return nil, err
	}
	right, err := b.OpenSelect(stmt.Rarg, s.Child())
	if err != nil {
		return nil, err
	}
	return b.combine(stmt, left, right)
}

func sameType(a, b expr.Var) bool {
	return a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod && a.Type.Collation == b.Type.Collation
}

// appended returns the Append whose rows a relation is, just as they are, or nil.
func appended(r *scope.Relation) *plan.Append {
	if project, ok := r.Node.(*plan.Project); ok {
		if all, ok := project.Input.(*plan.Append); ok && slices.Equal(r.Vars(), all.Vars) {
			return all
		}
	}
	return nil
}

// combine appends two relations. All but UNION ALL then group the rows; INTERSECT and EXCEPT count each side's.
func (b *Binder) combine(stmt *pg.SelectStmt, left, right *scope.Relation) (*scope.Relation, error) {
	columns, err := b.commonColumns(strings.TrimPrefix(stmt.Op.String(), "SETOP_"), left, right)
	if err != nil {
		return nil, err
	}
	vars, union := scope.VarsOf(columns), stmt.Op == pg.SetOperation_SETOP_UNION
	// A long chain becomes one Append, and not a tower of them.
	if all := appended(left); all != nil && union && stmt.All && slices.EqualFunc(vars, all.Vars, sameType) {
		node, err := b.conform(right, all.Vars)
		for i := range columns {
			columns[i].Var = all.Vars[i]
		}
		all.Inputs = append(all.Inputs, node)
		return &scope.Relation{Node: all, Columns: columns}, err
	}
	fromLeft := b.Vars.New(types.Bool, plan.Label{Name: "left side"})
	both, sides := &plan.Append{}, []*scope.Relation{left, right}
	if all := openAppend(stmt, left, vars); all != nil {
		both, sides, columns, vars = all, sides[1:], left.Columns, all.Vars
	}
	for _, side := range sides {
		node, err := b.conform(side, vars)
		if err != nil {
			return nil, err
		}
		if !union {
			node.Add(fromLeft, expr.NewBool(side == left))
		}
		both.Inputs = append(both.Inputs, node)
		both.Vars = node.Vars
	}
	if union && stmt.All {
		return &scope.Relation{Node: both, Columns: columns}, nil
	}
	groups := &plan.Aggregate{Input: both, Keys: expr.Exprs(vars), KeyVars: vars}
	r := &scope.Relation{Node: groups, Columns: columns}
	if err := aggregate.CheckEquality(groups.Keys); err != nil {
		return nil, err
	}
	switch {
	case !union:
		r.Node, err = b.byCounts(stmt, groups, fromLeft.Expr())
	case len(vars) == 0:
		r.Node = &plan.Limit{Input: both, Count: expr.NewInt8(1)}
	}
	return r, err
}

// openAppend returns the left side's Append if a UNION can just add to it, so that a long chain is not a deep tree.
func openAppend(stmt *pg.SelectStmt, left *scope.Relation, vars []expr.Var) *plan.Append {
	project, _ := left.Node.(*plan.Project)
	if project == nil || stmt.Op != pg.SetOperation_SETOP_UNION || stmt.Larg.Op != stmt.Op {
		return nil
	}
	all, _ := project.Input.(*plan.Append)
	if groups, ok := project.Input.(*plan.Aggregate); ok && !stmt.All { // its duplicates are removed with the rest
		all, _ = groups.Input.(*plan.Append)
	}
	if all == nil || !slices.EqualFunc(all.Vars, vars, func(a, b expr.Var) bool {
		return a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod && a.Type.Collation == b.Type.Collation
	}) {
		return nil
	}
	return all
}

// byCounts repeats each group as often as an INTERSECT or an EXCEPT yields it.
func (b *Binder) byCounts(stmt *pg.SelectStmt, groups *plan.Aggregate, fromLeft *expr.Expr) (plan.Node, error) {
	countAll, err := b.Coercer.Call("count")
	if err != nil {
		return nil, err
	}
	var counts []*expr.Expr
	for _, filter := range []*expr.Expr{fromLeft, expr.NewNot(fromLeft)} {
		call := plan.AggregateCall{Var: b.Vars.For(countAll), Call: countAll, Filter: filter}
		count := call.Var.Expr()
		if !stmt.All {
			count = expr.New(expr.Least, types.Int8, count, expr.NewInt8(1))
		}
		groups.Calls = append(groups.Calls, call)
		counts = append(counts, count)
	}
	times := expr.New(expr.Least, types.Int8, counts...)
	if stmt.Op == pg.SetOperation_SETOP_EXCEPT {
		if times, err = b.Coercer.Operator("-", counts...); err != nil {
			return nil, err
		}
	}
	if !stmt.All {
		once, err := b.Coercer.Operator(">", times, expr.NewInt8(0))
		return &plan.Filter{Input: groups, Conditions: []*expr.Expr{once}}, err
	}
	series, err := b.Coercer.Call("generate_series", expr.NewInt8(1), times)
	if err != nil {
		return nil, err
	}
	return &plan.ProjectSet{Input: groups, Calls: []plan.SetCall{{Call: series, Vars: []expr.Var{b.Vars.For(series)}}}}, nil
}

// ErrRaggedValues refuses a VALUES list whose rows differ in length.
var ErrRaggedValues = pgerr.Syntax("VALUES lists must all be the same length")

func (b *Binder) values(stmt *pg.SelectStmt, s *scope.Scope) (*scope.Relation, error) {
	node := &plan.Values{}
	s = s.Child().In("VALUES", scope.AllowSubqueries)
	for _, list := range stmt.ValuesLists {
		row, err := b.Scalar.Expanded(list.GetList().Items, s)
		if err != nil {
			return nil, err
		}
		if node.Rows = append(node.Rows, row); len(row) != len(node.Rows[0]) {
			return nil, ErrRaggedValues.At(syntax.Location(list.GetList().Items[0]))
		}
	}
	r := &scope.Relation{Node: node}
	cells := make([]*expr.Expr, len(node.Rows))
	for c := range node.Rows[0] {
		for i, row := range node.Rows {
			cells[i] = row[c]
		}
		t, err := b.Coercer.Unify("VALUES", cells)
		if err != nil {
			return nil, err
		}
		for i, row := range node.Rows {
			row[c] = cells[i]
		}
		r.Columns = append(r.Columns, b.Vars.NewColumn(`*VALUES*`, fmt.Sprint("column", c+1), t))
	}
	node.Vars = r.Vars()
	return r, nil
}
