package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
)

// deparser writes a selection as SQL. An expression is always spelled the same way, so the server finds the keys of groups.
type deparser struct {
	*selection
	printer expr.Printer
	table   remoteTable
	args    []*expr.Expr
	// numbers has the place in args of each parameter that is there.
	numbers map[int]int
	// collating is the node whose own text is being written, to go before a COLLATE.
	collating    *expr.Expr
	aggregated   bool // an aggregate has been written
	collates     bool // so has a COLLATE
	systemColumn bool
}

func newDeparser(s *selection) *deparser {
	d := &deparser{selection: s, table: newRemoteTable(s.scan.Relation), numbers: map[int]int{}}
	d.printer.Custom = d.spell
	return d
}

func (d *deparser) query(columns []expr.Var) *query {
	q := &query{}
	var list []string
	for _, v := range columns {
		e, column := d.expand(v.Expr()), -1
		if e.Op == expr.Column && !d.grouped {
			column = d.column(e.ID)
			list = append(list, d.table.columns[column].name)
		} else {
			list = append(list, d.printer.SQL(e))
		}
		q.outputs = append(q.outputs, newOutput(v.Type, column))
	}
	switch {
	case d.grouped && len(d.groupBy) == 0 && !d.aggregated:
		list, q.padded = append(list, "count(*)"), true
	case len(list) == 0:
		list, q.padded = append(list, "NULL"), true
	}
	q.head, q.tail = "SELECT "+strings.Join(list, ", ")+" FROM ", d.clauses()
	q.sql, q.table, q.probe = q.head+d.table.qualified+q.tail, d.table, d.table.probe()
	q.computes = slices.ContainsFunc(d.table.columns, func(c remoteColumn) bool { return c.computed })
	q.collates = d.collates
	return q
}

func (d *deparser) clauses() (text string) {
	add := func(keyword, separator string, parts ...string) {
		if joined := strings.Join(parts, separator); joined != "" {
			text += " " + keyword + " " + joined
		}
	}
	var conditions, keys []string
	for _, e := range d.scan.Filter {
		if lookup := d.lookup(e); lookup != "" {
			conditions = append(conditions, lookup)
		}
		conditions = append(conditions, d.printer.SQL(e))
	}
	add("WHERE", " AND ", conditions...)
	add("GROUP BY", "", d.printer.List(d.groupBy, ", "))
	for _, key := range d.orderBy {
		keys = append(keys, d.sortKey(key.Expr)+choose(key.Descending, " DESC", " ASC")+choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST"))
	}
	add("ORDER BY", ", ", keys...)
	if d.count != nil {
		add("LIMIT", "", d.printer.SQL(d.count))
	}
	if d.offset != nil {
		add("OFFSET", "", d.printer.SQL(d.offset))
	}
	return text
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// sortKey qualifies a bare column, whose name would otherwise mean an output of the same name.
func (d *deparser) sortKey(e *expr.Expr) string {
	if _, isAggregate := d.aggregates[e.ID]; e.Op == expr.Column && !isAggregate && !collatable(e.Type) {
		return d.table.name + "." + d.printer.SQL(e)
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
	case e.Op == expr.Const:
		return ""
	case e.Fixed():
		return fmt.Sprintf("$%d::%s", d.argument(e)+1, expr.TypeName(e.Type.Plain()))
	case collatable(e.Type) && e != d.collating && !inheritsCollation(e):
		d.collating, d.collates = e, true
		return "(" + d.printer.SQL(e) + ` COLLATE "C")`
	}
	if d.collating = nil; e.Op == expr.Column {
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
		if i, d.args = len(d.args), append(d.args, e); e.Op == expr.Param {
			d.numbers[e.Index] = i
		}
	}
	return i
}

// reference spells a column within an expression.
func (d *deparser) reference(e *expr.Expr) string {
	a, isAggregate := d.aggregates[e.ID]
	if !isAggregate {
		i := d.column(e.ID)
		d.table.columns[i].computed = true
		return d.table.columns[i].name
	}
	d.aggregated = true
	text := a.name + "(*)"
	if a.arg != nil {
		arg := d.printer.SQL(a.arg)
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

// column returns the place of one of the scan's columns among those that the query reads.
func (d *deparser) column(id expr.ColumnID) int {
	var column remoteColumn
	if position := d.scan.Positions[expr.Position(d.scan.Vars, id)]; position >= 0 {
		column = newRemoteColumn(&d.scan.Relation.Columns[position])
	} else {
		d.systemColumn = true
	}
	i := slices.IndexFunc(d.table.columns, func(c remoteColumn) bool { return c.localName == column.localName })
	if i < 0 {
		i, d.table.columns = len(d.table.columns), append(d.table.columns, column)
	}
	return i
}
