package builtin

import (
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Caller is a Session that runs users' functions of one value.
type Caller interface {
	// CallRoutine runs a function as it is now defined.
	CallRoutine(routine types.OID, site *Site, args []vector.Value) (vector.Value, error)
}

// Routines is a Session that runs any of users' functions.
type Routines interface {
	Caller
	// CallForSet runs one that returns a set. The caller closes that.
	CallForSet(routine types.OID, site *Site, args []vector.Value) (RowSet, error)
	// TransitionTable finds one by its number. It returns nil for 0, which is that of any empty table.
	TransitionTable(number int64) (RowSet, error)
}

func callRoutine(routine types.OID, site *Site, args []vector.Value) (vector.Value, error) {
	session, ok := site.Session.(Caller)
	if !ok {
		return vector.Null, pgerr.Internal("a user's function is called outside a session")
	}
	return session.CallRoutine(routine, site, args)
}

// UserFunction returns the row for a user's function. Its caller adds the types.
func UserFunction(routine types.OID, name string, volatility Volatility, returnsSet bool) *Function {
	f := &Function{Name: name, Routine: routine, Volatility: volatility, CalledOnNull: true}
	if returnsSet {
		f.Table = &Table{New: func(site *Site) RowSource {
			return &setReader{owns: true, open: func(args []vector.Value) (RowSet, error) {
				return site.Session.(Routines).CallForSet(routine, site, args)
			}}
		}}
	} else {
		f.Impl = PerRow(func(site *Site, args []vector.Value) (vector.Value, error) {
			return callRoutine(routine, site, args)
		})
	}
	return f
}

// Same reports whether two rows, which may be nil, are of one function. Each call of a user's has a row of its own.
func (f *Function) Same(o *Function) bool {
	return f == o || f != nil && o != nil && f.Routine != 0 && f.Routine == o.Routine
}

// Fold is a user's aggregate at one site. The state is the first argument of Step and Finish.
type Fold struct {
	Initial vector.Value
	// Strict says that Step skips a row with a NULL, and that the first row stands in for an Initial that is NULL.
	Strict       bool
	Step, Finish func(args []vector.Value) (vector.Value, error)
}

// Accumulator returns an accumulator that keeps a state for each group.
func (f Fold) Accumulator() Accumulator { return &folder{Fold: f} }

type foldState struct {
	value   vector.Value
	started bool
}

type folder struct {
	Fold
	GroupCells[foldState]
	args []vector.Value
}

func (f *folder) current(state *foldState) vector.Value {
	if state.started {
		return state.value
	}
	return f.Initial
}

func (f *folder) Add(args []*vector.Vector, rows, groups []int32) (err error) {
	for _, i := range rows {
		state := f.At(groups, i)
		next := f.current(state)
		f.args = append(f.args[:0], next)
		for _, arg := range args {
			f.args = append(f.args, arg.Value(i))
		}
		switch {
		case f.Strict && slices.ContainsFunc(f.args[1:], func(v vector.Value) bool { return v.Null }):
			continue
		case f.Strict && next.Null && !state.started && len(args) > 0:
			next = f.args[1]
		default:
			if next, err = f.Step(f.args); err != nil {
				return err
			}
		}
		f.Extra += len(next.Bytes) - len(state.value.Bytes)
		*state = foldState{next.Clone(), true}
	}
	return nil
}

var errUnsplittable = pgerr.Internal("a user's aggregate has no partial result")

func (*folder) Merge([]*vector.Vector, []int32, []int32) error { return errUnsplittable }
func (*folder) State([]*vector.Vector, int, int) error         { return errUnsplittable }

func (f *folder) Result(out *vector.Vector, from, to int) error {
	for group := from; group < to; group++ {
		f.args = append(f.args[:0], f.current(&f.Cells[group]))
		v, err := f.Finish(f.args)
		if err != nil {
			return err
		}
		out.Append(v)
	}
	return nil
}
