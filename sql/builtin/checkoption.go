package builtin

import (
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// CheckViewRow returns true, or fails if its first argument is false. The second names a view WITH CHECK OPTION.
var CheckViewRow = &Function{
	Name: "check_option", Args: Types{types.Bool, types.Text}, Result: types.Bool, Volatility: Volatile,
	Impl: perRow(func(_ *Site, args []vector.Value) (vector.Value, error) {
		if !args[0].True() {
			return vector.Null, pgerr.New(pgerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, args[1].Bytes)
		}
		return args[0], nil
	}),
}
