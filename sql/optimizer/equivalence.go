package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
)

// maxClass bounds the columns among which every equality is spelled out.
const maxClass = 8

// addImplied numbers the classes of columns that join conditions make equal, and adds the equalities that follow:
// from a = b and b = c, a = c. They open orders that would otherwise be cross joins.
func addImplied(items []joinItem, conditions []joinCondition) []joinCondition {
	classOf := map[expr.ColumnID]int{}
	for i, c := range conditions {
		if !equatesColumns(c.Expr) {
			continue
		}
		a, b := c.Args[0].ID, c.Args[1].ID
		for id, class := range classOf {
			if id != a && id != b && (class == classOf[a] || class == classOf[b]) {
				classOf[id] = i + 1
			}
		}
		classOf[a], classOf[b] = i+1, i+1
	}
	members := map[int][]*expr.Expr{}
	var firsts []joinCondition
	for i, c := range conditions {
		if !equatesColumns(c.Expr) {
			continue
		}
		class := classOf[c.Args[0].ID]
		if conditions[i].class = class; members[class] == nil {
			firsts = append(firsts, conditions[i])
		}
		for _, column := range c.Args {
			if !slices.ContainsFunc(members[class], column.Equal) {
				members[class] = append(members[class], column)
			}
		}
	}
	for _, first := range firsts {
		columns := members[first.class]
		// With each column in a different item, any one equality between two joined sets makes all their columns equal.
		if len(columns) == 2 || len(columns) > maxClass || slices.ContainsFunc(items, func(item joinItem) bool {
			own, _ := partitionBy(columns, func(column *expr.Expr) bool { return item.columns.Has(column.ID) })
			return len(own) > 1
		}) {
			for i := range conditions {
				if conditions[i].class == first.class {
					conditions[i].class = 0
				}
			}
			continue
		}
		for i := range columns {
			for _, other := range columns[:i] {
				e := first.WithArgs(other, columns[i])
				conditions = append(conditions, joinCondition{Expr: e, columns: expr.Columns(e), class: first.class})
			}
		}
	}
	return conditions
}

func equatesColumns(e *expr.Expr) bool {
	return e.Comparison() == builtin.Equal && e.Args[0].Op == expr.Column && e.Args[1].Op == expr.Column && e.Args[0].Type.Is(e.Args[1].Type)
}

// oneOfEachClass drops the conditions that say again what an earlier one does.
func oneOfEachClass(conditions []joinCondition) (exprs []*expr.Expr) {
	for i, c := range conditions {
		if c.class == 0 || !slices.ContainsFunc(conditions[:i], func(earlier joinCondition) bool { return earlier.class == c.class }) {
			exprs = append(exprs, c.Expr)
		}
	}
	return exprs
}
