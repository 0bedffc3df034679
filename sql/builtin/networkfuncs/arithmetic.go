package networkfuncs

import (
	"math/big"
	"net/netip"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	inet := types.Inet
	unary := func(name string, f func(netip.Prefix) netip.Prefix) builtin.Function {
		return builtin.Scalar(name, inet, builtin.MapValues(func(v vector.Value) vector.Value {
			return types.NetworkValue(f(types.ReadNetwork(v)))
		}), inet).NeverFails().WithCost(20)
	}
	mask := func(name string, inverted bool) builtin.Function {
		return unary(name, func(p netip.Prefix) netip.Prefix {
			m := hostMask(p)
			if !inverted {
				m.Xor(m, allOnes(p))
			}
			return withAddress(p, m, p.Addr().BitLen())
		})
	}
	bitwise := func(name, op, verb string, f func(z, a, b *big.Int) *big.Int) builtin.Function {
		return builtin.Scalar(name, inet, ofFamily("cannot "+verb+" inet values of different sizes", func(a, b netip.Prefix) (vector.Value, error) {
			return types.NetworkValue(withAddress(a, f(new(big.Int), number(a), number(b)), max(a.Bits(), b.Bits()))), nil
		}), inet, inet).WithOp(op).WithCost(20)
	}
	shift := func(name, op string, f func(z, a, b *big.Int) *big.Int) builtin.Function {
		return builtin.Scalar(name, inet, builtin.TryPairs(func(v, by vector.Value) (vector.Value, error) {
			p := types.ReadNetwork(v)
			n := f(new(big.Int), number(p), big.NewInt(by.Word))
			if n.Sign() < 0 || n.BitLen() > p.Addr().BitLen() {
				return vector.Null, errOutOfRange
			}
			return types.NetworkValue(withAddress(p, n, p.Bits())), nil
		}), inet, types.Int8).WithOp(op).WithCost(20)
	}
	plus := shift("inetpl", "+", (*big.Int).Add)
	builtin.Register(
		mask("netmask", false), mask("hostmask", true),
		unary("broadcast", func(p netip.Prefix) netip.Prefix {
			return withAddress(p, new(big.Int).Or(number(p), hostMask(p)), p.Bits())
		}),
		unary("inetnot", func(p netip.Prefix) netip.Prefix {
			return withAddress(p, new(big.Int).Xor(number(p), allOnes(p)), p.Bits())
		}).WithOp("~"),
		bitwise("inetand", "&", "AND", (*big.Int).And), bitwise("inetor", "|", "OR", (*big.Int).Or),
		plus, plus.Flipped("int8pl_inet"), shift("inetmi_int8", "-", (*big.Int).Sub),
		builtin.Scalar("inetmi", types.Int8, ofFamily("cannot subtract inet values of different sizes", func(a, b netip.Prefix) (vector.Value, error) {
			if n := new(big.Int).Sub(number(a), number(b)); n.IsInt64() {
				return vector.IntValue(n.Int64()), nil
			}
			return vector.Null, errOutOfRange
		}), inet, inet).WithOp("-").WithCost(20),
		builtin.Scalar("inet_merge", types.CIDR, ofFamily("cannot merge addresses from different families", func(a, b netip.Prefix) (vector.Value, error) {
			shared := a.Addr().BitLen() - new(big.Int).Xor(number(a), number(b)).BitLen()
			return types.NetworkValue(netip.PrefixFrom(a.Addr(), min(a.Bits(), b.Bits(), shared)).Masked()), nil
		}), inet, inet).WithCost(20),
		builtin.Scalar("inet_same_family", types.Bool, builtin.TestPairs(func(a, b vector.Value) bool {
			return len(a.Bytes) == len(b.Bytes)
		}), inet, inet).NeverFails(),
	)
}

var errOutOfRange = pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range")

// ofFamily is the Impl of a function of two addresses, which fails with a message unless they are of one family.
func ofFamily(message string, f func(a, b netip.Prefix) (vector.Value, error)) builtin.Impl {
	return builtin.TryPairs(func(a, b vector.Value) (vector.Value, error) {
		if len(a.Bytes) != len(b.Bytes) {
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "%s", message)
		}
		return f(types.ReadNetwork(a), types.ReadNetwork(b))
	})
}

func number(p netip.Prefix) *big.Int { return new(big.Int).SetBytes(p.Addr().AsSlice()) }

func ones(n int) *big.Int {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)
}

func allOnes(p netip.Prefix) *big.Int { return ones(p.Addr().BitLen()) }

func hostMask(p netip.Prefix) *big.Int { return ones(p.Addr().BitLen() - p.Bits()) }

// withAddress returns a network of the same family as another.
func withAddress(like netip.Prefix, n *big.Int, bits int) netip.Prefix {
	address, _ := netip.AddrFromSlice(n.FillBytes(like.Addr().AsSlice()))
	return netip.PrefixFrom(address, bits)
}
