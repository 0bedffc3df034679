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
	for _, class := range findClasses(conditions) {
		if !class.spelledOut(items) {
			for i := range conditions {
				if conditions[i].class == class.first.class {
					conditions[i].class = 0
				}
			}
			continue
		}
		for i, column := range class.columns {
			for _, other := range class.columns[:i] {
				e := class.first.WithArgs(other, column)
				conditions = append(conditions, joinCondition{Expr: e, columns: expr.Columns(e), class: class.first.class})
			}
		}
	}
	return conditions
}

// equalColumns is one class, with the first condition that speaks of it.
type equalColumns struct {
	first   joinCondition
	columns []*expr.Expr
}

// findClasses sets the class of each condition that equates columns, and lists the classes in the order met.
func findClasses(conditions []joinCondition) (classes []*equalColumns) {
	classOf, byNumber := numberColumns(conditions), map[int]*equalColumns{}
	for i, c := range conditions {
		if !equatesColumns(c.Expr) {
			continue
		}
		number := classOf[c.Args[0].ID]
		conditions[i].class = number
		class := byNumber[number]
		if class == nil {
			class = &equalColumns{first: conditions[i]}
			byNumber[number] = class
			classes = append(classes, class)
		}
		for _, column := range c.Args {
			if !slices.ContainsFunc(class.columns, column.Equal) {
				class.columns = append(class.columns, column)
			}
		}
	}
	return classes
}

// numberColumns gives equal columns the same number, which is never 0.
func numberColumns(conditions []joinCondition) map[expr.ColumnID]int {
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
	return classOf
}

// spelledOut reports whether a class has equalities to add. Each column must be in a different item,
// so that any one equality between two joined sets makes all their columns equal.
func (class *equalColumns) spelledOut(items []joinItem) bool {
	hasTwo := func(item joinItem) bool {
		own, _ := partitionBy(class.columns, func(column *expr.Expr) bool { return item.columns.Has(column.ID) })
		return len(own) > 1
	}
	return len(class.columns) != 2 && len(class.columns) <= maxClass && !slices.ContainsFunc(items, hasTwo)
}

func equatesColumns(e *expr.Expr) bool {
	return e.Comparison() == builtin.Equal && e.Args[0].Op == expr.Column &&
		e.Args[1].Op == expr.Column && e.Args[0].Type.Is(e.Args[1].Type)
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
