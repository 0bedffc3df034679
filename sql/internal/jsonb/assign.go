package jsonb

import (
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// maxPadding bounds the nulls that one assignment adds to an array.
const maxPadding = 1 << 20

var nullValue = Value{byte(Null)}

// Assign sets the part of v that subscripts name, creating what is missing on the way.
// A nil part is null, and a nil v is an array if the first subscript is an integer, or else an object.
func Assign(v Value, subscripts []vector.Value, part Value) (_ Value, err error) {
	switch {
	case len(subscripts) > MaxDepth:
		return nil, errTooDeep
	case part == nil:
		part = nullValue
	}
	return Edit{Path: subscripts, New: part}.assignAt(v, 0)
}

func (e Edit) assignAt(v Value, level int) (Value, error) {
	if level == len(e.Path) {
		return e.New, nil
	}
	step, kind := e.Path[level].Bytes, Object
	var members []Member[Value]
	if v != nil {
		kind, members = v.Kind(), slices.Collect(v.Members())
	} else if _, numbered := PathIndex(step); numbered {
		kind = Array
	}
	if kind.Scalar() {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot replace existing key").
			WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	}
	i, err := e.locate(kind, members, level)
	switch {
	case err != nil:
		return nil, err
	case kind == Object && i < 0:
		i = len(members)
		members = append(members, Member[Value]{Key: step})
	case i < 0 && v != nil || i > len(members)+maxPadding:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "path element at position %d is out of range: %s", level+1, step)
	case i < 0 || i >= len(members):
		for len(members) < i {
			members = append(members, Member[Value]{Value: nullValue})
		}
		i, members = len(members), append(members, Member[Value]{})
	}
	if members[i].Value, err = e.assignAt(members[i].Value, level+1); len(members[i].Value) > vector.MaxBytes {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "jsonb value is too large")
	}
	return Build(kind, members), err
}
