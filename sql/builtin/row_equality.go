package builtin

import (
	"iter"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ByFields returns the form of = or <> on rows that serves a type with a field that cannot be compared, such as a json, or nil for any other function.
// As in PostgreSQL, it fails only if the rows agree up to that field. It is no Compare, since such rows cannot be sorted or hashed.
func ByFields(f *Function) *Function {
	if f.Compare == 0 || !f.Args[0].Is(types.Record) {
		return nil
	}
	return byFields[f.Compare]
}

var byFields = map[Comparison]*Function{Equal: comparingFields(Equal), NotEqual: comparingFields(NotEqual)}

func comparingFields(c Comparison) *Function {
	compare := PerRow(func(site *Site, args []vector.Value) (vector.Value, error) {
		same, err := sameFields(site.Args[0], args[0], args[1])
		return vector.BoolValue(same == (c == Equal)), err
	})
	return new(Scalar("record_"+c.Suffix(), types.Bool, compare, types.Record, types.Record).WithOp(c.String()).WithCost(100))
}

func sameFields(t types.Type, a, b vector.Value) (same bool, err error) {
	next, stop := iter.Pull2(t.FieldsOf(b))
	defer stop()
	for field, left := range t.FieldsOf(a) {
		_, right, _ := next()
		switch order := field.Type.Order(); {
		case order == nil && !field.Type.IsRow():
			return false, pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", field.Type.Plain())
		case left.Null || right.Null:
			same = left.Null == right.Null
		case order == nil:
			same, err = sameFields(field.Type, left, right)
		default:
			same = order.Compare(left, right) == 0
		}
		if !same {
			return false, err
		}
	}
	return true, nil
}
