package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// reference spells a term within an expression.
func (p *printer) reference(id expr.ColumnID, qualified bool) string {
	if c := p.terms[id].call; c != nil {
		return p.call(c)
	} else if sub := p.terms[id].nested; sub != nil {
		return p.nested(sub)
	}
	if column := p.origin(id); column >= 0 {
		p.out.Columns[column].Computed = true
	}
	return p.name(id, qualified)
}

// name spells the column of a table or of a subquery.
func (p *printer) name(id expr.ColumnID, qualified bool) string {
	switch from := p.terms[id].source; {
	case from.with != nil || from.calls != nil:
		return fmt.Sprintf("s%d.c%d", from.number+1, p.terms[id].position+1)
	case p.terms[id].excluded:
		return "excluded." + Table{}.Column(&from.scan.Relation.Columns[p.terms[id].position]).Name
	case from.scan == nil:
		return fmt.Sprintf("s%d.c%d", from.number+1, place(&p.selected[from.number], id)+1)
	case p.isRowID(id):
		p.failed = true
		return "ctid"
	}
	return placeholder(p.column(id), qualified)
}

func (q *Query) isRowID(id expr.ColumnID) bool {
	t := &q.terms[id]
	return t.source != nil && t.source.scan != nil && t.position == plan.RowIDPosition
}

// origin returns the place of the table's column that a term is a copy of, through any subqueries, or else -1.
func (p *printer) origin(id expr.ColumnID) int {
	switch t := &p.terms[id]; {
	case t.source == nil || t.excluded || len(t.values) != 1 && t.source.scan == nil || p.isRowID(id):
		return -1
	case t.source.scan == nil:
		return p.copied(t.source.branches[0], t.values[0])
	}
	return p.column(id)
}

// copied is origin for an entry of a block's select list. A group's key is no copy, as it must be spelled as in GROUP BY.
func (p *printer) copied(b *block, e *expr.Expr) int {
	if e.Op != expr.Column || b.grouped {
		return -1
	}
	return p.origin(e.ID)
}

// column returns the place of a table's column among those that the statement reads.
func (p *printer) column(id expr.ColumnID) int {
	t := &p.terms[id]
	column := p.out.Tables[t.source.number].Column(&t.source.scan.Relation.Columns[t.position])
	i := slices.IndexFunc(p.out.Columns, func(c Column) bool { return c.LocalName == column.LocalName && c.qualified == column.qualified })
	if i < 0 {
		i, p.out.Columns = len(p.out.Columns), append(p.out.Columns, column)
	}
	return i
}

func (p *printer) nested(sub *nested) string {
	aggregated, collating := p.aggregated, p.collating
	operand, list := "", []string(nil)
	if p.aggregated = false; sub.operand != nil {
		operand = p.expr.SQL(sub.operand)
	}
	if sub.value != nil {
		list = append(list, p.expr.SQL(sub.value))
	}
	text, padded := p.query(sub.query, list)
	p.failed = p.failed || padded && list != nil
	p.aggregated, p.collating = aggregated, collating
	switch sub.kind {
	case plan.Exists:
		return "EXISTS (" + text + ")"
	case plan.AnyRow:
		return "(" + operand + " " + sub.operator + " ANY (" + text + "))"
	case plan.ArrayOfRows:
		return "ARRAY(" + text + ")"
	}
	return "(" + text + ")"
}

func (p *printer) call(c *call) string {
	args := p.expr.List(c.args, ", ")
	if c.Arguments != "" {
		args = fmt.Sprintf(c.Arguments, args)
	}
	// A window function without arguments takes the star too.
	text := quote.QuoteIdent(c.Aggregate) + "(" + choose(c.distinct, "DISTINCT ", "") + cmp.Or(args, "*") + clause("ORDER BY", p.order(c.order)) + ")"
	if c.withinGroup {
		text = quote.QuoteIdent(c.Aggregate) + "(" + args + ") WITHIN GROUP (ORDER BY " + p.order(c.order) + ")"
	}
	if c.filter != nil {
		text += " FILTER (WHERE " + p.expr.SQL(c.filter) + ")"
	}
	if c.over != nil {
		return text + " OVER (" + p.window(c.over) + ")"
	}
	p.aggregated = true
	return fmt.Sprintf(cmp.Or(c.Result, "%s"), text)
}

var (
	frameUnits = [...]string{plan.RangeUnit: "RANGE", plan.RowsUnit: "ROWS", plan.GroupsUnit: "GROUPS"}
	exclusions = [...]string{plan.ExcludeRow: " EXCLUDE CURRENT ROW", plan.ExcludeGroup: " EXCLUDE GROUP", plan.ExcludeTies: " EXCLUDE TIES"}
)

func (p *printer) window(w *window) string {
	text := clause("PARTITION BY", p.expr.List(w.partition, ", ")) + clause("ORDER BY", p.order(w.order))
	if f := w.frame; f != (plan.Frame{Start: plan.FrameBound{Unbounded: true}}) {
		text += fmt.Sprintf(" %s BETWEEN %s AND %s%s",
			frameUnits[f.Unit], p.frameBound(f.Start, "PRECEDING"), p.frameBound(f.End, "FOLLOWING"), exclusions[f.Exclude])
	}
	return strings.TrimPrefix(text, " ")
}

func (p *printer) frameBound(bound plan.FrameBound, outwards string) string {
	switch {
	case bound.Unbounded:
		return "UNBOUNDED " + outwards
	case bound.Offset == nil:
		return "CURRENT ROW"
	}
	return p.expr.SQL(bound.Offset) + choose(bound.Preceding, " PRECEDING", " FOLLOWING")
}
