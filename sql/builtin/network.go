package builtin

import (
	"net/netip"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	inet, cidr := types.Inet, types.CIDR
	of := func(f func(netip.Prefix) vector.Value) Impl {
		return mapValues(func(v vector.Value) vector.Value { return f(types.ReadNetwork(v)) })
	}
	relation := func(name, op string, holds func(a, b netip.Prefix) bool) Function {
		return scalar(name, types.Bool, perRow(func(_ *Site, args []vector.Value) (vector.Value, error) {
			return vector.BoolValue(holds(types.ReadNetwork(args[0]), types.ReadNetwork(args[1]))), nil
		}), inet, inet).withOp(op)
	}
	network := of(func(p netip.Prefix) vector.Value { return types.NetworkValue(p.Masked()) })
	withMask := of(func(p netip.Prefix) vector.Value { return vector.StringValue(p.String()) })
	register(comparisons("network_", inet, inet)...)
	register(
		castRow("", cidr, inet, Implicit, nil),
		castRow("cidr", inet, cidr, Assignment, network),
		castRow("text", inet, types.Text, Assignment, withMask),
		castRow("", inet, types.Varchar, Assignment, withMask),
		scalar("network", cidr, network, inet),
		scalar("host", types.Text, of(func(p netip.Prefix) vector.Value { return vector.StringValue(p.Addr().String()) }), inet),
		scalar("masklen", types.Int4, of(func(p netip.Prefix) vector.Value { return vector.IntValue(int64(p.Bits())) }), inet),
		scalar("family", types.Int4, of(func(p netip.Prefix) vector.Value {
			return vector.IntValue(4 + 2*vector.BoolWord(p.Addr().Is6()))
		}), inet),
		scalar("set_masklen", inet, perRow(setMaskLength), inet, types.Int4),
		scalar("set_masklen", cidr, perRow(setMaskLength), cidr, types.Int4),
		relation("network_sub", "<<", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && a.Overlaps(b) }),
		relation("network_subeq", "<<=", func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && a.Overlaps(b) }),
		relation("network_sup", ">>", func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Overlaps(b) }),
		relation("network_supeq", ">>=", func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Overlaps(b) }),
		relation("network_overlap", "&&", netip.Prefix.Overlaps),
	)
}

func setMaskLength(site *Site, args []vector.Value) (vector.Value, error) {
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
