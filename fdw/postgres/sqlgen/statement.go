package sqlgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Statement is a query as text, with what is needed to run it.
type Statement struct {
	Template Template
	// Shown is the SQL with the values of its constant LIMITs and OFFSETs, which are sent as parameters.
	Shown  string
	Tables []Table
	// Columns are those that it reads.
	Columns []Column
	Outputs []Output
	// Args has the value of each parameter.
	Args []*expr.Expr
	// Padded is set if the select list ends with a column that is not an output.
	Padded bool
	// Collates is set if it computes with strings.
	Collates bool
	// Writes and Locks say what it does to rows.
	Writes, Locks bool
	// Target is the place in Tables of the one that it writes. Without Outputs, its tag tells how many rows.
	Target int
	// WholeTable is set if it reads every row of one table, in any order, and so can be followed by a WHERE clause.
	WholeTable bool
}

// Output is a column of a result.
type Output struct {
	Type types.Type
	// Column is the place in Columns of the one that it is a copy of, or -1.
	Column int
	// RowID is set if it is the RowIDExpression.
	RowID bool
}

// RowIDExpression names a row by its table and its place there. The place alone repeats if the remote table is itself partitioned.
const RowIDExpression = "oidsend(tableoid) || tidsend(ctid)"

// FindsRows reports whether it yields the ids of rows.
func (s *Statement) FindsRows() bool {
	return slices.ContainsFunc(s.Outputs, func(o Output) bool { return o.RowID })
}

// Template is SQL with a placeholder for each mention of a column, since the server may have it with another type.
type Template string

// placeholder stands for a column. It is set off by NULs, which no name or literal can hold.
func placeholder(column int, qualified bool) string {
	return "\x00" + choose(qualified, "+", "") + strconv.Itoa(column) + "\x00"
}

// Fill spells the columns: by name, unless converted has an expression for them.
func (t Template) Fill(columns []Column, converted map[int]string) string {
	parts := strings.Split(string(t), "\x00")
	for i := 1; i < len(parts); i += 2 {
		column, _ := strconv.Atoi(parts[i])
		c := &columns[column]
		parts[i] = cmp.Or(converted[column], choose(parts[i][0] == '+', c.qualified, c.Name))
	}
	return strings.Join(parts, "")
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
