package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/timefuncs"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// deparser writes a selection as SQL. An expression is always spelled the same way, so the server finds the keys of groups.
type deparser struct {
	*selection
	printer expr.Printer
	scans   []*plan.Scan
	tables  []remoteTable // for each scan
	columns []remoteColumn
	args    []*expr.Expr
	// failures, if not nil, has the error of each argument that could not be computed.
	failures []error
	// literals has the clauses that are sent with a parameter, each with its constant form.
	literals [][2]string
	// numbers has the place in args of each parameter that is there.
	numbers map[int]int
	// collating is the node whose own text is being written, to go before a COLLATE.
	collating  *expr.Expr
	aggregated bool // an aggregate has been written
	collates   bool // so has a COLLATE
	// computesRowID is set if it needs a row id as we number it, which the server does not know.
	computesRowID bool
}

func newDeparser(s *selection) *deparser {
	d := &deparser{selection: s, scans: scansOf(s.from, s.where), numbers: map[int]int{}}
	for i, scan := range d.scans {
		d.tables = append(d.tables, newRemoteTable(scan.Relation))
		if len(d.scans) > 1 {
			d.tables[i].alias = fmt.Sprint("r", i+1)
		}
	}
	d.printer.Custom = d.spell
	return d
}

func (d *deparser) query(columns []expr.Var) *query {
	q := &query{tables: d.tables, writes: d.modify != nil}
	var list []string
	for _, v := range columns {
		switch e := d.expand(v.Expr()); {
		case e.Op != expr.Column || d.grouped:
			list, q.outputs = append(list, d.printer.SQL(e)), append(q.outputs, newOutput(v.Type, -1))
		case d.isRowID(e.ID):
			list = append(list, rowIDExpression)
			q.outputs = append(q.outputs, rowIDOutput)
			q.findsRows = true
		default:
			column := d.column(e.ID)
			list, q.outputs = append(list, placeholder(column, false)), append(q.outputs, newOutput(v.Type, column))
		}
	}
	switch {
	case d.grouped && len(d.groupBy) == 0 && !d.aggregated:
		list, q.padded = append(list, "count(*)"), true
	case len(list) == 0:
		list, q.padded = append(list, "NULL"), true
	}
	outputs := strings.Join(list, ", ")
	if d.modify != nil {
		q.template = d.command() + clause("WHERE", d.conditions(d.where)) + " RETURNING " + outputs
	} else {
		q.template = "SELECT " + outputs + " FROM " + d.source(d.from) + d.clauses()
	}
	q.columns, q.probe = d.columns, probeOf(d.columns, d.tables...)
	q.sql = q.fill(nil)
	q.shown = q.sql
	for _, literal := range d.literals {
		at := strings.LastIndex(q.shown, literal[0])
		q.shown = q.shown[:at] + literal[1] + q.shown[at+len(literal[0]):]
	}
	q.computes = slices.ContainsFunc(d.columns, func(c remoteColumn) bool { return c.computed })
	q.collates, q.needsUTF8 = d.collates, slices.ContainsFunc(*d.accepted, dependsOnEncoding)
	q.locks = d.lock != nil && !d.lock.Later
	q.sliceable = d.plain() && !q.Locks() && d.from.scan != nil && len(d.where) == 0
	return q
}

// command spells an UPDATE or a DELETE, up to its WHERE clause.
func (d *deparser) command() string {
	if d.modify.Command == plan.Delete {
		return "DELETE FROM " + d.tables[0].qualified
	}
	var assignments []string
	for position, value := range d.modify.Values {
		if d.modify.Assigns(position) {
			column := d.column(d.modify.Target.Vars[position].ID)
			assignments = append(assignments, d.columns[column].name+" = "+d.printer.SQL(value))
		}
	}
	return "UPDATE " + d.tables[0].qualified + " SET " + strings.Join(assignments, ", ")
}

func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return " " + keyword + " " + body
}

