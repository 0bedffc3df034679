package binder

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// conform returns a node that yields r's columns as vars, cast to their types.
func (b *Binder) conform(r *relation, vars []expr.Var) (*plan.Project, error) {
	node := &plan.Project{Input: r.node}
	for i, v := range vars {
		e, err := b.coerce(r.columns[i].exprOrLiteral(), v.Type, builtin.Implicit)
		if err != nil {
			return nil, err
		}
		node.Add(v, e)
	}
	return node, nil
}

// commonColumns gives the columns of a set operation.
func (b *Binder) commonColumns(word string, left, right *relation) ([]column, error) {
	if len(left.columns) != len(right.columns) {
		return nil, errSyntax("each %s query must have the same number of columns", word)
	}
	columns := make([]column, len(left.columns))
	for i, c := range left.columns {
		t, err := typing.Common(word, []types.Type{c.exprOrLiteral().Type, right.columns[i].exprOrLiteral().Type})
		if err != nil {
			return nil, err
		}
		columns[i].Output = plan.Output{Var: b.names.New(t, b.names.Label(c.ID)), Name: c.Name}
	}
	return columns, nil
}

func (b *Binder) setOperation(stmt *pg.SelectStmt, s *scope) (*relation, error) {
	left, err := b.openSelect(stmt.Larg, s.child())
	if err != nil {
		return nil, err
	}
	right, err := b.openSelect(stmt.Rarg, s.child())
	if err != nil {
		return nil, err
	}
	return b.combine(stmt, left, right)
}

func sameType(a, b expr.Var) bool { return a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }

// appended returns the Append whose rows a relation is, just as they are, or nil.
func (r *relation) appended() *plan.Append {
	if project, ok := r.node.(*plan.Project); ok {
		if all, ok := project.Input.(*plan.Append); ok && slices.Equal(r.vars(), all.Vars) {
			return all
		}
	}
	return nil
}

// combine appends two relations. All but UNION ALL then group the rows; INTERSECT and EXCEPT count each side's.
func (b *Binder) combine(stmt *pg.SelectStmt, left, right *relation) (*relation, error) {
	columns, err := b.commonColumns(strings.TrimPrefix(stmt.Op.String(), "SETOP_"), left, right)
	if err != nil {
		return nil, err
	}
	vars, union := varsOf(columns), stmt.Op == pg.SetOperation_SETOP_UNION
	// A long chain becomes one Append, and not a tower of them.
	if all := left.appended(); all != nil && union && stmt.All && slices.EqualFunc(vars, all.Vars, sameType) {
		node, err := b.conform(right, all.Vars)
		for i := range columns {
			columns[i].Var = all.Vars[i]
		}
		all.Inputs = append(all.Inputs, node)
		return &relation{node: all, columns: columns}, err
	}
	fromLeft := b.names.New(types.Bool, plan.Label{Name: "left side"})
	both, sides := &plan.Append{}, []*relation{left, right}
	if all := openAppend(stmt, left, vars); all != nil {
		both, sides, columns, vars = all, sides[1:], left.columns, all.Vars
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
		return &relation{node: both, columns: columns}, nil
	}
	groups := &plan.Aggregate{Input: both, Keys: expr.Exprs(vars), KeyVars: vars}
	r := &relation{node: groups, columns: columns}
	if err := checkEquality(groups.Keys); err != nil {
		return nil, err
	}
	switch {
	case !union:
		r.node, err = b.byCounts(stmt, groups, fromLeft.Expr())
	case len(vars) == 0:
		r.node = &plan.Limit{Input: both, Count: expr.NewInt8(1)}
	}
	return r, err
}

// openAppend returns the left side's Append if a UNION can just add to it, so that a long chain is not a deep tree.
func openAppend(stmt *pg.SelectStmt, left *relation, vars []expr.Var) *plan.Append {
	project, _ := left.node.(*plan.Project)
	if project == nil || stmt.Op != pg.SetOperation_SETOP_UNION || stmt.Larg.Op != stmt.Op {
		return nil
	}
	all, _ := project.Input.(*plan.Append)
	if groups, ok := project.Input.(*plan.Aggregate); ok && !stmt.All { // its duplicates are removed with the rest
		all, _ = groups.Input.(*plan.Append)
	}
	if all == nil || !slices.EqualFunc(all.Vars, vars, func(a, b expr.Var) bool { return a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }) {
		return nil
	}
	return all
}

// byCounts repeats each group as often as an INTERSECT or an EXCEPT yields it.
func (b *Binder) byCounts(stmt *pg.SelectStmt, groups *plan.Aggregate, fromLeft *expr.Expr) (plan.Node, error) {
	countAll, err := b.call("count")
	if err != nil {
		return nil, err
	}
	var counts []*expr.Expr
	for _, filter := range []*expr.Expr{fromLeft, expr.NewNot(fromLeft)} {
		call := plan.AggregateCall{Var: b.names.For(countAll), Call: countAll, Filter: filter}
		count := call.Var.Expr()
		if !stmt.All {
			count = expr.New(expr.Least, types.Int8, count, expr.NewInt8(1))
		}
		groups.Calls = append(groups.Calls, call)
		counts = append(counts, count)
	}
	times := expr.New(expr.Least, types.Int8, counts...)
	if stmt.Op == pg.SetOperation_SETOP_EXCEPT {
		if times, err = b.operator("-", counts...); err != nil {
			return nil, err
		}
	}
	if !stmt.All {
		once, err := b.operator(">", times, expr.NewInt8(0))
		return &plan.Filter{Input: groups, Conditions: []*expr.Expr{once}}, err
	}
	series, err := b.call("generate_series", expr.NewInt8(1), times)
	if err != nil {
		return nil, err
	}
	return &plan.ProjectSet{Input: groups, Calls: []plan.SetCall{{Call: series, Vars: []expr.Var{b.names.For(series)}}}}, nil
}

var errRaggedValues = errSyntax("VALUES lists must all be the same length")

func (b *Binder) values(stmt *pg.SelectStmt, s *scope) (*relation, error) {
	node := &plan.Values{}
	s = s.child().in("VALUES", subqueries)
	for _, list := range stmt.ValuesLists {
		row, err := b.expanded(list.GetList().Items, s)
		if err != nil {
			return nil, err
		}
		if node.Rows = append(node.Rows, row); len(row) != len(node.Rows[0]) {
			return nil, errRaggedValues.At(syntax.Location(list.GetList().Items[0]))
		}
	}
	r := &relation{node: node}
	cells := make([]*expr.Expr, len(node.Rows))
	for c := range node.Rows[0] {
		for i, row := range node.Rows {
			cells[i] = row[c]
		}
		t, err := b.unify("VALUES", cells)
		if err != nil {
			return nil, err
		}
		for i, row := range node.Rows {
			row[c] = cells[i]
		}
		r.columns = append(r.columns, b.newColumn(`*VALUES*`, fmt.Sprint("column", c+1), t))
	}
	node.Vars = r.vars()
	return r, nil
}

func (b *Binder) newColumn(table, name string, t types.Type) column {
	return column{Output: plan.Output{Var: b.names.New(t, plan.Label{Table: table, Name: name}), Name: name}}
}
