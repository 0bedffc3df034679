package numberfuncs

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Integers of all widths are 64-bit words, so a kernel depends only on its result's width, T.
type integer interface{ int16 | int32 | int64 }

var errZeroDivisor = pgerr.New(pgerr.DivisionByZero, "division by zero")

func init() {
	registerInteger[int16](types.Int2)
	registerInteger[int32](types.Int4, types.Int2)
	registerInteger[int64](types.Int8, types.Int2, types.Int4)
}

func registerInteger[T integer](t types.Type, narrower ...types.Type) {
	add, sub, mul := addNarrow[T], subNarrow[T], mulNarrow[T]
	if t.Is(types.Int8) {
		add, sub, mul = addInt8, subInt8, mulInt8
	}
	arithmetic := func(prefix string, left, right types.Type) {
		builtin.Register(builtin.Comparisons(prefix, left, right)...)
		builtin.Register(
			builtin.Scalar(prefix+"pl", t, checked(add), left, right).WithOp("+").RunsOnShards(),
			builtin.Scalar(prefix+"mi", t, checked(sub), left, right).WithOp("-").RunsOnShards(),
			builtin.Scalar(prefix+"mul", t, checked(mul), left, right).WithOp("*").RunsOnShards(),
			builtin.Scalar(prefix+"div", t, divideInts[T], left, right).WithOp("/").RunsOnShards().WithCost(4),
		)
	}
	arithmetic(t.Name, t, t)
	for _, other := range narrower {
		arithmetic(t.Name+strconv.Itoa(int(other.Size)), t, other)
		arithmetic(other.Name+strconv.Itoa(int(t.Size)), other, t)
	}
	mod := builtin.Scalar(t.Name+"mod", t, builtin.Stateless(modInts), t, t).WithOp("%").RunsOnShards().WithCost(4)
	abs := builtin.Scalar(t.Name+"abs", t, checked(absInts[T]), t).WithOp("@").RunsOnShards()
	shiftMask := max(8*int64(t.Size), 32) - 1 // C shifts a smallint as an int
	builtin.Register(
		mod, mod.Alias("mod"), abs, abs.Alias("abs"),
		builtin.Scalar(t.Name+"um", t, checked(negateInts[T]), t).WithOp("-").RunsOnShards(),
		builtin.Scalar(t.Name+"up", t, builtin.Stateless(builtin.CopyArgument), t).WithOp("+").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"and", t, checked(andInts), t, t).WithOp("&").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"or", t, checked(orInts), t, t).WithOp("|").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"xor", t, checked(xorInts), t, t).WithOp("#").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"not", t, checked(invertInts), t).WithOp("~").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"shl", t, checked(shiftLeft[T](shiftMask)), t, types.Int4).WithOp("<<").RunsOnShards().NeverFails(),
		builtin.Scalar(t.Name+"shr", t, checked(shiftRight(shiftMask)), t, types.Int4).WithOp(">>").RunsOnShards().NeverFails(),
	)
	if !t.Is(types.Int2) {
		builtin.Register(builtin.Scalar("gcd", t, checked(gcdInts[T]), t, t).WithCost(20), builtin.Scalar("lcm", t, checked(lcmInts[T]), t, t).WithCost(20))
	}
}

// wordLoop sets out from a and b, which are the same for a function of one argument.
// It gathers overflows as bits, to spare a branch per row, and returns 0 if there was none.
type wordLoop func(out, a, b []int64, rows []int32) (overflow int64)

func checked(loop wordLoop) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			if loop(out.Words, args[0].Words, args[len(args)-1].Words, rows) != 0 {
				return builtin.ErrIntRange(site.Result)
			}
			return nil
		}
	}
}

// excess is 0 if n fits T.
func excess[T integer](n int64) int64 { return n ^ int64(T(n)) }

func addNarrow[T integer](out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n := a[i] + b[i]
		out[i], overflow = n, overflow|excess[T](n)
	}
	return overflow
}

