package sqlgen

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// longList is the number of values from which those of an IN travel as one array.
var longList = threshold.Of(100, 3)

// listsAsArrays turns a long IN list into = ANY of an array, which is computed here and takes one parameter.
func listsAsArrays(e *expr.Expr) *expr.Expr {
	if e = e.MapArgs(listsAsArrays); e.Op != expr.In || len(e.Args) <= longList {
		return e
	}
	values := e.Args[1:]
	element := values[0].Type.Base().Plain()
	array, ok := types.ArrayOf(element)
	if !ok || element.Elem != nil || slices.ContainsFunc(values, func(v *expr.Expr) bool { return !v.Fixed() || !v.Type.Base().Is(element) }) {
		return e
	}
	return expr.New(expr.AnyOf, types.Bool, e.Args[0], expr.New(expr.Array, array, values...)).WithFunc(e.Func)
}

// Parameters returns the most parameters that an expression takes.
func Parameters(e *expr.Expr) int { return countParameters(listsAsArrays(e)) }

func countParameters(e *expr.Expr) (n int) {
	if e.Op != expr.Const && e.Fixed() {
		return 1
	}
	for _, arg := range e.Args {
		n += countParameters(arg)
	}
	return n
}

// argument returns the place of a Fixed expression in Args.
func (p *printer) argument(e *expr.Expr) int {
	args := &p.out.Args
	i, known := p.numbers[e.Index]
	if e.Op != expr.Param || known && !(*args)[i].Equal(e) {
		i = slices.IndexFunc(*args, e.Equal)
		known = i >= 0
	}
	if !known {
		i, *args = len(*args), append(*args, e)
		if e.Op == expr.Param {
			p.numbers[e.Index] = i
		}
	}
	return i
}

// parameter spells a Fixed expression.
func (p *printer) parameter(e *expr.Expr) string {
	t := expr.TypeName(e.Type.Plain())
	if e.Type.Created() {
		t = p.expr.UserType(e.Type)
	}
	if e.Type.Created() && e.Type.Elem != nil { // the binary form of an array names its elements' OID, which is the server's own
		return "(" + p.parameter(expr.New(expr.ViaText, types.Text, e)) + ")::" + t
	}
	i := p.argument(e)
	switch {
	case p.Failures != nil && p.Failures[i] != nil: // being volatile, this is not computed ahead of the rows
		return fmt.Sprintf("CASE WHEN ('%s' || left(random()::text, 0))::boolean THEN NULL::%s END", MissingValue(i), t)
	case p.Latin1 && p.BeyondLatin1[i]: // the server says which character it lacks
		return fmt.Sprintf("convert_from(convert_to($%d::text, 'LATIN1'), 'UTF8')::%s", i+1, t)
	}
	return fmt.Sprintf("$%d::%s", i+1, t)
}

// MissingValue is the text that a server fails to read, and so quotes in its error, if a row needs an argument that has failed.
func MissingValue(arg int) string { return fmt.Sprintf("<no value for $%d>", arg+1) }
