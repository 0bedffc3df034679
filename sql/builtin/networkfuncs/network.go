package networkfuncs

import (
	"net/netip"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	inet, cidr := types.Inet, types.CIDR
	of := func(f func(netip.Prefix) vector.Value) builtin.Impl {
		return builtin.MapValues(func(v vector.Value) vector.Value { return f(types.ReadNetwork(v)) })
	}
	relation := func(name, op string, holds func(a, b netip.Prefix) bool) builtin.Function {
		return builtin.Scalar(name, types.Bool, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			return vector.BoolValue(holds(types.ReadNetwork(args[0]), types.ReadNetwork(args[1]))), nil
		}), inet, inet).WithOp(op).RunsOnShards().NeverFails().WithCost(10)
	}
	network := of(func(p netip.Prefix) vector.Value { return types.NetworkValue(p.Masked()) })
	withMask := of(func(p netip.Prefix) vector.Value {
		return vector.BytesValue(cidr.AppendText(nil, types.NetworkValue(p), nil))
	})
	builtin.Register(builtin.Comparisons("network_", inet, inet)...)
	builtin.Register(
		builtin.CastOf("", cidr, inet, builtin.Implicit, nil),
		builtin.CastOf("cidr", inet, cidr, builtin.Assignment, network).NeverFails(),
		builtin.CastOf("text", inet, types.Text, builtin.Assignment, withMask).NeverFails(),
		builtin.CastOf("", inet, types.Varchar, builtin.Assignment, withMask).NeverFails(),
		builtin.Scalar("network", cidr, network, inet).NeverFails(),
		builtin.Scalar("host", types.Text, of(func(p netip.Prefix) vector.Value { return vector.BytesValue(types.AppendAddress(nil, p.Addr())) }), inet).NeverFails(),
		builtin.Scalar("masklen", types.Int4, of(func(p netip.Prefix) vector.Value { return vector.IntValue(int64(p.Bits())) }), inet).NeverFails(),
		builtin.Scalar("family", types.Int4, of(func(p netip.Prefix) vector.Value {
			return vector.IntValue(4 + 2*vector.BoolWord(p.Addr().Is6()))
		}), inet).NeverFails(),
		builtin.Scalar("set_masklen", inet, builtin.PerRow(setMaskLength), inet, types.Int4),
		builtin.Scalar("set_masklen", cidr, builtin.PerRow(setMaskLength), cidr, types.Int4),
		relation("network_sub", "<<", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && a.Overlaps(b) }),
		relation("network_subeq", "<<=", func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && a.Overlaps(b) }),
		relation("network_sup", ">>", func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Overlaps(b) }),
		relation("network_supeq", ">>=", func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Overlaps(b) }),
		relation("network_overlap", "&&", netip.Prefix.Overlaps),
	)
}

func setMaskLength(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	address, bits := types.ReadNetwork(args[0]).Addr(), int(args[1].Word)
	if bits == -1 {
		bits = address.BitLen()
	}
	p := netip.PrefixFrom(address, bits)
	if !p.IsValid() {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid mask length: %d", bits)
	}
	if site.Result.Is(types.CIDR) {
		p = p.Masked()
	}
	return types.NetworkValue(p), nil
}
