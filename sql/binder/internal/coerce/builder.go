package coerce

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Builder builds an expression step by step, and keeps the first error.
type Builder struct {
	*Coercer
	Err error
}

// Keep returns e. Once any step has failed, it returns a NULL in its place, and Err has the error.
func (f *Builder) Keep(e *expr.Expr, err error) *expr.Expr {
	if f.Err == nil {
		f.Err = err
	}
	if f.Err != nil {
		return expr.NewNull(types.Bool)
	}
	return e
}

// Op applies an operator.
func (f *Builder) Op(name string, args ...*expr.Expr) *expr.Expr {
	return f.Keep(f.Operator(name, args...))
}

// NewBuilder starts an expression.
func (c *Coercer) NewBuilder() *Builder { return &Builder{Coercer: c} }
