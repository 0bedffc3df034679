// Package bitfuncs declares the functions, operators, casts and aggregates of bit strings.
// It is not offered as API.
package bitfuncs

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/aggfuncs"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	bit, varbit, int4 := types.Bit, types.Varbit, types.Int4
	builtin.Register(builtin.Comparisons("bit", bit, bit)...)
	builtin.Register(builtin.Comparisons("varbit", varbit, varbit)...)
	logic := func(name, op string, since uint8, f func(a, b byte) byte) {
		builtin.Register(
			builtin.Scalar("bit"+name, bit, builtin.TryPairs(bitwise(name, f)), bit, bit).WithOp(op).RunsOnShards(),
			aggfuncs.Combining("bit_"+name, bit, bitwise(name, f)).AvailableSince(since),
		)
	}
	logic("and", "&", 0, func(a, b byte) byte { return a & b })
	logic("or", "|", 0, func(a, b byte) byte { return a | b })
	logic("xor", "#", 14, func(a, b byte) byte { return a ^ b })
	measure := func(name string, result types.Type, f func(types.Bits) int) builtin.Function {
		impl := builtin.MapValues(func(v vector.Value) vector.Value { return vector.IntValue(int64(f(v.Bytes))) })
		return builtin.Scalar(name, result, impl, bit).NeverFails()
	}
	builtin.Register(
		builtin.CastOf("", bit, varbit, builtin.Implicit, nil),
		builtin.CastOf("", varbit, bit, builtin.Implicit, nil),
		builtin.Scalar("bitnot", bit, builtin.MapValues(not), bit).WithOp("~").RunsOnShards().NeverFails(),
		builtin.Scalar("bitshiftleft", bit, shift(1), bit, int4).WithOp("<<").RunsOnShards().NeverFails(),
		builtin.Scalar("bitshiftright", bit, shift(-1), bit, int4).WithOp(">>").RunsOnShards().NeverFails(),
		builtin.Scalar("bitcat", varbit, builtin.PerRow(concat), varbit, varbit).WithOp("||").RunsOnShards(),
		measure("length", int4, types.Bits.Len).RunsOnShards(),
		measure("bit_length", int4, types.Bits.Len).RunsOnShards(),
		measure("octet_length", int4, func(b types.Bits) int { return len(b.Packed()) }).RunsOnShards(),
		measure("bit_count", types.Int8, countOnes),
		builtin.Scalar("bit_count", types.Int8, builtin.TryValues(countOnesOfBytes), types.Bytea).NeverFails(),
		builtin.Scalar("position", int4, builtin.PerRow(position), bit, bit).WithCost(10),
		builtin.Scalar("get_bit", int4, builtin.PerRow(getBit), bit, int4).RunsOnShards(),
		builtin.Scalar("set_bit", bit, builtin.PerRow(setBit), bit, int4, int4).RunsOnShards(),
	)
	builtin.RegisterOptional(builtin.Scalar("substring", bit, builtin.PerRow(substring), bit, int4, int4).WithCost(10), 2)
	builtin.RegisterOptional(builtin.Scalar("overlay", bit, builtin.PerRow(overlay), bit, bit, int4, int4).WithCost(10), 3)
	for _, integer := range (builtin.Types{int4, types.Int8}) {
		from := builtin.CastOf("", integer, bit, builtin.Explicit, builtin.PerRow(fromInteger))
		from.TakesModifier = true
		builtin.Register(from, builtin.CastOf(integer.Name, bit, integer, builtin.Explicit, builtin.PerRow(toInteger)))
	}
}

func bitwise(name string, f func(a, b byte) byte) func(a, b vector.Value) (vector.Value, error) {
	return func(a, b vector.Value) (vector.Value, error) {
		result, other := types.Bits(slices.Clone(a.Bytes)), types.Bits(b.Bytes)
		if result.Len() != other.Len() {
			return vector.Null, pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", strings.ToUpper(name))
		}
		for i, c := range other.Packed() {
			result.Packed()[i] = f(result.Packed()[i], c)
		}
		return result.Trim(), nil
	}
}

func not(v vector.Value) vector.Value {
	result := types.Bits(slices.Clone(v.Bytes))
	for i := range result.Packed() {
		result.Packed()[i] ^= 0xff
	}
	return result.Trim()
}

