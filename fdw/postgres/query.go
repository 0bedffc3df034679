package postgres

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// query is the statement of a ForeignScan.
type query struct {
	// template has a placeholder for each mention of a column. sql has their names.
	template, sql string
	// shown is sql with the values of a constant LIMIT and OFFSET.
	shown string
	async bool
	// writes and locks say what it does to rows. findsRows is set if it yields their ids.
	writes, locks, findsRows bool
	// sliceable is set if it reads every row of one table, in any order.
	sliceable bool
	tables    []remoteTable
	columns   []remoteColumn // that it reads
	probe     string
	// computes is set if any of those columns is computed, so that the result's types do not vouch for theirs.
	computes bool
	// collates is set if it computes with strings.
	collates bool
	// needsUTF8 is set if it looks inside them.
	needsUTF8 bool
	outputs   []output
	// padded is set if the select list ends with a column that is not an output.
	padded bool

	parameterTypes []uint32
	parameterKey   string

	// selection, vars and args are what it was made from.
	selection *selection
	vars      []expr.Var
	args      []*expr.Expr
}

// output is a column of a result.
type output struct {
	local types.Type
	// column is the table's column that it is a copy of, or -1.
	column int
	// integerSize is set for the signed integers, which are decoded in line.
	integerSize  int
	isRowID      bool
	hasIntervals bool
}

func newOutput(t types.Type, column int) output {
	o := output{local: t, column: column, hasIntervals: hasIntervals(t)}
	if t.Is(types.Int4) || t.Is(types.Int8) {
		o.integerSize = int(t.Size)
	}
	return o
}

// Query implements plan.Remote.
func (q *query) Query() string { return q.shown }

// Async implements plan.Remote.
func (q *query) Async() bool { return q.async }

// Locks implements plan.Remote.
func (q *query) Locks() bool { return q.writes || q.locks || q.findsRows }

// placeholder stands for a column. It is set off by NULs, which no name or literal can hold.
func placeholder(column int, qualified bool) string {
	return "\x00" + choose(qualified, "+", "") + strconv.Itoa(column) + "\x00"
}

// fill spells the template's columns: by name, unless they are converted.
func (q *query) fill(converted map[int]string) string {
	parts := strings.Split(q.template, "\x00")
	for i := 1; i < len(parts); i += 2 {
		column, _ := strconv.Atoi(parts[i])
		c := &q.columns[column]
		parts[i] = cmp.Or(converted[column], choose(parts[i][0] == '+', c.qualified, c.name))
	}
	return strings.Join(parts, "")
}

// adapt returns the text and the result formats for a table whose columns have the given types.
// A column of another type than ours is read through its text form: by us if it is only sent, and otherwise by the server.
func (q *query) adapt(remote []remoteType) (sql string, formats []int16) {
	var converted map[int]string
	for i, c := range q.columns {
		if text := c.conversion(remote[i]); text != "" {
			if converted == nil {
				converted = map[int]string{}
			}
			converted[i] = "(" + text + ")"
		}
	}
	formats = make([]int16, len(q.outputs), len(q.outputs)+1)
	for i, o := range q.outputs {
		if o.column < 0 || converted[o.column] != "" || remote[o.column].sendsBinary(o.local) {
			formats[i] = binaryFormat
		}
	}
	if q.padded {
		formats = append(formats, textFormat)
	}
	if converted == nil {
		return q.sql, formats
	}
	return q.fill(converted), formats
}

// conversion spells the value that we would read from a column, or is empty if the server need not convert it.
// It never shortens a string: one that is too long fails when it arrives here.
func (c *remoteColumn) conversion(remote remoteType) string {
	local := c.local.Base()
	if local.Is(types.Varchar) {
		local = local.Plain()
	}
	if !c.computed || remote.sendsBinary(local) && (local.Mod == types.NoMod || local.Mod == remote.mod) {
		return ""
	}
	value := c.name
	if known, ok := types.ByOID(remote.oid); remote.oid != local.OID && (!ok || !isInteger(known) || !isInteger(local)) {
		// Unlike a cast to text, concat gives the output form.
		value = fmt.Sprintf("(CASE WHEN %s IS NULL THEN NULL ELSE concat(%[1]s) END)", value)
	}
	fitted := value + "::" + expr.TypeName(local)
	if local.Is(types.Bpchar) && local.Mod != types.NoMod {
		return fmt.Sprintf("CASE WHEN %s = %s::bpchar THEN %[1]s ELSE %[2]s::bpchar END", fitted, value)
	}
	return fitted
}

func isInteger(t types.Type) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }
