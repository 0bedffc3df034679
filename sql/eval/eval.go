// Package eval computes expressions over batches.
//   - Kernels are chosen once, when an expression is compiled. What is compiled serves one goroutine.
//   - Only the given rows are computed, and CASE, COALESCE, AND and OR pass on only the rows that
//     reach each branch. So a row that is not asked for cannot raise an error.
//   - A result is valid until the next call, and must not be written.
//
// It is not offered as API.
package eval

import (
	"slices"

	"maps"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Evaluator computes an expression for some rows, of which there is at least one.
type Evaluator func(cols []*vector.Vector, rows []int32) (*vector.Vector, error)

// Value computes an expression that reads no column.
func (f Evaluator) Value() (vector.Value, error) {
	v, err := f(nil, vector.All(1))
	if err != nil {
		return vector.Null, err
	}
	return v.Value(0), nil
}

// Subplan is a subquery that is ready to run.
type Subplan struct {
	// Compute gives its value for one set of arguments.
	Compute func(args []vector.Value) (vector.Value, error)
	// Members is set if that value is whether its one argument is in a set, which Members returns.
	Members func() (*ValueSet, error)
}

// Env is what expressions read besides their rows.
type Env struct {
	Session builtin.Session
	// Params points to the statement's parameters, which may change between runs.
	Params *[]vector.Value
	// Subplan prepares a Subquery node.
	Subplan func(*expr.Expr) Subplan

	outer map[expr.ColumnID]*vector.Value
	// variables is set if the parameters are its Values.
	variables *Variables
}

// Declare returns an Env in which the given outer values are read from the slice that it also returns.
func (env Env) Declare(params []expr.Var) (Env, []vector.Value) {
	values := make([]vector.Value, len(params))
	if env.outer = maps.Clone(env.outer); env.outer == nil {
		env.outer = map[expr.ColumnID]*vector.Value{}
	}
	for i, p := range params {
		env.outer[p.ID] = &values[i]
	}
	return env, values
}

// Compiler compiles expressions over batches that have the columns of Layout.
type Compiler struct {
	Env
	Layout []expr.Var

	subject **vector.Vector
	// oneRow is set if what is compiled will only be asked for row 0.
	oneRow bool
}

// Over returns a compiler for a layout.
func (env Env) Over(layout []expr.Var) Compiler { return Compiler{Env: env, Layout: layout} }

// Compile returns the evaluator of an expression, or nil for none.
func (c Compiler) Compile(e *expr.Expr) Evaluator {
	switch {
	case e == nil:
		return nil
	case e.Op == expr.Const:
		return constant(e)
	case !c.oneRow && e.Fixed():
		c.oneRow = true
		return repeated(e.Type.Kind, c.node(e))
	}
	return c.node(e)
}

// List computes several expressions.
type List struct {
	evaluators []Evaluator
	results    []*vector.Vector
	// order is that in which Eval computes them.
	order []int
}

// CompileList compiles several expressions.
func (c Compiler) CompileList(exprs []*expr.Expr) *List {
	return newList(exprs, func(i int) Evaluator { return c.Compile(exprs[i]) })
}

func newList(exprs []*expr.Expr, compile func(int) Evaluator) *List {
	l := &List{make([]Evaluator, len(exprs)), make([]*vector.Vector, len(exprs)), make([]int, 0, len(exprs))}
	// A constant that fails must do so before a neighbour has any effect, such as using up a sequence's value.
	effects, constants := slices.ContainsFunc(exprs, (*expr.Expr).Volatile), 0
	for i, e := range exprs {
		l.evaluators[i] = compile(i)
		if effects && e.Fixed() && e.Volatility() == builtin.Immutable && !e.HasOp(expr.Subquery) {
			l.order = slices.Insert(l.order, constants, i)
			constants++
		} else {
			l.order = append(l.order, i)
		}
	}
	return l
}

// Eval returns a vector for each expression.
func (l *List) Eval(cols []*vector.Vector, rows []int32) (_ []*vector.Vector, err error) {
	for _, i := range l.order {
		if l.results[i], err = l.evaluators[i](cols, rows); err != nil {
			return nil, err
		}
	}
	return l.results, nil
}

// Values appends to dst the values of expressions that read no column.
func (l *List) Values(dst []vector.Value) ([]vector.Value, error) {
	for _, f := range l.evaluators {
		v, err := f.Value()
		if err != nil {
			return nil, err
		}
		dst = append(dst, v)
	}
	return dst, nil
}

func failing(err error) Evaluator {
	return func([]*vector.Vector, []int32) (*vector.Vector, error) { return nil, err }
}

func (c Compiler) node(e *expr.Expr) Evaluator {
	switch e.Op {
	case expr.Column:
		position := expr.Position(c.Layout, e.ID)
		if position < 0 {
			return failing(pgerr.Internal("column %d is not among the inputs", e.ID))
		}
		return func(cols []*vector.Vector, _ []int32) (*vector.Vector, error) { return cols[position], nil }
	case expr.Outer:
		value := c.outer[e.ID]
		return variable(e, func() vector.Value { return *value })
	case expr.Param:
		if c.variables != nil {
			return variable(e, func() vector.Value { return c.variables.Get(e.Index) })
		}
		return variable(e, func() vector.Value { return (*c.Params)[e.Index] })
	case expr.Subject:
		return func([]*vector.Vector, []int32) (*vector.Vector, error) { return *c.subject, nil }
	case expr.Relabel:
		return c.Compile(e.Args[0])
	case expr.Call:
		return c.call(e)
	case expr.ViaText:
		return c.viaText(e)
	case expr.Fit:
		return c.fit(e)
	case expr.And, expr.Or:
		return c.logic(e)
	case expr.Not:
		return c.apply(e, true, negate)
	case expr.IsNull, expr.IsNotNull, expr.IsTrue:
		return c.truthOf(e)
	case expr.Case:
		return c.caseWhen(e)
	case expr.CaseOf:
		return c.caseOf(e)
	case expr.Coalesce:
		return c.coalesce(e)
	case expr.NullIf, expr.NotDistinct:
		return c.nullAware(e)
	case expr.Greatest, expr.Least:
		return c.extreme(e)
	case expr.In:
		return c.in(e)
	case expr.Subquery:
		return c.subquery(e)
	case expr.Row:
		return c.row(e)
	case expr.Field:
		return c.field(e)
	case expr.Array:
		return c.array(e)
	case expr.Subscript:
		return c.subscript(e)
	case expr.Slice:
		return c.slice(e)
	case expr.MapArray:
		return c.mapArray(e)
	case expr.Attempt:
		return c.attempt(e)
	case expr.MapRow:
		return c.mapRow(e)
	case expr.Constrain:
		return c.constrain(e)
	case expr.AnyOf, expr.AllOf:
		return c.quantified(e)
	}
	return failing(pgerr.Internal("unknown operation %d", e.Op))
}

func constant(e *expr.Expr) Evaluator {
	out := vector.New(e.Type.Kind)
	return func(_ []*vector.Vector, rows []int32) (*vector.Vector, error) {
		if n := vector.Extent(rows); out.Len() < n {
			out.Repeat(e.Value, n)
		}
		return out, nil
	}
}

func variable(e *expr.Expr, get func() vector.Value) Evaluator {
	out := vector.New(e.Type.Kind)
	return func(_ []*vector.Vector, rows []int32) (*vector.Vector, error) {
		if v, n := get(), vector.Extent(rows); n == 1 && v.Bytes == nil && !v.Null && out.Kind != vector.Bytes && out.IsOneWord() {
			out.Words[0] = v.Word
		} else {
			out.Repeat(v, n)
		}
		return out, nil
	}
}

// repeated computes an expression that is the same for all rows once for each batch.
func repeated(kind vector.Kind, f Evaluator) Evaluator {
	out := vector.New(kind)
	return func(_ []*vector.Vector, rows []int32) (*vector.Vector, error) {
		one, err := f(nil, vector.All(1))
		n := vector.Extent(rows)
		if err != nil || n == 1 {
			return one, err
		}
		if value := one.Value(0); out.Len() < n || len(value.Bytes) >= vector.Shared || !out.Value(0).Identical(value) {
			out.Repeat(value, n)
		}
		return out, nil
	}
}
