package eval

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Site describes a call to its function.
func (env Env) Site(call *expr.Expr) *builtin.Site {
	return &builtin.Site{Args: expr.Types(call.Args), Result: call.Type, Session: env.Session}
}

// NonNull narrows rows to those where no argument is NULL. It may use, and grow, scratch.
func NonNull(scratch *[]int32, args []*vector.Vector, rows []int32) []int32 {
	for _, arg := range args {
		if arg.HasNulls() {
			*scratch = vector.NotNull((*scratch)[:0], rows, arg)
			rows = *scratch
		}
	}
	return rows
}

// strictly returns a kernel that gives NULL where an argument is NULL, and leaves the other rows to kernel.
func strictly(kernel builtin.Kernel) builtin.Kernel {
	var scratch []int32
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		live := NonNull(&scratch, args, rows)
		if len(live) < len(rows) {
			nulls := out.Nullable()
			for _, i := range rows {
				nulls[i] = true
			}
			for _, i := range live {
				nulls[i] = false
			}
		}
		if len(live) == 0 {
			return nil
		}
		return kernel(out, args, live)
	}
}

// argument compiles argument i of e.
func (c Compiler) argument(e *expr.Expr, i int) Evaluator {
	if number, ok := c.variableOf(e.Args[i]); ok && i == 0 && e.Op == expr.Call && e.Func.ReadsShape {
		return c.variableShape(e.Args[i], number)
	}
	return c.Compile(e.Args[i])
}

// apply runs a kernel over all of e's arguments.
func (c Compiler) apply(e *expr.Expr, strict bool, kernel builtin.Kernel) Evaluator {
	// Arguments with effects need the order that a List gives them.
	if strict && c.oneRow && e.Type.Kind != vector.Bytes && !slices.ContainsFunc(e.Args, (*expr.Expr).Volatile) {
		return c.oneRowCall(e, kernel)
	} else if strict {
		kernel = strictly(kernel)
	}
	args, out := newList(e.Args, func(i int) Evaluator { return c.argument(e, i) }), vector.New(e.Type.Kind)
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		values, err := args.Eval(cols, rows)
		if err != nil {
			return nil, err
		}
		// A result is taken to be as large as the arguments. A function that can make more of them says so itself.
		out.Reset(vector.Extent(rows))
		if out.Kind == vector.Bytes {
			if size := vector.LargestRow(values, rows); size > int64(cap(out.Heap)) {
				if err := c.Session.Reserve(size); err != nil {
					return nil, err
				}
			}
		}
		return out, kernel(out, values, rows)
	}
}

func (c Compiler) call(e *expr.Expr) Evaluator {
	if e.Func.Impl == nil { // a cast that changes nothing
		return c.Compile(e.Args[0])
	}
	return c.apply(e, !e.Func.CalledOnNull, e.Func.Impl(c.Site(e)))
}

// mapping applies a conversion to each value of e's one argument that is not NULL.
func (c Compiler) mapping(e *expr.Expr, convert func(vector.Value) (vector.Value, error)) Evaluator {
	return c.apply(e, true, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		ctx := c.Session.Context()
		for _, i := range rows {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			v, err := convert(args[0].Value(i))
			if err != nil {
				return err
			}
			if err := builtin.Store(c.Session, out, i, v); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c Compiler) viaText(e *expr.Expr) Evaluator {
	var text []byte
	return c.mapping(e, func(v vector.Value) (vector.Value, error) {
		// The text may be longer than the value, and grows by being copied.
		if err := c.Session.Reserve(3*int64(len(v.Bytes)) - int64(cap(text))); err != nil {
			return vector.Null, err
		}
		format := c.Session.Format()
		text = e.Args[0].Type.AppendText(text[:0], v, format)
		if err := c.Session.Reserve(builtin.ParseCost(e.Type, text)); err != nil {
			return vector.Null, err
		}
		return e.Type.ParseText(text, format)
	})
}

func (c Compiler) fit(e *expr.Expr) Evaluator {
	codec := e.Type.Codec.(types.Modifiable)
	return c.mapping(e, func(v vector.Value) (vector.Value, error) { return codec.Fit(v, e.Type.Mod, e.Explicit) })
}

// Function compiles an expression that reads only parameters. A result is valid until the next call.
func Function(session builtin.Session, e *expr.Expr) func(params []vector.Value) (vector.Value, error) {
	var current []vector.Value
	compute := Compiler{Env: Env{Session: session, Params: &current}, oneRow: true}.Compile(e)
	return func(params []vector.Value) (vector.Value, error) {
		current = params
		return compute.Value()
	}
}
