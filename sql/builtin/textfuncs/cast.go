package textfuncs

import (
	"strconv"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text := types.Text
	varchar := types.Varchar
	bpchar := types.Bpchar
	name := types.Name
	char := types.Char
	unpad := builtin.MapValues(func(v vector.Value) vector.Value { return vector.BytesValue(types.TrimPadding(v.Bytes)) })
	input := builtin.PerRow(builtin.ParseAsResult)
	builtin.Register(
		builtin.CastOf("", text, varchar, builtin.Implicit, nil),
		builtin.CastOf("", text, bpchar, builtin.Implicit, nil),
		builtin.CastOf("", varchar, text, builtin.Implicit, nil),
		builtin.CastOf("", varchar, bpchar, builtin.Implicit, nil),
		builtin.CastOf("", types.NodeTree, text, builtin.Implicit, nil),
		builtin.CastOf("text", bpchar, text, builtin.Implicit, unpad).NeverFails(),
		builtin.CastOf("", bpchar, varchar, builtin.Implicit, unpad).NeverFails(),
		builtin.CastOf("text", name, text, builtin.Implicit, nil),
		builtin.CastOf("varchar", name, varchar, builtin.Assignment, nil),
		builtin.CastOf("bpchar", name, bpchar, builtin.Assignment, nil),
		builtin.CastOf("name", text, name, builtin.Implicit, input).NeverFails(),
		builtin.CastOf("name", varchar, name, builtin.Implicit, input).NeverFails(),
		builtin.CastOf("name", bpchar, name, builtin.Implicit, builtin.TryValues(bpcharToName)).NeverFails(),
		builtin.CastOf("text", char, text, builtin.Implicit, builtin.TextInto(appendChar)).NeverFails(),
		builtin.CastOf("", char, varchar, builtin.Assignment, builtin.TextInto(appendChar)).NeverFails(),
		builtin.CastOf("bpchar", char, bpchar, builtin.Assignment, builtin.TextInto(appendChar)).NeverFails(),
		builtin.CastOf("char", text, char, builtin.Assignment, input).NeverFails(),
		builtin.CastOf("", varchar, char, builtin.Assignment, input).NeverFails(),
		builtin.CastOf("", bpchar, char, builtin.Assignment, input).NeverFails(),
		builtin.CastOf("char", types.Int4, char, builtin.Explicit, builtin.TryValues(intToChar)),
		builtin.CastOf("int4", char, types.Int4, builtin.Explicit, builtin.MapValues(func(v vector.Value) vector.Value {
			return vector.IntValue(int64(int8(v.Word)))
		})).NeverFails(),
		builtin.CastOf("text", types.Bool, text, builtin.Assignment, builtin.TextInto(appendBoolWord)).NeverFails(),
		builtin.CastOf("", types.Bool, varchar, builtin.Assignment, builtin.TextInto(appendBoolWord)).NeverFails(),
		builtin.CastOf("", types.Bool, bpchar, builtin.Assignment, builtin.TextInto(appendBoolWord)).NeverFails(),
		builtin.CastOf("regclass", text, types.Regclass, builtin.Implicit, builtin.PerRow(relationByName)).WithVolatility(builtin.Stable),
		builtin.CastOf("", varchar, types.Regclass, builtin.Implicit, builtin.PerRow(relationByName)).WithVolatility(builtin.Stable),
	)

	for _, f := range builtin.Comparisons("text", text, text) {
		if f.Compare != builtin.Equal && f.Compare != builtin.NotEqual {
			f.Name = "text_" + f.Compare.Suffix()
		}
		builtin.Register(f)
	}
	for _, f := range append(builtin.Comparisons("name", name, text), builtin.Comparisons("text", text, name)...) {
		f.Name += f.Args[1].Name
		builtin.Register(f)
	}
	for _, t := range (builtin.Types{bpchar, name, char, types.Bytea}) {
		builtin.Register(builtin.Comparisons(t.Name, t, t)...)
	}
	for _, t := range (builtin.Types{text, bpchar}) { // these compare bytes, whatever the collation
		for _, c := range []builtin.Comparison{builtin.Less, builtin.LessOrEqual, builtin.Greater, builtin.GreaterOrEqual} {
			holds := builtin.TestPairs(func(a, b vector.Value) bool { return c.Accepts(t.Order().Compare(a, b)) })
			builtin.Register(builtin.Scalar(t.Name+"_pattern_"+c.Suffix(), types.Bool, holds, t, t).WithOp("~" + c.String() + "~").NeverFails().WithCost(10))
		}
	}
	builtin.Register(builtin.Comparisons("uuid_", types.UUID, types.UUID)...)
}

func bpcharToName(v vector.Value) (vector.Value, error) {
	v, err := types.Name.ParseText(v.Bytes, nil)
	return vector.BytesValue(types.TrimPadding(v.Bytes)), err
}

func appendChar(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	return types.Char.AppendText(dst, args[0], nil), nil
}

func appendBoolWord(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	return strconv.AppendBool(dst, args[0].True()), nil
}

func intToChar(v vector.Value) (vector.Value, error) {
	if int64(int8(v.Word)) != v.Word {
		return vector.Null, builtin.ErrIntRange(types.Char)
	}
	return vector.IntValue(v.Word & 0xff), nil
}

func relationByName(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return types.Regclass.ParseText(args[0].Bytes, &types.Format{Relations: site.Session})
}
