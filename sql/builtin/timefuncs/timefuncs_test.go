package timefuncs_test

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/builtin"
	_ "github.com/tributarydb/tributary/sql/builtin/all"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// timeCall finds an overload, and parses one column of text for each of its arguments.
func timeCall(t *testing.T, name string, args builtin.Types, columns ...[]string) (*builtin.Function, *builtin.Site, []*vector.Vector) {
	t.Helper()
	i := slices.IndexFunc(builtin.Named(name), func(f *builtin.Function) bool { return slices.EqualFunc(f.Args, args, types.Type.Is) })
	if i < 0 {
		t.Fatalf("no function %s%v", name, args)
	}
	var vectors []*vector.Vector
	for n, column := range columns {
		vectors = append(vectors, vector.New(args[n].Kind))
		for _, text := range column {
			v, err := args[n].ParseText([]byte(text), &types.Format{})
			if err != nil {
				t.Fatal(err)
			}
			vectors[n].Append(v)
		}
	}
	f := builtin.Named(name)[i]
	return f, &builtin.Site{Args: args, Result: f.Result, Session: unlimited{}}, vectors
}

func wantTimeResults(t *testing.T, result types.Type, out *vector.Vector, err error, want ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	got := make([]string, out.Len())
	for i := range got {
		if v := out.Value(int32(i)); !v.Null {
			got[i] = string(result.AppendText(nil, v, &types.Format{}))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExtractFollowsAChangingField(t *testing.T) {
	f, site, args := timeCall(t, "extract", builtin.Types{types.Text, types.Timestamp},
		[]string{"year", "second", "day", "epoch"}, []string{"2024-02-29", "2024-02-29 01:02:03.5", "infinity", "-infinity"})
	out := vector.New(f.Result.Kind)
	out.Reset(4)
	wantTimeResults(t, f.Result, out, f.Impl(site)(out, args, []int32{0, 1, 2, 3}), "2024", "3.500000", "", "-Infinity")
}

func TestMonthlySeriesResumesAcrossBatches(t *testing.T) {
	f, site, args := timeCall(t, "generate_series", builtin.Types{types.Timestamp, types.Timestamp, types.Interval},
		[]string{"2024-01-31"}, []string{"2024-03-29"}, []string{"1 month"})
	source, out := f.Table.New(site), []*vector.Vector{vector.New(vector.Int)}
	err := source.Start([]vector.Value{args[0].Value(0), args[1].Value(0), args[2].Value(0)})
	for n := 1; err == nil && n > 0; {
		n, err = source.Next(out, 2)
	}
	wantTimeResults(t, f.Result, out[0], err, "2024-01-31 00:00:00", "2024-02-29 00:00:00", "2024-03-29 00:00:00")
}

func TestIntervalAverageMergesPartialStates(t *testing.T) {
	f, site, args := timeCall(t, "avg", builtin.Types{types.Interval}, []string{"1 mon", "1 day", "3 hours"})
	partial, final := f.Aggregate.New(site), f.Aggregate.New(site)
	partial.Grow(3)
	final.Grow(2)
	state := []*vector.Vector{vector.New(vector.Bytes), vector.New(vector.Int)}
	out := vector.New(vector.Bytes)
	rows := []int32{0, 1, 2}
	err := cmp.Or(partial.Add(args, rows, []int32{0, 0, 2}), partial.State(state, 0, 3),
		final.Merge(state, rows, nil), final.Result(out, 0, 2))
	wantTimeResults(t, f.Result, out, err, "10 days 09:00:00", "")
}

// unlimited is the session of a kernel that needs only not to be stopped.
type unlimited struct{ builtin.Session }

func (unlimited) Context() context.Context { return context.Background() }