func (d *deparser) clauses() string {
	text := clause("WHERE", d.conditions(d.where)) + clause("GROUP BY", d.printer.List(d.groupBy, ", "))
	var tests, keys []string
	for _, c := range d.having {
		tests = append(tests, d.printer.SQL(c.test))
	}
	for _, key := range d.orderBy {
		keys = append(keys, d.sortKey(key.Expr)+choose(key.Descending, " DESC", " ASC")+choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST"))
	}
	text += clause("HAVING", strings.Join(tests, " AND ")) + clause("ORDER BY", strings.Join(keys, ", "))
	text += d.bound(" LIMIT ", d.count) + d.bound(" OFFSET ", d.offset)
	if d.lock != nil && !d.lock.Later {
		text += lockClause(d.lock)
	}
	return text
}

// bound sends a constant LIMIT or OFFSET as a parameter, so that all the pages of a query share one prepared statement.
func (d *deparser) bound(keyword string, e *expr.Expr) string {
	if e == nil {
		return ""
	} else if e.Op != expr.Const {
		return keyword + d.printer.SQL(e)
	}
	d.args = append(d.args, e)
	sent := fmt.Sprintf("%s$%d::%s", keyword, len(d.args), expr.TypeName(e.Type))
	d.literals = append(d.literals, [2]string{sent, keyword + d.printer.SQL(e)})
	return sent
}

func lockClause(lock *plan.RowLock) string {
	return " " + lock.Strength.String() + [...]string{plan.SkipLocked: " SKIP LOCKED", plan.NoWait: " NOWAIT"}[lock.Wait]
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// sortKey qualifies a bare column, whose name would otherwise mean an output of the same name.
func (d *deparser) sortKey(e *expr.Expr) string {
	if _, isAggregate := d.aggregates[e.ID]; e.Op == expr.Column && !isAggregate && !collatable(e.Type) && !d.isRowID(e.ID) {
		column := d.column(e.ID)
		d.columns[column].computed = true
		return placeholder(column, true)
	}
	return d.printer.SQL(e)
}

// lookup repeats a test of a string column for equality under the column's own collation, so that its index can be used.
// Strings with the same bytes are equal in any collation, so it drops no row.
func (d *deparser) lookup(e *expr.Expr) string {
	if e.Func == nil || e.Func.Compare != builtin.Equal || e.Op != expr.Call && e.Op != expr.In && e.Op != expr.AnyOf {
		return ""
	}
	varying := slices.DeleteFunc(slices.Clone(e.Args), (*expr.Expr).Fixed)
	if len(varying) != 1 || varying[0].Bare().Op != expr.Column || !collatable(varying[0].Type) {
		return ""
	}
	return expr.Printer{Custom: func(n *expr.Expr) string {
		if n.Op == expr.Column {
			return d.reference(n)
		} else if n.Fixed() {
			return d.spell(n)
		}
		return ""
	}}.SQL(e)
}

// spell writes the nodes that the printer cannot. Every string that varies gets the collation "C", which is ours.
func (d *deparser) spell(e *expr.Expr) string {
	switch {
	case e.Type.Domain != nil: // the server may have no such type
		return d.printer.SQL(e.WithType(e.Type.Base()))
	case e.Op == expr.Const:
		return ""
	case e.Fixed():
		i := d.argument(e)
		if d.failures != nil && d.failures[i] != nil {
			return failsIfReached(i, e)
		}
		return fmt.Sprintf("$%d::%s", i+1, expr.TypeName(e.Type.Plain()))
	case e.Func == &timefuncs.ClockSince:
		return "(" + d.printer.SQL(e.Args[0]) + " + (clock_timestamp() - statement_timestamp()))"
	case collatable(e.Type) && e != d.collating && !inheritsCollation(e):
		d.collating, d.collates = e, true
		return "(" + d.printer.SQL(e) + ` COLLATE "C")`
	}
	d.collating = nil
	if e.Op == expr.Column {
		return d.reference(e)
	}
	return ""
}

func inheritsCollation(e *expr.Expr) bool {
	return (e.Op == expr.Call || e.Op == expr.Relabel) &&
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return collatable(arg.Type) && !arg.Fixed() })
}

// argument returns the place of a Fixed expression in args.
func (d *deparser) argument(e *expr.Expr) int {
	i, known := d.numbers[e.Index]
	if e.Op != expr.Param || known && !d.args[i].Equal(e) {
		i = slices.IndexFunc(d.args, e.Equal)
		known = i >= 0
	}
	if !known {
		i, d.args = len(d.args), append(d.args, e)
		if e.Op == expr.Param {
			d.numbers[e.Index] = i
		}
	}
	return i
}

// reference spells a column within an expression.
func (d *deparser) reference(e *expr.Expr) string {
	a, isAggregate := d.aggregates[e.ID]
	if !isAggregate && d.isRowID(e.ID) {
		d.computesRowID = true
		return "ctid"
	} else if !isAggregate {
		i := d.column(e.ID)
		d.columns[i].computed = true
		return placeholder(i, false)
	}
	d.aggregated = true
	text := a.name + "(*)"
	if a.arg != nil {
		arg := d.printer.SQL(a.arg)
		if a.form != "" {
			arg = fmt.Sprintf(a.form, arg)
		}
		text = a.name + "(" + choose(a.distinct, "DISTINCT ", "") + arg + ")"
	}
	if a.filter != nil {
		text += " FILTER (WHERE " + d.printer.SQL(a.filter) + ")"
	}
	if a.orZero {
		return "COALESCE(" + text + ", 0)"
	}
	return text
}

// locate returns the scan that yields a column, and the column's position in its table.
func (d *deparser) locate(id expr.ColumnID) (scan, position int) {
	scan = slices.IndexFunc(d.scans, func(s *plan.Scan) bool { return expr.Position(s.Vars, id) >= 0 })
	return scan, d.scans[scan].Positions[expr.Position(d.scans[scan].Vars, id)]
}

func (d *deparser) isRowID(id expr.ColumnID) bool {
	_, position := d.locate(id)
	return position == plan.RowIDPosition
}

// column returns the place of a scan's column among those that the query reads.
func (d *deparser) column(id expr.ColumnID) int {
	scan, position := d.locate(id)
	column := d.tables[scan].column(&d.scans[scan].Relation.Columns[position])
	i := slices.IndexFunc(d.columns, func(c remoteColumn) bool {
		return c.localName == column.localName && c.qualified == column.qualified
	})
	if i < 0 {
		i, d.columns = len(d.columns), append(d.columns, column)
	}
	return i
}
