package numberfuncs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/numformat"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.Register(
		builtin.Scalar("pg_size_pretty", types.Text, builtin.TextInto(prettySize), types.Int8).WithCost(100),
		builtin.Scalar("pg_size_pretty", types.Text, builtin.TextInto(prettySize), types.Numeric).WithCost(100),
		builtin.Scalar("pg_size_bytes", types.Int8, builtin.PerRow(sizeInBytes), types.Text).WithCost(100),
		builtin.Scalar("to_hex", types.Text, builtin.TextInto(appendHexInt), types.Int4).RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("to_hex", types.Text, builtin.TextInto(appendHexInt), types.Int8).RunsOnShards().NeverFails().WithCost(10),
	)
	add := func(t types.Type, write func(*numformat.Template, []byte, vector.Value) ([]byte, error)) {
		builtin.Register(builtin.Scalar("to_char", types.Text, builtin.TextIntoWith(func() builtin.AppendFunc {
			var last builtin.LastParsed[*numformat.Template]
			return func(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
				template, err := last.Get(args[1].Bytes, numformat.Parse)
				if err != nil {
					return nil, err
				}
				return write(template, dst, args[0])
			}
		}), t, types.Text).RunsOnShards().AvailableSince(14).WithVolatility(builtin.Stable).WithCost(100))
	}
	builtin.Register(builtin.Scalar("to_number", types.Numeric, builtin.PerRowWith(func() builtin.RowFunc {
		var last builtin.LastParsed[*numformat.Template]
		return func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			template, err := last.Get(args[1].Bytes, numformat.Parse)
			if err != nil || len(args[1].Bytes) == 0 {
				return vector.Null, err
			}
			return template.Read(args[0].Text())
		}
	}), types.Text, types.Text).WithVolatility(builtin.Stable).WithCost(100))
	add(types.Numeric, (*numformat.Template).AppendDecimal)
	for _, t := range (builtin.Types{types.Int4, types.Int8}) {
		add(t, func(template *numformat.Template, dst []byte, v vector.Value) ([]byte, error) {
			return template.AppendDecimal(dst, decimal.FromInt64(v.Word))
		})
	}
	for i, t := range (builtin.Types{types.Float4, types.Float8}) {
		add(t, func(template *numformat.Template, dst []byte, v vector.Value) ([]byte, error) {
			return template.AppendFloat(dst, v.Float(), [...]int{6, 15}[i])
		})
	}
}

// prettySize picks the first unit in which the size is below 10240.
func prettySize(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	size := args[0]
	if site.Args[0].Is(types.Int8) {
		size = decimal.FromInt64(size.Word)
	}
	var c Calculation
	shown, unit := size, "bytes"
	for i, larger := range [...]string{"kB", "MB", "GB", "TB", "PB"} {
		if decimal.Compare(decimal.Abs(shown), decimal.FromInt64(10240)) < 0 {
			break
		}
		halves := c.Apply(decimal.DivTrunc, size, decimal.FromInt64(512<<(10*i)))
		halves = c.Apply(decimal.Add, halves, decimal.FromInt64(int64(decimal.Sign(size))))
		shown, unit = c.Apply(decimal.DivTrunc, halves, decimal.FromInt64(2)), larger
	}
	return fmt.Appendf(decimal.Append(dst, shown), " %s", unit), c.Err
}

func appendHexInt(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	spare := spareBits(site.Args[0])
	return strconv.AppendUint(dst, uint64(args[0].Word)<<spare>>spare, 16), nil
}

var (
	sizeParts = regexp.MustCompile(`(?s)^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(.*?)\s*$`)
	unitBits  = map[string]int{"": 0, "bytes": 0, "b": 0, "kb": 10, "mb": 20, "gb": 30, "tb": 40, "pb": 50}
)

// sizeInBytes is the reverse of prettySize.
func sizeInBytes(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	invalid, parts := pgerr.New(pgerr.InvalidParameterValue, `invalid size: "%s"`, args[0].Text()), sizeParts.FindSubmatch(args[0].Bytes)
	if parts == nil {
		return vector.Null, invalid
	}
	number, err := decimal.Parse(parts[1])
	bits, known := unitBits[strings.ToLower(string(parts[2]))]
	if err != nil {
		return vector.Null, err
	} else if !known {
		return vector.Null, invalid.WithDetail(`Invalid size unit: "%s".`, parts[2]).
			WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
	}
	if number, err = decimal.Mul(number, decimal.FromInt64(1<<bits)); err != nil {
		return vector.Null, err
	}
	size, fits := decimal.ToInt64(number)
	if !fits {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")
	}
	return vector.IntValue(size), nil
}
