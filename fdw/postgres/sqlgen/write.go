package sqlgen

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// write is an INSERT, an UPDATE, a DELETE or a MERGE. The root's FROM and WHERE clauses are those of the last three, less the table itself.
type write struct {
	*plan.Modify
	table *source
	// rows is the query of an INSERT, which selects values.
	rows   *block
	values []*expr.Expr
	// assigned has each column that SET names, and its value. where is that of ON CONFLICT.
	assigned [][2]*expr.Expr
	where    *expr.Expr
	actions  []action
}

func (g *builder) change(n *plan.Modify) {
	g.write = &write{Modify: n}
	switch n.Command {
	case plan.Insert:
		g.insert(n)
	case plan.Merge:
		g.merge(n)
	default:
		g.updateOrDelete(n)
	}
}

func (g *builder) updateOrDelete(n *plan.Modify) {
	b := g.build(n.Input)
	if g.root = b; !b.plain() {
		g.failed = true
	}
	g.write.table = g.tableOf(b, &n.Target)
	for position := range n.Values {
		if n.Assigns(position) {
			g.assign(n.Target.Vars[position], n.Values[position])
		}
	}
	for _, v := range n.Passed { // RETURNING would give the table's new values
		e := g.substitute(b, v.Expr())
		g.require(!g.failed && e.Op == expr.Column && g.terms[e.ID].source != nil && g.terms[e.ID].source != g.write.table)
	}
	var found bool
	b.from, found = without(b.from, g.write.table, &b.where)
	g.require(found && (n.Command == plan.Delete || len(g.write.assigned) > 0))
}

func (g *builder) assign(column expr.Var, value *expr.Expr) {
	g.write.assigned = append(g.write.assigned, [2]*expr.Expr{g.substitute(g.root, column.Expr()), g.resolve(g.root, value)})
}

// without takes a table out of some inner joins, and moves their conditions to where. Nothing may read it laterally.
func without(from, table *source, where *[]condition) (rest *source, found bool) {
	if from == table {
		return &source{}, true
	} else if from.left == nil || from.kind != plan.Inner || from.right.lateral || from.right.calls != nil {
		return from, false
	}
	left, inLeft := without(from.left, table, where)
	right, inRight := without(from.right, table, where)
	if !inLeft && !inRight {
		return from, false
	}
	*where = slices.Concat(*where, from.on)
	if left.isEmpty() {
		return right, true
	} else if right.isEmpty() {
		return left, true
	}
	return &source{left: left, right: right}, true
}

func (s *source) isEmpty() bool {
	return s.scan == nil && s.branches == nil && s.with == nil && s.calls == nil && s.left == nil
}

func (g *builder) insert(n *plan.Modify) {
	w := g.write
	target := &plan.Scan{Relation: n.Target.Relation, Vars: n.Target.Vars}
	for position := range target.Vars {
		target.Positions = append(target.Positions, position)
	}
	g.root = g.scan(target)
	w.table = g.root.from
	w.rows = g.build(n.Input)
	if w.rows.stage() > scanning {
		w.rows = g.nest(w.rows)
	}
	w.values = g.resolveAll(w.rows, n.Values)
	c := n.Conflict
	if c == nil {
		return
	}
	for position, v := range c.Excluded {
		g.root.columns[v.ID] = g.define(term{source: w.table, position: position, excluded: true}, v.Expr())
	}
	for position, value := range c.Values {
		if c.Assigned[position] {
			g.assign(n.Target.Vars[position], value)
		}
	}
	w.where = g.resolve(g.root, c.Where)
}

// command spells a write, given what it returns.
func (p *printer) command(returning []string) string {
	w := p.write
	table, tail := p.out.Tables[w.table.number], clause("RETURNING", strings.Join(returning, ", "))
	set := p.set(table, w.assigned)
	switch w.Command {
	case plan.Insert:
		return p.insert(table, set) + tail
	case plan.Merge:
		return p.merge(table)
	}
	tail = clause("WHERE", p.conditions(p.root.where)) + tail
	if w.Command == plan.Delete {
		return "DELETE FROM " + table.item() + clause("USING", p.source(p.root.from)) + tail
	}
	return "UPDATE " + table.item() + set + clause("FROM", p.source(p.root.from)) + tail
}

func (p *printer) set(table Table, assigned [][2]*expr.Expr) string {
	assignments := make([]string, len(assigned))
	for i, a := range assigned {
		column := p.column(a[0].ID)
		assignments[i] = strings.TrimPrefix(p.out.Columns[column].Name, table.alias+".") + " = " + p.expr.SQL(a[1])
	}
	return clause("SET", strings.Join(assignments, ", "))
}

func (p *printer) insert(table Table, set string) string {
	w, conflict := p.write, ""
	relation := w.Target.Relation
	if c := w.Conflict; c != nil {
		if conflict = " ON CONFLICT"; c.Key != nil {
			conflict += " " + Key(relation, c.Key)
		}
		if conflict += choose(set == "", " DO NOTHING", " DO UPDATE"+set); w.where != nil {
			conflict += " WHERE " + p.expr.SQL(w.where)
		}
	}
	names, list := make([]string, len(w.values)), make([]string, len(w.values))
	for position, value := range w.values {
		names[position] = Table{}.Column(&relation.Columns[position]).Name
		list[position], _ = p.target(w.rows, value)
	}
	rows, _ := p.query(w.rows, list)
	return "INSERT INTO " + table.Qualified + " AS " + table.alias + " (" + strings.Join(names, ", ") + ") " + rows + conflict
}
