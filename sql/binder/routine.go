package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// OutputsOf lists the columns that the call of a procedure returns.
func OutputsOf(call *expr.Expr) (columns []plan.Output) {
	for _, field := range call.Type.Fields {
		columns = append(columns, plan.Output{Var: expr.Var{Type: field.Type}, Name: field.Name})
	}
	return columns
}

// Procedure binds the call of a CALL statement. Its type is a row of the output parameters, or void.
func (b *Binder) Procedure(n *pg.FuncCall) (*expr.Expr, error) { return b.parts().scalar.Procedure(n) }

// Step binds a function of an aggregate, whose arguments are the parameters of the result. It also reports whether it is strict.
func (b *Binder) Step(name catalog.QualifiedName, routines []*catalog.Routine, inputs []types.Type) (call *expr.Expr, strict bool, err error) {
	return b.parts().scalar.Routines.Step(name, routines, inputs)
}

// DefineStatement binds a statement of a new standard body, given as its Arguments, and returns what to store.
func (b *Binder) DefineStatement(node *pg.Node) (*plan.Statement, *catalog.ViewQuery, error) {
	stored := &resolve.StoredNames{Recording: true, Variables: b.Params.Variables}
	b.parts().names.Stored = stored
	statement, err := b.CheckStatement(node)
	return statement, stored.Query(""), err
}

// CheckStatement binds a statement of a new routine, for its errors and its columns. The plan is not fit to run.
func (b *Binder) CheckStatement(node *pg.Node) (*plan.Statement, error) {
	b.parts().names.WillNotRun = true
	return b.Statement(node)
}

// Simple binds a query as one expression, which needs no plan. It returns nil if it is more than that, or is wrong.
func (b *Binder) Simple(node *pg.Node) *expr.Expr { return b.parts().scalar.Simple(node) }

// Convert casts as PL/pgSQL assigns: by the assignment cast if there is one, and otherwise through text.
func (b *Binder) Convert(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	return b.parts().scalar.Coercer.Convert(e, to)
}

// WithPart returns a variable's value with one element, slice or field replaced by another variable's.
func (b *Binder) WithPart(whole Variable, name string, steps []*pg.Node, value Variable) (*expr.Expr, error) {
	return b.parts().dml.WithPart(whole, name, steps, value)
}

// Body parses a routine written in SQL, to be run.
func Body(r *catalog.Routine) ([]parser.Statement, error) { return routine.Body(r) }

// ParseBody parses a routine written in SQL that is being defined.
func ParseBody(r *catalog.Routine) ([]parser.Statement, error) { return routine.ParseBody(r) }

// VariadicElement is the type of each argument that a VARIADIC parameter takes.
func VariadicElement(variadic types.Type) types.Type { return routine.VariadicElement(variadic) }

// ErrUnassigned is the error of using a field of a record variable that has none yet.
func ErrUnassigned(name string) error { return param.ErrUnassigned(name) }

// ErrNoField is the error of using a field that a record variable lacks.
func ErrNoField(name, field string) error { return param.ErrNoField(name, field) }