func shift(leftward int) builtin.Impl {
	return builtin.MapPairs(func(v, count vector.Value) vector.Value {
		b, by := types.Bits(v.Bytes), leftward*int(count.Word)
		result := types.NewBits(b.Len())
		result.Copy(max(-by, 0), b, max(by, 0), b.Len()-max(by, -by))
		return result.Trim()
	})
}

func countOnes(b types.Bits) (n int) {
	for _, c := range b.Packed() {
		n += bits.OnesCount8(c)
	}
	return n
}

// span is the bits of a string from one place up to another, which may both be outside it.
type span struct {
	types.Bits
	from, to int
}

func whole(v vector.Value) span { return span{v.Bytes, 0, math.MaxInt} }

func join(site *builtin.Site, spans ...span) (vector.Value, error) {
	size := func(s span) int { return max(min(s.to, s.Len())-max(s.from, 0), 0) }
	total := 0
	for _, s := range spans {
		total += size(s)
	}
	if total > types.MaxBits {
		return vector.Null, types.ErrBitsTooLong
	} else if err := site.Session.Reserve(int64(total / 8)); err != nil {
		return vector.Null, err
	}
	result, at := types.NewBits(total), 0
	for _, s := range spans {
		result.Copy(at, s.Bits, max(s.from, 0), size(s))
		at += size(s)
	}
	return result.Trim(), nil
}

func concat(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return join(site, whole(args[0]), whole(args[1]))
}

var errSubstringLength = pgerr.New(pgerr.SubstringError, "negative substring length not allowed")

func substring(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	from, length := int(args[1].Word)-1, int(builtin.WordOr(args, 2, math.MaxUint32))
	if length < 0 {
		return vector.Null, errSubstringLength
	}
	return join(site, span{args[0].Bytes, from, from + length})
}

func overlay(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	from, length := int(args[2].Word)-1, int(builtin.WordOr(args, 3, int64(types.Bits(args[1].Bytes).Len())))
	if from < 0 {
		return vector.Null, errSubstringLength
	} else if from+length >= math.MaxInt32 {
		return vector.Null, builtin.ErrIntRange(types.Int4)
	}
	return join(site, span{args[0].Bytes, 0, from}, whole(args[1]), span{args[0].Bytes, from + length, math.MaxInt})
}

func position(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	b, wanted := types.Bits(args[0].Bytes), types.Bits(args[1].Bytes)
	for start := 0; start+max(wanted.Len(), 1) <= b.Len(); start++ {
		i := 0
		for i < wanted.Len() && b.At(start+i) == wanted.At(i) {
			i++
		}
		if i == wanted.Len() {
			return vector.IntValue(int64(start + 1)), nil
		} else if err := site.Interrupted(); err != nil {
			return vector.Null, err
		}
	}
	return vector.IntValue(0), nil
}

func getBit(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	b, i := types.Bits(args[0].Bytes), int(args[1].Word)
	if i < 0 || i >= b.Len() {
		return vector.Null, builtin.ErrSubscript("bit index %d out of valid range (0..%d)", i, b.Len()-1)
	}
	return vector.IntValue(int64(b.At(i))), nil
}

func setBit(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if _, err := getBit(site, args); err != nil {
		return vector.Null, err
	} else if uint64(args[2].Word) > 1 {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	result := types.Bits(slices.Clone(args[0].Bytes))
	result.Set(int(args[1].Word), byte(args[2].Word))
	return result.Trim(), nil
}

// fromInteger keeps the rightmost bits, and repeats the sign to the left.
func fromInteger(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	n := int(max(site.Result.Mod, 1))
	result := types.NewBits(n)
	for i := range n {
		result.Set(i, byte(args[0].Word>>(n-1-i)&1))
	}
	return result.Trim(), nil
}

func toInteger(site *builtin.Site, args []vector.Value) (v vector.Value, _ error) {
	b := types.Bits(args[0].Bytes)
	if b.Len() > 8*int(site.Result.Size) {
		return v, builtin.ErrIntRange(site.Result)
	}
	for i := range b.Len() {
		v.Word = v.Word<<1 | int64(b.At(i))
	}
	if site.Result.Is(types.Int4) {
		v.Word = int64(int32(v.Word))
	}
	return v, nil
}

func countOnesOfBytes(v vector.Value) (vector.Value, error) {
	n := 0
	for _, b := range v.Bytes {
		n += bits.OnesCount8(b)
	}
	return vector.IntValue(int64(n)), nil
}
