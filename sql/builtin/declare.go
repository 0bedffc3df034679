package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Scalar is the row of an immutable function.
func Scalar(name string, result types.Type, impl Impl, args ...types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Impl: impl}
}

// AggregateOf is the row of an aggregate that is NULL for no rows.
func AggregateOf(name string, result types.Type, state Types, start func(*Site) Accumulator, args ...types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Aggregate: &Aggregate{State: state, New: start, OnNoRows: new(vector.Null)}}
}

// NeverFails sets Infallible.
func (f Function) NeverFails() Function {
	f.Infallible = true
	return f
}

// OfShape sets ReadsShape.
func (f Function) OfShape() Function {
	f.ReadsShape = true
	return f
}

// WithInPlace sets InPlace.
func (f Function) WithInPlace(change func(*types.ExpandedArray, []vector.Value) bool) Function {
	f.InPlace = change
	return f
}

// WithCost sets the Cost.
func (f Function) WithCost(cost float32) Function {
	f.Cost = cost
	return f
}

// WithOp names the operator that calls the function.
func (f Function) WithOp(op string) Function {
	f.Op = op
	return f
}

// Alias is the same function under another name, which no operator calls.
func (f Function) Alias(name string) Function {
	f.Name, f.Op = name, ""
	return f
}

// WithVolatility makes the function stable or volatile.
func (f Function) WithVolatility(v Volatility) Function {
	f.Volatility = v
	return f
}

// WithoutMemory makes the function volatile, and sets Memoryless.
func (f Function) WithoutMemory() Function {
	f.Volatility, f.Memoryless = Volatile, true
	return f
}

// UsingSequence sets OnSequence.
func (f Function) UsingSequence() Function {
	f.OnSequence = true
	return f
}

// PrintsArguments sets Shippable and Prints.
func (f Function) PrintsArguments() Function {
	f.Shippable, f.Prints = true, true
	return f
}

// RunsOnShards sets Shippable.
func (f Function) RunsOnShards() Function {
	f.Shippable = true
	return f
}

// NamingZone sets ZoneArgument.
func (f Function) NamingZone(argument int) Function {
	f.ZoneArgument = uint8(argument)
	return f
}

// WithPartial makes an aggregate Shippable, and says how a shard computes its state.
func (f Function) WithPartial(parts ...StatePart) Function {
	aggregate := *f.Aggregate
	aggregate.Partial = parts
	f.Shippable, f.Aggregate = true, &aggregate
	return f
}

// SelfMerging is WithPartial for an aggregate whose state is its result.
func (f Function) SelfMerging() Function { return f.WithPartial(StatePart{Aggregate: f.Name}) }

// AvailableSince sets Since.
func (f Function) AvailableSince(version uint8) Function {
	f.Since = version
	return f
}

// MatchingText sets MatchesText.
func (f Function) MatchingText() Function {
	f.MatchesText = true
	return f
}

// NotStrict sets CalledOnNull.
func (f Function) NotStrict() Function {
	f.CalledOnNull = true
	return f
}

// WithVariadic lets the last argument repeat.
func (f Function) WithVariadic() Function {
	f.Variadic = true
	return f
}

// RegisterOptional registers f, and the overloads that leave out its arguments down to the first few.
func RegisterOptional(f Function, required int) {
	for args := f.Args; len(args) >= required; args = args[:len(args)-1] {
		f.Args = args
		Register(f)
	}
}

// CastOf is the row of a cast. Without a name it cannot be called as a function, and without an Impl it leaves the value unchanged.
func CastOf(name string, from, to types.Type, context CastContext, impl Impl) Function {
	return Function{Name: name, Args: Types{from}, Result: to, Cast: context, Impl: impl}
}

// VolatileOf is the row of a volatile function that is written for one row.
func VolatileOf(name string, result types.Type, f RowFunc, args ...types.Type) Function {
	return Scalar(name, result, PerRow(f), args...).WithVolatility(Volatile)
}

// TableOf is the row of a set-returning function whose rows are bounded by the size of its arguments.
func TableOf(name string, result types.Type, list ListFunc, args ...types.Type) Function {
	return Function{Name: name, Args: args, Result: result, Table: Listed(list)}
}

// Flipped is a binary operator with its operands the other way round.
func (f Function) Flipped(name string) Function {
	impl := f.Impl
	f.Name, f.Args = name, Types{f.Args[1], f.Args[0]}
	f.Impl = func(site *Site) Kernel {
		kernel, swapped := impl(site), make([]*vector.Vector, 2)
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			swapped[0], swapped[1] = args[1], args[0]
			return kernel(out, swapped, rows)
		}
	}
	return f
}

// ArrayType returns the type of arrays of a built-in type.
func ArrayType(t types.Type) types.Type {
	array, _ := types.ArrayOf(t)
	return array
}

// FailsByOverflowOrZero sets OnlyOverflows and Divides.
func (f Function) FailsByOverflowOrZero() Function {
	f.OnlyOverflows, f.Divides = true, true
	return f
}

// FailsByOverflow sets OnlyOverflows.
func (f Function) FailsByOverflow() Function {
	f.OnlyOverflows = true
	return f
}
