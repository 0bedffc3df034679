package aggfuncs

import (
	"runtime"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the aggregates whose state is one value of their argument's type.

func init() {
	for _, t := range (builtin.Types{
		types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.Text, types.Bpchar, types.OIDType, types.TID,
		types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval, types.Money, types.Inet, types.AnyArray, types.AnyEnum,
	}) {
		builtin.Register(Extremes(t)...)
	}
	for _, f := range Extremes(types.XID8) {
		builtin.Register(f.AvailableSince(15))
	}
	fold := func(name string, t types.Type, combine func(a, b int64) int64) builtin.Function {
		return builtin.AggregateOf(name, t, builtin.Types{t}, func(*builtin.Site) builtin.Accumulator { return &wordFold{combine: combine} }, t).NeverFails().SelfMerging()
	}
	and, or := func(a, b int64) int64 { return a & b }, func(a, b int64) int64 { return a | b }
	builtin.Register(fold("bool_and", types.Bool, and))
	builtin.Register(fold("every", types.Bool, and))
	builtin.Register(fold("bool_or", types.Bool, or))
	for _, t := range (builtin.Types{types.Int2, types.Int4, types.Int8}) {
		builtin.Register(fold("bit_and", t, and))
		builtin.Register(fold("bit_or", t, or))
		builtin.Register(fold("bit_xor", t, func(a, b int64) int64 { return a ^ b }).AvailableSince(14))
	}
	first := func(*builtin.Site) builtin.Accumulator {
		return &valuePick{replaces: func(_, _ vector.Value) bool { return false }}
	}
	builtin.Register(builtin.AggregateOf("any_value", types.AnyElement, builtin.Types{types.AnyElement}, first, types.AnyElement).NeverFails())
}

// Extremes returns min and max for an ordered type, which may be polymorphic.
func Extremes(t types.Type) []builtin.Function {
	extreme := func(name string, better builtin.Comparison) builtin.Function {
		f := builtin.AggregateOf(name, t, builtin.Types{t}, func(site *builtin.Site) builtin.Accumulator {
			if site.Result.Kind == vector.Int {
				return &wordExtreme{flip: -vector.BoolWord(better == builtin.Less)}
			}
			// Equal values can look different. PostgreSQL keeps the last, except of char(n).
			order, accepted := site.Result.Order(), better|builtin.Equal
			if t.Is(types.Bpchar) || site.Result.Bytewise() {
				accepted = better
			}
			return &valuePick{replaces: func(v, kept vector.Value) bool { return accepted.Accepts(order.Compare(v, kept)) }}
		}, t)
		f.Aggregate.Extreme = better
		return f.NeverFails().SelfMerging()
	}
	return []builtin.Function{extreme("min", builtin.Less), extreme("max", builtin.Greater)}
}

// mergeAsRows merges a state that is just another row, or NULL for an empty group.
func mergeAsRows(a builtin.Accumulator, state []*vector.Vector, rows, groups []int32) error {
	if state[0].HasNulls() {
		rows = vector.NotNull(make([]int32, 0, len(rows)), rows, state[0])
	}
	return a.Add(state, rows, groups)
}

type wordCell struct {
	word int64
	seen bool
}

type wordCells struct{ builtin.GroupCells[wordCell] }

func (w *wordCells) State(out []*vector.Vector, from, to int) error {
	return w.Result(out[0], from, to)
}

func (w *wordCells) Result(out *vector.Vector, from, to int) error {
	for _, cell := range w.Cells[from:to] {
		out.Append(vector.Value{Word: cell.word, Null: !cell.seen})
	}
	return nil
}

// wordExtreme keeps the greatest word, or the least if flip is all ones: inverting reverses the order.
type wordExtreme struct {
	wordCells
	flip int64
}

func (w *wordExtreme) Add(args []*vector.Vector, rows, groups []int32) error {
	words, flip := args[0].Words, w.flip
	if groups == nil && len(rows) > 0 {
		w.Cells[0].offer(greatestFlipped(words, rows, flip)^flip, flip)
		return nil
	}
	for _, i := range rows {
		w.Cells[groups[i]].offer(words[i], flip)
	}
	return nil
}

func (c *wordCell) offer(word, flip int64) {
	if word^flip > c.word^flip || !c.seen {
		*c = wordCell{word, true}
	}
}

func greatestFlipped(words []int64, rows []int32, flip int64) int64 {
	best := words[rows[0]] ^ flip
	if vector.Dense(rows) {
		done := len(rows) &^ 3
		for rest := words[:done]; len(rest) >= 4; rest = rest[4:] {
			best = max(best, max(max(rest[0]^flip, rest[1]^flip), max(rest[2]^flip, rest[3]^flip)))
		}
		rows = rows[done:]
	}
	for _, i := range rows {
		best = max(best, words[i]^flip)
	}
	return best
}

func (w *wordExtreme) Merge(state []*vector.Vector, rows, groups []int32) error {
	return mergeAsRows(w, state, rows, groups)
}

// wordFold combines words by an associative function.
type wordFold struct {
	wordCells
	combine func(a, b int64) int64
}

func (w *wordFold) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		cell, word := w.At(groups, i), args[0].Words[i]
		if cell.seen {
			word = w.combine(cell.word, word)
		}
		*cell = wordCell{word, true}
	}
	return nil
}

func (w *wordFold) Merge(state []*vector.Vector, rows, groups []int32) error {
	return mergeAsRows(w, state, rows, groups)
}

type valueCell struct {
	wordCell
	bytes []byte
}

func (c *valueCell) value() vector.Value {
	return vector.Value{Word: c.word, Bytes: c.bytes, Null: !c.seen}
}

// valuePick keeps one of each group's values.
type valuePick struct {
	builtin.GroupCells[valueCell]
	replaces func(v, kept vector.Value) bool
}

// cachedValues is about how many stay in the processor's cache.
var cachedValues = threshold.Of(512, 2)

// touch reads the start of each string that will be compared. Apart from the comparing, its cache misses overlap.
func (p *valuePick) touch(arg *vector.Vector, rows, groups []int32) (sum int) {
	for _, i := range rows {
		sum += len(p.Cells[groups[i]].bytes)
	}
	for _, i := range rows {
		if kept := p.Cells[groups[i]].bytes; len(kept) > 0 {
			sum += int(kept[0])
		}
	}
	for _, i := range rows {
		if text := arg.Bytes(i); len(text) > 0 {
			sum += int(text[0])
		}
	}
	return sum
}

func (p *valuePick) Add(args []*vector.Vector, rows, groups []int32) error {
	if len(p.Cells) > cachedValues && groups != nil && args[0].Kind == vector.Bytes {
		runtime.KeepAlive(p.touch(args[0], rows, groups))
	}
	for _, i := range rows {
		if cell, v := p.At(groups, i), args[0].Value(i); !cell.seen || p.replaces(v, cell.value()) {
			p.Extra -= cap(cell.bytes)
			*cell = valueCell{wordCell{v.Word, true}, append(cell.bytes[:0], v.Bytes...)}
			p.Extra += cap(cell.bytes)
		}
	}
	return nil
}

func (p *valuePick) Merge(state []*vector.Vector, rows, groups []int32) error {
	return mergeAsRows(p, state, rows, groups)
}

func (p *valuePick) State(out []*vector.Vector, from, to int) error {
	return p.Result(out[0], from, to)
}

func (p *valuePick) Result(out *vector.Vector, from, to int) error {
	for g := from; g < to; g++ {
		out.Append(p.Cells[g].value())
	}
	return nil
}
