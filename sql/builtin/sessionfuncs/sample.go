package sessionfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// InSample reports whether TABLESAMPLE takes a row. Its arguments are the row's ID and table, how many rows
// with neighbouring IDs go together, the percentage and the seed. It depends on nothing else, so workers and reruns agree.
var InSample = &builtin.Function{
	Name: "in_sample", Args: builtin.Types{types.Int8, types.OIDType, types.Int8, types.Float4, types.Float8}, Result: types.Bool, CalledOnNull: true,
	Impl: builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		row, table, run, percent, seed := args[0], args[1], args[2], args[3], args[4]
		switch {
		case percent.Null:
			return vector.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
		case seed.Null:
			return vector.Null, pgerr.New(pgerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
		case !(0 <= percent.Float() && percent.Float() <= 100):
			return vector.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
		}
		return vector.BoolValue(draw(row, table, run, seed) < percent.Float()/100), nil
	}),
}

// SampleOrder puts rows in a random order. Its arguments are those of InSample, less the percentage.
var SampleOrder = &builtin.Function{
	Name: "sample_order", Args: builtin.Types{types.Int8, types.OIDType, types.Int8, types.Float8}, Result: types.Float8,
	Impl: builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return vector.FloatValue(draw(args[0], args[1], args[2], args[3])), nil
	}),
}

// draw gives a run of rows a number that is at least 0 and below 1.
func draw(row, table, run, seed vector.Value) float64 {
	return float64(scramble(scramble(scramble(uint64(seed.Word))+uint64(table.Word))+uint64(row.Word/run.Word))>>11) / (1 << 53)
}

// scramble makes each bit of the result depend on all those of x, by multiplying with a large odd number and folding.
func scramble(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	for range 3 {
		x = (x + odd) * odd
		x ^= x >> 32
	}
	return x
}
