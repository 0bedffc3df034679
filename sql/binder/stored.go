package binder

import (
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Store returns the form in which the catalog keeps an expression over a table.
func Store(e *expr.Expr) *catalog.Expression { return scalar.Store(e) }

// Load is the reverse of Store. It depends on no setting.
func Load(stored *catalog.Expression, table *catalog.Table) (*expr.Expr, error) {
	return scalar.Load(stored, table)
}

// TableVars returns the columns that expressions over a table read.
func TableVars(table *catalog.Table) []expr.Var { return scope.TableVars(table) }

// DomainDefault is the value of a column of a domain that has no default of its own.
func DomainDefault(t types.Type) (*expr.Expr, error) { return newCoercer().DomainDefault(t) }
