package eval

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (c Compiler) row(e *expr.Expr) Evaluator {
	var row []byte
	return c.rowwise(e, false, func(values []vector.Value) (vector.Value, error) {
		row = row[:0]
		for i, v := range values {
			if nesting(v, e.Args[i].Type) >= maxRowDepth {
				return vector.Null, pgerr.New(pgerr.StatementTooComplex, "rows can nest at most %d levels deep", maxRowDepth)
			}
			if row = types.AppendField(row, e.Type.Fields[i], v); len(row) > vector.MaxBytes {
				return vector.Null, pgerr.New(pgerr.ProgramLimitExceeded, "row is too big")
			}
		}
		return vector.BytesValue(row), nil
	})
}

// field checks each row, since it may come from a branch with other fields than the first.
func (c Compiler) field(e *expr.Expr) Evaluator {
	return c.mapping(e, func(row vector.Value) (vector.Value, error) {
		i := 0
		for field, v := range e.Args[0].Type.FieldsOf(row) {
			if i == e.Index && field.Type.Is(e.Type) {
				return v, nil
			}
			i++
		}
		return vector.Null, pgerr.New(pgerr.DatatypeMismatch, "attribute %d of type record has wrong type", e.Index+1)
	})
}

// maxRowDepth bounds nesting, since each level doubles the quotes in a row's text form.
const maxRowDepth = 16

// nesting counts the levels of rows, and of arrays of rows, in a value.
func nesting(v vector.Value, t types.Type) (depth int) {
	switch {
	case v.Null:
		return 0
	case t.IsRow():
		for field, part := range t.FieldsOf(v) {
			depth = max(depth, nesting(part, field.Type))
		}
	case t.Elem != nil && t.Element().IsRow():
		for row := range types.Elements(v) {
			depth = max(depth, nesting(row, t.Element()))
		}
	default:
		return 0
	}
	return depth + 1
}
