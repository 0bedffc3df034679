package scope

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// TableVars returns the columns that expressions over a table read.
func TableVars(table *catalog.Table) []expr.Var {
	vars := make([]expr.Var, len(table.Columns))
	for i, c := range table.Columns {
		vars[i] = expr.Var{ID: expr.ColumnID(c.ID), Type: c.Type}
	}
	return vars
}

// OfTable returns the scope of an expression over a table, or over nothing if that is nil.
func OfTable(table *catalog.Table) *Scope {
	if table == nil {
		return &Scope{}
	}
	src := &Source{Name: table.Name}
	for i, v := range TableVars(table) {
		src.Columns = append(src.Columns, Column{Output: plan.Output{Var: v, Name: table.Columns[i].Name, Column: table.Columns[i].ID}})
	}
	return &Scope{Sources: []*Source{src}}
}
