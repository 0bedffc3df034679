package networkfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	short, long := types.Macaddr, types.Macaddr8
	for _, t := range (builtin.Types{short, long}) {
		builtin.Register(builtin.Comparisons(t.Name+"_", t, t)...)
		builtin.Register(
			byOctet(t.Name+"_not", func(i int, args []vector.Value) byte { return ^args[0].Bytes[i] }, t).WithOp("~"),
			byOctet(t.Name+"_and", func(i int, args []vector.Value) byte { return args[0].Bytes[i] & args[1].Bytes[i] }, t, t).WithOp("&"),
			byOctet(t.Name+"_or", func(i int, args []vector.Value) byte { return args[0].Bytes[i] | args[1].Bytes[i] }, t, t).WithOp("|"),
			byOctet("trunc", func(i int, args []vector.Value) byte { return args[0].Bytes[i] * byte(builtin.OneIf(i < 3)) }, t),
		)
	}
	widen := builtin.MapValues(func(v vector.Value) vector.Value { return types.WidenMAC(v.Bytes) })
	builtin.Register(
		byOctet("macaddr8_set7bit", func(i int, args []vector.Value) byte { return args[0].Bytes[i] | 2*byte(builtin.OneIf(i == 0)) }, long),
		builtin.CastOf("macaddr8", short, long, builtin.Implicit, widen).NeverFails(),
		builtin.CastOf("macaddr", long, short, builtin.Implicit, builtin.TryValues(narrowMAC)),
	)
}

// byOctet is the row of a function that computes each byte of an address.
func byOctet(name string, octet func(i int, args []vector.Value) byte, args ...types.Type) builtin.Function {
	return builtin.Scalar(name, args[0], builtin.TextInto(func(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
		for i := range args[0].Bytes {
			dst = append(dst, octet(i, args))
		}
		return dst, nil
	}), args...).RunsOnShards().NeverFails()
}

func narrowMAC(v vector.Value) (vector.Value, error) {
	if v.Bytes[3] != 0xff || v.Bytes[4] != 0xfe {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr").
			WithHint("Its fourth and fifth bytes must be FF and FE.")
	}
	return vector.BytesValue(slices.Concat(v.Bytes[:3], v.Bytes[5:])), nil
}
