package extend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// functionTable collects rows for the table of functions, and what is wrong with them.
type functionTable struct {
	named map[string][]*builtin.Function
	err   error
}

func (t *functionTable) fail(name, format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf("function %q %s", name, fmt.Sprintf(format, args...)))
}

func (t *functionTable) types(function string, names ...string) (list []types.Type) {
	for _, name := range names {
		found, ok := types.ByName(name)
		if !ok || found.Category == types.CategoryPseudo {
			t.fail(function, `has the unknown type %q; use a name such as "int8", "float8" or "text"`, name)
			found = types.Text
		}
		list = append(list, found)
	}
	return list
}

func (t *functionTable) add(name string, args []string, result string, complete bool) *builtin.Function {
	f := &builtin.Function{Name: name, Args: t.types(name, args...), Result: t.types(name, result)[0]}
	switch {
	case !complete:
		t.fail(name, "has no Kernel or New")
	case builtin.Named(name) != nil:
		t.fail(name, "is built in")
	case slices.ContainsFunc(t.named[name], func(other *builtin.Function) bool { return slices.EqualFunc(other.Args, f.Args, types.Type.Is) }):
		t.fail(name, "is given twice")
	}
	t.named[name] = append(t.named[name], f)
	return f
}

func functions(given testbed.Extensions) (map[string][]*builtin.Function, error) {
	t := functionTable{named: map[string][]*builtin.Function{}}
	for _, f := range given.Functions {
		row := t.add(f.Name, f.Args, f.Result, f.Kernel != nil)
		row.Impl = func(*builtin.Site) builtin.Kernel { return f.Kernel }
		if f.Volatile {
			row.Volatility = builtin.Volatile
		}
	}
	for _, a := range given.Aggregates {
		t.add(a.Name, a.Args, a.Result, a.New != nil).Aggregate = &builtin.Aggregate{
			State: t.types(a.Name, a.State...),
			New:   func(*builtin.Site) builtin.Accumulator { return accumulator{a.New()} },
		}
		if len(a.State) > 0 && a.New != nil {
			if _, merges := a.New().(testbed.Merger); !merges {
				t.fail(a.Name, "has a State, but its New returns no Merger")
			}
		}
	}
	return t.named, t.err
}

// accumulator spares an extension the case of an aggregate with no groups.
type accumulator struct{ testbed.Accumulator }

var oneGroup [vector.MaxRows]int32

func numbered(groups []int32) []int32 {
	if groups == nil {
		return oneGroup[:]
	}
	return groups
}

func (a accumulator) Add(args []*vector.Vector, rows, groups []int32) error {
	return a.Accumulator.Add(args, rows, numbered(groups))
}

func (a accumulator) Merge(state []*vector.Vector, rows, groups []int32) error {
	return a.Accumulator.(testbed.Merger).Merge(state, rows, numbered(groups))
}

func (a accumulator) State(out []*vector.Vector, from, to int) error {
	return a.Accumulator.(testbed.Merger).State(out, from, to)
}
