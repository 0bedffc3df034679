package builtin

import (
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/numformat"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	add := func(t types.Type, write func(*numformat.Template, []byte, vector.Value) ([]byte, error)) {
		register(scalar("to_char", types.Text, textIntoWith(func() appendFunc {
			var last lastParsed[*numformat.Template]
			return func(dst []byte, _ *Site, args []vector.Value) ([]byte, error) {
				template, err := last.get(args[1].Bytes, numformat.Parse)
				if err != nil {
					return nil, err
				}
				return write(template, dst, args[0])
			}
		}), t, types.Text).withVolatility(Stable))
	}
	register(scalar("to_number", types.Numeric, perRowWith(func() rowFunc {
		var last lastParsed[*numformat.Template]
		return func(_ *Site, args []vector.Value) (vector.Value, error) {
			template, err := last.get(args[1].Bytes, numformat.Parse)
			if err != nil || len(args[1].Bytes) == 0 {
				return vector.Null, err
			}
			return template.Read(args[0].Text())
		}
	}), types.Text, types.Text).withVolatility(Stable))
	add(types.Numeric, (*numformat.Template).AppendDecimal)
	for _, t := range (Types{types.Int4, types.Int8}) {
		add(t, func(template *numformat.Template, dst []byte, v vector.Value) ([]byte, error) {
			return template.AppendDecimal(dst, decimal.FromInt64(v.Word))
		})
	}
	for i, t := range (Types{types.Float4, types.Float8}) {
		add(t, func(template *numformat.Template, dst []byte, v vector.Value) ([]byte, error) {
			return template.AppendFloat(dst, v.Float(), [...]int{6, 15}[i])
		})
	}
}
