package windowfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	int4, element, compatible := types.Int4, types.AnyElement, types.AnyCompatible
	row := func(name string, result types.Type, f builtin.WindowFunc, args ...types.Type) builtin.Function {
		return builtin.Function{Name: name, Args: args, Result: result, CalledOnNull: true, Shippable: true, Window: f}
	}
	count := func(name string, ranks builtin.Rank, f func(*builtin.WindowRow) int32) builtin.Function {
		function := row(name, types.Int8, func(w *builtin.WindowRow) (vector.Value, error) { return vector.IntValue(int64(f(w))), nil })
		function.Ranks = ranks
		return function.NeverFails()
	}
	fraction := func(name string, f func(*builtin.WindowRow) (part, whole int32)) builtin.Function {
		return row(name, types.Float8, func(w *builtin.WindowRow) (vector.Value, error) {
			part, whole := f(w)
			return vector.FloatValue(float64(part) / float64(max(1, whole))), nil
		}).NeverFails()
	}
	builtin.Register(
		count("row_number", builtin.RowRank, func(w *builtin.WindowRow) int32 { return w.Row - w.Partition.Start + 1 }),
		count("rank", builtin.RowRank, func(w *builtin.WindowRow) int32 { return w.Peers.Start - w.Partition.Start + 1 }),
		count("dense_rank", builtin.DenseRank, func(w *builtin.WindowRow) int32 { return w.Group + 1 }),
		fraction("percent_rank", func(w *builtin.WindowRow) (int32, int32) {
			return w.Peers.Start - w.Partition.Start, w.Partition.Len() - 1
		}),
		fraction("cume_dist", func(w *builtin.WindowRow) (int32, int32) { return w.Peers.End - w.Partition.Start, w.Partition.Len() }),
		row("ntile", int4, tile, int4),
		row("first_value", element, func(w *builtin.WindowRow) (vector.Value, error) { return inFrame(w, 0), nil }, element).NeverFails(),
		row("last_value", element, func(w *builtin.WindowRow) (vector.Value, error) {
			return inFrame(w, int64(w.Frame[0].Len()+w.Frame[1].Len()+w.Frame[2].Len())-1), nil
		}, element).NeverFails(),
		row("nth_value", element, nthValue, element, int4),
	)
	for name, direction := range map[string]int64{"lag": -1, "lead": 1} {
		builtin.Register(
			row(name, element, shifted(direction), element).NeverFails(),
			row(name, element, shifted(direction), element, int4).NeverFails(),
			row(name, compatible, shifted(direction), compatible, int4, compatible).NeverFails(),
		)
	}
}

// inFrame is the first argument at the nth row of the frame, counting from 0, or NULL.
func inFrame(w *builtin.WindowRow, n int64) vector.Value {
	for _, span := range w.Frame {
		if n >= 0 && n < int64(span.Len()) {
			return w.Args[0].Value(span.Start + int32(n))
		}
		n -= int64(span.Len())
	}
	return vector.Null
}

func nthValue(w *builtin.WindowRow) (vector.Value, error) {
	switch n := w.Args[1].Value(w.Row); {
	case n.Null:
		return n, nil
	case n.Word <= 0:
		return n, pgerr.New(pgerr.InvalidArgumentForNthValueFunction, "argument of nth_value must be greater than zero")
	default:
		return inFrame(w, n.Word-1), nil
	}
}

func shifted(direction int64) builtin.WindowFunc {
	return func(w *builtin.WindowRow) (vector.Value, error) {
		by := vector.IntValue(1)
		if len(w.Args) > 1 {
			by = w.Args[1].Value(w.Row)
		}
		switch row := int64(w.Row) + direction*by.Word; {
		case by.Null:
		case row >= int64(w.Partition.Start) && row < int64(w.Partition.End):
			return w.Args[0].Value(int32(row)), nil
		case len(w.Args) > 2:
			return w.Args[2].Value(w.Row), nil
		}
		return vector.Null, nil
	}
}

// tile deals the rows into buckets that differ in size by one at most, the larger first.
func tile(w *builtin.WindowRow) (vector.Value, error) {
	buckets := w.Args[0].Value(w.Partition.Start)
	if buckets.Null {
		return buckets, nil
	} else if buckets.Word <= 0 {
		return buckets, pgerr.New(pgerr.InvalidArgumentForNtileFunction, "argument of ntile must be greater than zero")
	}
	row, rows := int64(w.Row-w.Partition.Start), int64(w.Partition.Len())
	size, larger := rows/buckets.Word, rows%buckets.Word
	if row < larger*(size+1) {
		return vector.IntValue(row/(size+1) + 1), nil
	}
	return vector.IntValue((row-larger)/size + 1), nil
}
