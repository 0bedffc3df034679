package portals

import (
	"strconv"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Result describes the rows of a statement.
type Result struct {
	Columns []plan.Output
	// Binary says which columns go in binary form. It is empty if none does.
	Binary []bool
	Format *types.Format
}

// Discard is the consumer of rows that nobody wants.
func Discard(*vector.Batch) error { return nil }

// CommandTag is what tells a client that a command is complete.
func CommandTag(command string, count int64) string {
	if command == "INSERT" {
		command = "INSERT 0"
	}
	return command + " " + strconv.FormatInt(count, 10)
}
