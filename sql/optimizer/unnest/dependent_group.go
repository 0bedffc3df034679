package unnest

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregate groups each value's rows apart. With no keys of its own, it must also have a row for a value that has no input.
func (d *dependent) aggregate(n *plan.Aggregate, input perValue) perValue {
	whole, keys := len(n.Keys) == 0, d.newKeys()
	n.Keys, n.KeyVars, n.Calls = slices.Concat(n.Keys, expr.Exprs(input.keys)), slices.Concat(n.KeyVars, keys), ordered(n.Calls, input.order)
	if !whole {
		return perValue{node: n, keys: keys}
	}
	domain := d.domain()
	join := &plan.Join{Kind: plan.Left, Left: domain, Right: n}
	for i, key := range keys {
		join.On = append(join.On, d.Equal(domain.KeyVars[i].Expr(), key.Expr(), d.nullable[i]))
		d.nullable[i] = true
	}
	project := &plan.Project{Input: join, Vars: slices.Clone(domain.KeyVars), Exprs: expr.Exprs(domain.KeyVars)}
	for i := range n.Calls {
		call, result := &n.Calls[i], n.Calls[i].Var
		call.Var = d.Names.For(call.Call)
		project.Add(result, orOnNoRows(call.Var.Expr(), *call))
	}
	return perValue{node: project, keys: domain.KeyVars}
}

// knownOnNoRows reports whether each call's result for no rows is declared, and can be told from its other results.
func knownOnNoRows(n *plan.Aggregate) bool {
	return !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Call.Func.Aggregate.OnNoRows == nil })
}

// orOnNoRows takes a call's column from a left join, which is NULL where there was no group.
func orOnNoRows(result *expr.Expr, call plan.AggregateCall) *expr.Expr {
	if empty := call.Call.Func.Aggregate.OnNoRows; !empty.Null {
		return expr.New(expr.Coalesce, result.Type, result, expr.NewConst(*empty, result.Type))
	}
	return result
}

// ordered has calls sort their own rows, as in "SELECT json_agg(x) FROM (SELECT … ORDER BY y) x", where the input no longer is.
func ordered(calls []plan.AggregateCall, order []plan.SortKey) []plan.AggregateCall {
	calls = slices.Clone(calls)
	for i := range calls {
		if call := &calls[i]; call.ShowsOrder() && !call.Distinct && !call.Call.Func.Aggregate.WithinGroup {
			call.Order = slices.Concat(call.Order, order)
		}
	}
	return calls
}

// limit numbers each value's rows, and keeps those within the limit.
func (d *dependent) limit(n *plan.Limit, r perValue) perValue {
	if n.Count == nil && n.Offset == nil {
		r.node = n
		return r
	}
	window := &plan.Window{Input: r.sorted(), Partition: expr.Exprs(r.keys), Order: slices.Clone(r.order)}
	number := func(function string) *expr.Expr {
		call := plan.WindowCall{Call: d.Call(function)}
		call.Var = d.Names.For(call.Call)
		window.Calls = append(window.Calls, call)
		return call.Var.Expr()
	}
	position := number("row_number")
	var conditions []*expr.Expr
	skipped := expr.NewInt8(0)
	if n.Offset != nil {
		skipped = rowCount(d.Context, n.Offset, 0, pgerr.InvalidRowCountInResultOffsetClause, "OFFSET")
		conditions = append(conditions, d.Operator(">", position, skipped))
	}
	if n.Ties != nil {
		position = number("rank")
	}
	if n.Offset != nil {
		position = d.Operator("-", position, skipped)
	}
	if n.Count != nil {
		count := rowCount(d.Context, n.Count, math.MaxInt64, pgerr.InvalidRowCountInLimitClause, "LIMIT")
		conditions = append(conditions, d.Operator("<=", position, count))
	}
	if n.Ties != nil { // with none asked for, none can tie
		conditions = append(conditions, d.Operator("<>", n.Count, expr.NewInt8(0)))
	}
	r.node = plan.NewFilter(window, conditions)
	return r
}

// rowCount reads the argument of a LIMIT or an OFFSET, which may be NULL and must not be negative.
func rowCount(c *pass.Context, e *expr.Expr, ifNull int64, code pgerr.Code, clause string) *expr.Expr {
	negative := expr.NewCall(failing("negative_row_count", pgerr.New(code, "%s must not be negative", clause)), e).WithType(types.Int8)
	count := expr.New(expr.Coalesce, types.Int8, e, expr.NewInt8(ifNull))
	return simplify.Expr(c, expr.New(expr.Case, types.Int8, c.Operator("<", e, expr.NewInt8(0)), negative, count))
}

// failing returns a function of one bigint that only raises an error. SQL cannot name it, and no shard is sent it.
func failing(name string, err error) *builtin.Function {
	return &builtin.Function{Name: name, Args: builtin.Types{types.Int8}, Impl: func(*builtin.Site) builtin.Kernel {
		return func(*vector.Vector, []*vector.Vector, []int32) error { return err }
	}}
}
