package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// keyedRows is the rows of a subquery for all the outer values at once.
type keyedRows struct {
	node plan.Node
	// A row belongs to the outer rows whose values equal its keys.
	values, keys []*expr.Expr
	// nullable marks the values for which NULL too has rows.
	nullable []bool
	// params, if there is a domain, are what the keys stand for.
	params []expr.Var
	// order is that of each outer value's rows. They are not sorted.
	order []plan.SortKey
}

// matching returns the conditions of the join back to the outer rows, given the columns that the keys have become.
func (r keyedRows) matching(c *pass.Context, keys []*expr.Expr) (on []*expr.Expr) {
	for i, value := range r.values {
		on = append(on, c.Equal(value, keys[i], r.nullable[i]))
	}
	return on
}

// identities returns some values, and then whatever else tells them apart: 1.0 equals 1.00, but their texts differ.
// It has a nil for a value whose type has no equality.
func identities(values []*expr.Expr) []*expr.Expr {
	all := slices.Clone(values)
	for i, e := range values {
		if e.Type.Order() == nil {
			all[i] = nil
		} else if !expr.AllExact(e) {
			all = append(all, expr.New(expr.ViaText, types.Text, e))
		}
	}
	return all
}

func (o *outer) rows(body plan.Node, params []expr.Var, args, guard []*expr.Expr) keyedRows {
	return o.rowsFor(body, body, params, args, guard)
}

// rowsFor computes body, which is whole or else its input, for all the outer values.
func (o *outer) rowsFor(whole, body plan.Node, params []expr.Var, args, guard []*expr.Expr) keyedRows {
	// Without a domain, keys that no row asks about are computed too. That must not fail, nor fetch much from a shard for a few rows.
	const fewRows = 0.25
	switch {
	case props.CanFail(whole), whole != body && slices.ContainsFunc(plan.Exprs(whole), readsOuter(params)):
	case o.ReadsServers(body) && o.Rows(o.node) < fewRows*access.TableRows(o.Context, body) &&
		(props.Server(body) == 0 || props.Server(body) != props.Server(o.node)):
		guard = nil
	default:
		if rows, ok := forAllKeys(body, params, args); ok {
			return rows
		}
		guard = nil
	}
	read, used, values := props.Outer(whole), []expr.Var(nil), []*expr.Expr(nil)
	for i, param := range params {
		if read.Has(param.ID) {
			used, values = append(used, param), append(values, args[i])
		}
	}
	return o.throughDomain(body, used, values, guard)
}

func readsOuter(params []expr.Var) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return e.Has(plan.ReadsOuter(params)) }
}

// forAllKeys serves a tree that reads the outer row only in equalities of a WHERE clause.
func forAllKeys(body plan.Node, params []expr.Var, args []*expr.Expr) (rows keyedRows, ok bool) {
	body, conditions := Hoist(body, params)
	for _, e := range conditions {
		var value *expr.Expr
		compare, key := e.Versus(func(side *expr.Expr) bool { return !side.HasOp(expr.Column) })
		if compare != builtin.Equal || readsOuter(params)(key) || key.Type.Order() == nil {
			return rows, false
		} else if value = e.Args[0]; value == key {
			value = e.Args[1]
		}
		rows.values, rows.keys = append(rows.values, value.Substitute(params, args)), append(rows.keys, key)
	}
	rows.node, rows.nullable = body, make([]bool, len(conditions))
	return rows, len(conditions) > 0 && !props.Correlated(body, params) && props.Ordering(body) == nil
}

// throughDomain computes a tree for just the outer values that the rows which pass a guard have.
func (o *outer) throughDomain(body plan.Node, params []expr.Var, args, guard []*expr.Expr) keyedRows {
	values, params := identities(args), slices.Clone(params)
	for _, value := range values[len(args):] {
		params = append(params, o.Names.For(value))
	}
	d := &dependent{Context: o.Context, params: params, nullable: make([]bool, len(params)), domain: o.domain(values, guard)}
	rows := d.rewrite(body)
	for i, value := range values {
		d.nullable[i] = d.nullable[i] && !props.NotNull(o.node, value)
	}
	return keyedRows{node: rows.node, values: values, keys: expr.Exprs(rows.keys), nullable: d.nullable, params: params, order: rows.order}
}

// domain returns a maker of nodes that each yield the distinct values of the outer rows that pass a guard.
// A local table is read again for that. Any other rows are stored, so that they are computed once.
func (o *outer) domain(values, guard []*expr.Expr) func() *plan.Aggregate {
	o.noteOrder()
	source := o.node
	if scan, ok := source.(*plan.Scan); !ok || o.ReadsServers(scan) || !props.Repeatable(scan) {
		with := plan.NewWith("outer rows", o.node)
		o.stored, o.node = append(o.stored, with), &plan.CTEScan{CTE: with.CTE, Vars: with.CTE.Vars}
		source = o.node
	}
	distinct := o.GroupBy(plan.NewFilter(source, guard), values)
	return func() *plan.Aggregate { return plan.NewCloner(o.Names).Node(distinct).(*plan.Aggregate) }
}