func subNarrow[T integer](out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n := a[i] - b[i]
		out[i], overflow = n, overflow|excess[T](n)
	}
	return overflow
}

func mulNarrow[T integer](out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n := a[i] * b[i]
		out[i], overflow = n, overflow|excess[T](n)
	}
	return overflow
}

func addInt8(out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		x, y := a[i], b[i]
		n := x + y
		out[i], overflow = n, overflow|(n^x)&(n^y)
	}
	return overflow >> 63
}

func subInt8(out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		x, y := a[i], b[i]
		n := x - y
		out[i], overflow = n, overflow|(x^y)&(n^x)
	}
	return overflow >> 63
}

// wideProduct returns x*y, and bits that are 0 if that is exact.
func wideProduct(x, y int64) (product, overflow int64) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return int64(lo), (int64(hi) - x>>63&y - y>>63&x) ^ int64(lo)>>63
}

func mulInt8(out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n, lost := wideProduct(a[i], b[i])
		out[i], overflow = n, overflow|lost
	}
	return overflow
}

func divideInts[T integer](site *builtin.Site) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		quotients, a, b := out.Words, args[0].Words, args[1].Words
		for _, i := range rows {
			x, y := a[i], b[i]
			if y == 0 {
				return errZeroDivisor
			}
			if y == -1 && (x == math.MinInt64 || excess[T](-x) != 0) {
				return builtin.ErrIntRange(site.Result)
			}
			quotients[i] = x / y
		}
		return nil
	}
}

func modInts(out *vector.Vector, args []*vector.Vector, rows []int32) error {
	remainders, a, b := out.Words, args[0].Words, args[1].Words
	for _, i := range rows {
		switch x, y := a[i], b[i]; {
		case y == 0:
			return errZeroDivisor
		case (x|y)>>32 == 0: // many processors divide 32 bits several times faster
			remainders[i] = int64(uint32(x) % uint32(y))
		default:
			remainders[i] = x % y
		}
	}
	return nil
}

func negateInts[T integer](out, a, _ []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n := -a[i]
		out[i], overflow = n, overflow|excess[T](n)|(n&a[i])>>63
	}
	return overflow
}

func absInts[T integer](out, a, _ []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		n := max(a[i], -a[i])
		out[i], overflow = n, overflow|excess[T](n)|n>>63
	}
	return overflow
}

func andInts(out, a, b []int64, rows []int32) int64 {
	for _, i := range rows {
		out[i] = a[i] & b[i]
	}
	return 0
}

func orInts(out, a, b []int64, rows []int32) int64 {
	for _, i := range rows {
		out[i] = a[i] | b[i]
	}
	return 0
}

func xorInts(out, a, b []int64, rows []int32) int64 {
	for _, i := range rows {
		out[i] = a[i] ^ b[i]
	}
	return 0
}

func invertInts(out, a, _ []int64, rows []int32) int64 {
	for _, i := range rows {
		out[i] = ^a[i]
	}
	return 0
}

func shiftLeft[T integer](mask int64) wordLoop {
	return func(out, a, b []int64, rows []int32) int64 {
		for _, i := range rows {
			out[i] = int64(T(a[i] << (b[i] & mask)))
		}
		return 0
	}
}

func shiftRight(mask int64) wordLoop {
	return func(out, a, b []int64, rows []int32) int64 {
		for _, i := range rows {
			out[i] = a[i] >> (b[i] & mask)
		}
		return 0
	}
}

// euclid is negative only if the divisor is 2^63.
func euclid(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}

func gcdInts[T integer](out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		out[i] = euclid(a[i], b[i])
	}
	return absInts[T](out, out, nil, rows)
}

func lcmInts[T integer](out, a, b []int64, rows []int32) (overflow int64) {
	for _, i := range rows {
		x := a[i]
		if x != 0 {
			x /= euclid(x, b[i])
		}
		n, lost := wideProduct(x, b[i])
		out[i], overflow = n, overflow|lost
	}
	return overflow | absInts[T](out, out, nil, rows)
}
