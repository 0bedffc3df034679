package eval

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Variables are parameters that their owner assigns to, as PL/pgSQL does.
//   - An array that is subscripted or changed in place is expanded, and stays so until its variable is Set.
//   - After a change in place, its entry in Values is stale until Get flattens it again.
//   - The bytes of a value are never written.
type Variables struct {
	Values []vector.Value
	// arrays may be shorter than Values, and is nil for a variable that is not expanded.
	arrays []*arrayVariable
}

type arrayVariable struct {
	types.ExpandedArray
	changed bool
	// reserved is the size up to which the session has said that there is room.
	reserved int64
}

func (vs *Variables) array(i int) *arrayVariable {
	if i < len(vs.arrays) {
		return vs.arrays[i]
	}
	return nil
}

// Set gives a variable a value, which must not change afterwards.
func (vs *Variables) Set(i int, v vector.Value) {
	vs.Values[i] = v
	if i < len(vs.arrays) {
		vs.arrays[i] = nil
	}
}

// Get returns a variable's value, and brings its entry in Values up to date.
func (vs *Variables) Get(i int) vector.Value {
	if a := vs.array(i); a != nil && a.changed {
		vs.Values[i], a.changed = a.Value(), false
	}
	return vs.Values[i]
}

// Clear makes every variable NULL.
func (vs *Variables) Clear() {
	for i := range vs.Values {
		vs.Values[i] = vector.Null
	}
	clear(vs.arrays)
}

// expand returns nil for a variable that is NULL.
func (vs *Variables) expand(i int) *arrayVariable {
	if a := vs.array(i); a != nil || vs.Values[i].Null {
		return a
	}
	vs.arrays = append(vs.arrays, make([]*arrayVariable, len(vs.Values)-len(vs.arrays))...)
	vs.arrays[i] = &arrayVariable{ExpandedArray: types.Expand(vs.Values[i])}
	return vs.arrays[i]
}

// Compile returns the evaluator of an expression that reads only variables, or nil for none. It computes one row.
func (vs *Variables) Compile(session builtin.Session, e *expr.Expr) Evaluator {
	return vs.compiler(session).Compile(e)
}

func (vs *Variables) compiler(session builtin.Session) Compiler {
	return Compiler{Env: Env{Session: session, Params: &vs.Values, variables: vs}, oneRow: true}
}

// variableOf returns the number of the variable that e is, if it is one.
func (c Compiler) variableOf(e *expr.Expr) (int, bool) {
	e = withoutRelabels(e)
	return e.Index, c.variables != nil && e.Op == expr.Param
}

// variableElement computes a subscript of a variable.
func (c Compiler) variableElement(e *expr.Expr, i int) Evaluator {
	return c.rowwise(e.WithArgs(e.Args[1:]...), true, func(subscripts []vector.Value) (vector.Value, error) {
		if a := c.variables.expand(i); a != nil {
			if offset, found := types.ElementOffset(a.Dimensions, subscripts); found {
				return a.Elements[offset], nil
			}
		}
		return vector.Null, nil
	})
}

// variableShape gives a variable's array without its elements, to a function that ReadsShape.
func (c Compiler) variableShape(e *expr.Expr, i int) Evaluator {
	var shape []byte
	return variable(e, func() vector.Value {
		a := c.variables.array(i)
		if a == nil {
			return c.variables.Values[i]
		}
		shape = types.AppendShape(shape[:0], a.Dimensions)
		return vector.BytesValue(shape)
	})
}

// CompileInPlace returns what assigns e to variable i by changing its array, as for "a := a || x".
// It returns nil unless e passes that variable to a function with an InPlace form, and keeps its type.
func (vs *Variables) CompileInPlace(session builtin.Session, e *expr.Expr, i int) func() error {
	if e == nil || e.Op != expr.Call || e.Func.InPlace == nil {
		return nil
	}
	old := e.Args[0]
	if old.Op != expr.Param || old.Index != i || old.Type.Def != e.Type.Def || old.Type.Mod != e.Type.Mod && old.Type.Mod != types.NoMod {
		return nil
	}
	c := vs.compiler(session)
	others := c.CompileList(e.Args[1:])

	// The ordinary form takes the arguments as they were computed, since they may have effects.
	args, computed := make([]vector.Value, len(e.Args)), make([]*expr.Expr, len(e.Args))
	for a, arg := range e.Args {
		computed[a] = &expr.Expr{Op: expr.Param, Index: a, Type: arg.Type}
	}
	ordinary := Function(session, e.WithArgs(computed...))

	return func() error {
		rest, err := others.Values(args[1:1])
		if err != nil {
			return err
		}
		if a := vs.expand(i); a != nil && e.Func.InPlace(&a.ExpandedArray, rest) {
			a.changed = true
			return a.reserve(session)
		}
		args[0] = vs.Get(i)
		v, err := ordinary(args)
		if err == nil {
			vs.Set(i, v.Clone())
		}
		return err
	}
}

// reserve checks that there is room for the array and its flat form, each time that it has grown by an eighth.
func (a *arrayVariable) reserve(session builtin.Session) error {
	const itemOverhead = 16 // at most
	count := int64(len(a.Elements))
	if a.Bytes+count*itemOverhead > vector.MaxBytes {
		return builtin.ErrTooLong
	}
	size := a.Bytes + count*vector.ValueBytes
	if size <= a.reserved {
		return nil
	}
	err := session.Reserve(size)
	if err == nil {
		a.reserved = size + size/8
	}
	return err
}
