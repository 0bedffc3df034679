package sqlgen

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// action is a WHEN clause of MERGE.
type action struct {
	plan.MergeAction
	condition *expr.Expr
	assigned  [][2]*expr.Expr
	values    []*expr.Expr
}

// merge takes a join whose right side is the target. The root is left with the source, and the join's conditions as its WHERE clause.
func (g *builder) merge(n *plan.Modify) {
	w := g.write
	join, _ := n.Input.(*plan.Join)
	if join == nil || len(join.Params) > 0 {
		g.root, g.failed = g.build(n.Input), true
		return
	}
	source, target := g.unordered(g.build(join.Left)), g.build(join.Right)
	g.require(target.plain() && target.from.scan != nil && (join.Kind == plan.Inner || join.Kind == plan.Left))
	g.root, w.table = &block{from: source.from, columns: maps.Clone(source.columns)}, target.from
	maps.Copy(g.root.columns, target.columns)
	g.root.where = append(g.conditions(g.root, join.Conditions()), target.where...)
	for _, clause := range n.Actions {
		a := action{MergeAction: clause, condition: g.resolve(g.root, clause.Condition)}
		if write := clause.Write; write != nil && write.Command == plan.Insert {
			a.values = g.resolveAll(g.root, write.Values)
		} else if write != nil && write.Command == plan.Update {
			for position, value := range write.Values {
				if write.Assigns(position) {
					g.assign(n.Target.Vars[position], value)
				}
			}
			a.assigned, w.assigned = w.assigned, nil
			g.require(a.assigned != nil)
		}
		w.actions = append(w.actions, a)
	}
}

func (p *printer) merge(table Table) string {
	var clauses strings.Builder
	for _, a := range p.write.actions {
		clauses.WriteString(choose(a.Matched, " WHEN MATCHED", " WHEN NOT MATCHED"))
		if a.condition != nil {
			clauses.WriteString(" AND " + p.expr.SQL(a.condition))
		}
		switch clauses.WriteString(" THEN "); {
		case a.Write == nil:
			clauses.WriteString("DO NOTHING")
		case a.Write.Command == plan.Delete:
			clauses.WriteString("DELETE")
		case a.Write.Command == plan.Update:
			clauses.WriteString("UPDATE" + p.set(table, a.assigned))
		default:
			names, list := make([]string, len(a.values)), make([]string, len(a.values))
			for position, value := range a.values {
				names[position] = Table{}.Column(&p.write.Target.Relation.Columns[position]).Name
				list[position], _ = p.target(p.root, value)
			}
			clauses.WriteString("INSERT (" + strings.Join(names, ", ") + ") VALUES (" + strings.Join(list, ", ") + ")")
		}
	}
	on := cmp.Or(p.conditions(p.root.where), "true")
	return "MERGE INTO " + table.item() + " USING " + p.source(p.root.from) + " ON " + on + clauses.String()
}
