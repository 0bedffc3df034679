package sessionfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// CheckViewRow returns true, or fails if its first argument is false. The second names a view WITH CHECK OPTION.
var CheckViewRow = &builtin.Function{
	Name: "check_option", Args: builtin.Types{types.Bool, types.Text}, Result: types.Bool, Volatility: builtin.Volatile,
	Impl: builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		if !args[0].True() {
			return vector.Null, pgerr.New(pgerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, args[1].Bytes)
		}
		return args[0], nil
	}),
}

// CheckPolicy returns true, or fails if its first argument is false. The second is the message.
var CheckPolicy = &builtin.Function{
	Name: "check_policy", Args: builtin.Types{types.Bool, types.Text}, Result: types.Bool, Volatility: builtin.Volatile, Memoryless: true,
	Impl: builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		if !args[0].True() {
			return vector.Null, pgerr.New(pgerr.InsufficientPrivilege, "%s", args[1].Bytes)
		}
		return args[0], nil
	}),
}
