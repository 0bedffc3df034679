package postgres

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// query is the statement of a ForeignScan.
type query struct {
	template sqlgen.Template
	// sql is the template with the names of its columns.
	sql string
	// shown is sql with the values of a constant LIMIT and OFFSET.
	shown string
	async bool
	// writes and locks say what it does to rows. findsRows is set if it yields their ids.
	writes, locks, findsRows bool
	// slow is set once a write has taken too long to commit at once.
	slow   *atomic.Bool
	timing *timing
	// sliceable is set if it reads every row of one table, in any order.
	sliceable bool
	// tables has an entry for each shard of a union. written is the one that it writes, if any.
	tables  []sqlgen.Table
	written string
	columns []sqlgen.Column // that it reads
	probe   string
	// known has the types of the columns, if there is no need to probe them.
	known prepared
	// shardFormats are then those of its results.
	shardFormats []int16
	// computes is set if any of those columns is computed, so that the result's types do not vouch for theirs.
	computes bool
	// collates is set if it computes with strings.
	collates bool
	needs    shippable.Needs
	// zone is the session's time zone that it was planned for, if it depends on that.
	zone    string
	outputs []output
	// padded is set if the select list ends with a column that is not an output.
	padded bool

	parameterTypes []uint32
	parameterKey   string

	// source is what it was printed from, for a variant of its args.
	source  *sqlgen.Query
	variant sqlgen.Variant
	args    []*expr.Expr
}

func newQuery(source *sqlgen.Query, text *sqlgen.Statement, needs shippable.Needs) *query {
	q := &query{
		template: text.Template, sql: text.Template.Fill(text.Columns, nil), shown: text.Shown,
		writes: text.Writes, locks: text.Locks, findsRows: text.FindsRows(), sliceable: text.WholeTable,
		written: text.Tables[text.Target].Qualified, columns: text.Columns, probe: sqlgen.Probe(text.Columns, text.Tables...),
		computes: slices.ContainsFunc(text.Columns, func(c sqlgen.Column) bool { return c.Computed }),
		collates: text.Collates, needs: needs, padded: text.Padded, source: source, args: text.Args, slow: new(atomic.Bool), timing: &timing{},
	}
	for _, table := range text.Tables {
		for _, table.Qualified = range table.Members {
			q.tables = append(q.tables, table)
		}
	}
	if q.tables[0].Shard {
		q.known.columns, q.computes = shardTypes(q.columns), false
	}
	for _, o := range text.Outputs {
		out := newOutput(o.Type, o.Column)
		out.isRowID = o.RowID
		q.outputs = append(q.outputs, out)
	}
	for _, arg := range q.args {
		q.parameterTypes = append(q.parameterTypes, parameterType(arg.Type))
	}
	if q.tables[0].Shard {
		_, q.shardFormats = q.adapt(q.known.columns)
	}
	if len(q.args) > 0 {
		q.parameterKey = fmt.Sprint(q.parameterTypes)
	}
	return q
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

// longListBytes is the size from which an array is worth planning for.
var longListBytes = threshold.Of(2000, 60)

// hasLongList reports whether a run must not use a prepared statement. After five runs the server would take a plan
// that expects ten elements, and that compares each row with all of them in turn, rather than hash them.
func (q *query) hasLongList(args [][]byte) bool {
	for i, arg := range args {
		if len(arg) >= longListBytes && q.args[i].Type.Base().Elem != nil {
			return true
		}
	}
	return false
}

// onlyCounts reports whether it is a write that returns no rows.
func (q *query) onlyCounts() bool { return q.writes && len(q.outputs) == 0 }

// adapt returns the text and the result formats for a table whose columns have the given types.
// A column of another type than ours is read through its text form: by us if it is only sent, and otherwise by the server.
func (q *query) adapt(remote []remoteType) (sql string, formats []int16) {
	if q.shardFormats != nil {
		return q.sql, q.shardFormats
	}
	var converted map[int]string
	for i, c := range q.columns {
		if text := conversion(&c, remote[i]); text != "" && !q.tables[0].Shard {
			if converted == nil {
				converted = map[int]string{}
			}
			converted[i] = "(" + text + ")"
		}
	}
	formats = make([]int16, len(q.outputs), len(q.outputs)+1)
	for i, o := range q.outputs {
		if o.local.Base().Created() && q.tables[0].Shard {
			continue
		} else if o.column < 0 || converted[o.column] != "" || remote[o.column].sendsBinary(o.local) {
			formats[i] = binaryFormat
		}
	}
	if q.padded {
		formats = append(formats, textFormat)
	}
	if converted == nil {
		return q.sql, formats
	}
	return q.template.Fill(q.columns, converted), formats
}

// conversion spells the value that we would read from a column, or is empty if the server need not convert it.
// It never shortens a string: one that is too long fails when it arrives here.
func conversion(c *sqlgen.Column, remote remoteType) string {
	local := c.Local.Base()
	if local.Is(types.Varchar) {
		local = local.Plain()
	}
	if !c.Computed || remote.sendsBinary(local) && (local.Mod == types.NoMod || local.Mod == remote.mod) {
		return ""
	}
	value := c.Name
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

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
