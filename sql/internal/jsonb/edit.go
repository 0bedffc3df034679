package jsonb

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Concat is the operator ||. Unless both are objects, whichever is not an array counts as an array of one.
func Concat(a, b Value) Value {
	kind := Array
	if a.Kind() == Object && b.Kind() == Object {
		kind = Object
	}
	var members []Member[Value]
	for _, v := range [...]Value{a, b} {
		if v.Kind() == kind {
			members = slices.AppendSeq(members, v.Members())
		} else {
			members = append(members, Member[Value]{Value: v})
		}
	}
	return Build(kind, members)
}

// WithoutNulls drops the members of objects that are null, at any depth.
func (v Value) WithoutNulls() Value {
	if v.Kind().Scalar() {
		return v
	}
	var members []Member[Value]
	for m := range v.Members() {
		if v.Kind() == Array || m.Value.Kind() != Null {
			members = append(members, Member[Value]{m.Key, m.Value.WithoutNulls()})
		}
	}
	return Build(v.Kind(), members)
}

// PathIndex reads a step of a path as the index of an element.
func PathIndex(step []byte) (int, bool) {
	i, err := strconv.ParseInt(string(skipSpace(step)), 10, 32)
	return int(i), err == nil
}

// Action is what an Edit does at the end of its path.
type Action uint8

// The actions.
const (
	Delete Action = iota
	Replace
	ReplaceOrAdd
	InsertBefore
	InsertAfter
)

// Edit is a change to one part of a document. It changes nothing if its path leads nowhere.
type Edit struct {
	Action Action
	Path   []vector.Value
	New    Value
}

// Apply returns v as changed.
func (e Edit) Apply(v Value) (Value, error) {
	switch {
	case v.Kind().Scalar() && e.Action == Delete:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot delete path in scalar")
	case v.Kind().Scalar():
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot set path in scalar")
	case len(e.Path) == 0 || v.Len() == 0 && e.Action <= Replace:
		return v, nil
	case len(e.Path) > MaxDepth:
		return nil, errTooDeep
	}
	return e.applyAt(v, 0)
}

// locate finds a step's place among members. One that is missing is before the first or after the last.
func (e Edit) locate(kind Kind, members []Member[Value], level int) (int, error) {
	step := e.Path[level].Bytes
	if kind == Object {
		return slices.IndexFunc(members, func(m Member[Value]) bool { return bytes.Equal(m.Key, step) }), nil
	}
	i, ok := PathIndex(step)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step)
	}
	if i < 0 {
		i += len(members)
	}
	return i, nil
}

func (e Edit) applyAt(v Value, level int) (Value, error) {
	if e.Path[level].Null {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	}
	if v.Kind().Scalar() {
		return v, nil
	}
	members, added := slices.Collect(v.Members()), Member[Value]{Value: e.New}
	if v.Kind() == Object {
		added.Key = e.Path[level].Bytes
	}
	i, err := e.locate(v.Kind(), members, level)
	switch missing, last := i < 0 || i >= len(members), level == len(e.Path)-1; {
	case err != nil || missing && (!last || e.Action <= Replace):
		return v, err
	case missing:
		members = slices.Insert(members, max(0, min(i, len(members))), added)
	case !last:
		members[i].Value, err = e.applyAt(members[i].Value, level+1)
	case e.Action == Delete:
		members = slices.Delete(members, i, i+1)
	case e.Action <= ReplaceOrAdd:
		members[i] = added
	case v.Kind() == Object:
		err = pgerr.New(pgerr.InvalidParameterValue, "cannot replace existing key").
			WithHint("Try using the function jsonb_set to replace key value.")
	default:
		members = slices.Insert(members, i+int(e.Action-InsertBefore), added)
	}
	return Build(v.Kind(), members), err
}
