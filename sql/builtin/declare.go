package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// scalar is the row of an immutable function.
func scalar(name string, result types.Type, impl Impl, args ...types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Impl: impl}
}

// aggregateOf is the row of an aggregate that is NULL for no rows.
func aggregateOf(name string, result types.Type, state Types, start func(*Site) Accumulator, args ...types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Aggregate: &Aggregate{State: state, New: start, OnNoRows: new(vector.Null)}}
}

func (f Function) infallible() Function {
	f.Infallible = true
	return f
}

func (f Function) withOp(op string) Function {
	f.Op = op
	return f
}

// alias is the same function under another name, which no operator calls.
func (f Function) alias(name string) Function {
	f.Name, f.Op = name, ""
	return f
}

func (f Function) withVolatility(v Volatility) Function {
	f.Volatility = v
	return f
}

func (f Function) memoryless() Function {
	f.Volatility, f.Memoryless = Volatile, true
	return f
}

func (f Function) onSequence() Function {
	f.OnSequence = true
	return f
}

func (f Function) since(version uint8) Function {
	f.Since = version
	return f
}

func (f Function) calledOnNull() Function {
	f.CalledOnNull = true
	return f
}

func (f Function) variadic() Function {
	f.Variadic = true
	return f
}

// registerOptional registers f, and the overloads that leave out its arguments down to the first few.
func registerOptional(f Function, required int) {
	for args := f.Args; len(args) >= required; args = args[:len(args)-1] {
		f.Args = args
		register(f)
	}
}
