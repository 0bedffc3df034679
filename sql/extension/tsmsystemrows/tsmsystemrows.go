// Package tsmsystemrows is the extension tsm_system_rows, whose method for TABLESAMPLE takes a number of rows.
// It is not offered as API.
package tsmsystemrows

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Method names the method, and the function that stands for it. That checks the size of a sample, and returns it.
const Method = "system_rows"

func init() {
	size := builtin.Scalar(Method, types.Int8, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		switch {
		case args[0].Null:
			return vector.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
		case args[0].Word < 0:
			return vector.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "sample size must not be negative")
		}
		return args[0], nil
	}), types.Int8)
	size.CalledOnNull = true
	extension.Register(extension.Extension{
		OID: 9100, Name: "tsm_system_rows", Version: "1.0", Comment: "samples of a given number of rows", Functions: []builtin.Function{size},
	})
}
