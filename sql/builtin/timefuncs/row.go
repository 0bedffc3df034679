package timefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// timeRow is one row of the arguments of a date or time function, decoded on demand.
type timeRow struct {
	site *builtin.Site
	args []*vector.Vector
	i    int32

	format    *datetime.Format // the session's, fetched at most once a batch
	zones     builtin.LastParsed[*datetime.Zone]
	templates builtin.LastParsed[datetime.Template]
}

func (r *timeRow) word(n int) int64    { return r.args[n].Words[r.i] }
func (r *timeRow) float(n int) float64 { return r.args[n].Floats()[r.i] }
func (r *timeRow) bytes(n int) []byte  { return r.args[n].Bytes(r.i) }
func (r *timeRow) text(n int) string   { return r.args[n].Value(r.i).Text() }

func (r *timeRow) interval(n int) datetime.Interval { return datetime.DecodeInterval(r.bytes(n)) }
func (r *timeRow) timetz(n int) datetime.Timetz     { return datetime.DecodeTimetz(r.bytes(n)) }

func (r *timeRow) session() *datetime.Format {
	if r.format == nil {
		r.format = &r.site.Session.Format().Time
	}
	return r.format
}

// zoneOf is the zone in which values of a timestamp type are read.
func (r *timeRow) zoneOf(t types.Type) *datetime.Zone {
	if !t.Is(types.Timestamptz) {
		return nil
	}
	return r.session().Zone
}

// zoneOr is the zone named by argument n, if there are that many, and otherwise that of the type.
func (r *timeRow) zoneOr(n int, t types.Type) (*datetime.Zone, error) {
	if n >= len(r.args) {
		return r.zoneOf(t), nil
	}
	return r.zones.Get(r.bytes(n), datetime.FindCalendarZone)
}

// eachTimeRow is the Impl that calls a function, made anew for each site, to set each row.
func eachTimeRow(newFunc func() func(out *vector.Vector, r *timeRow) error) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		set, r := newFunc(), &timeRow{site: site}
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			r.args, r.format = args, nil
			for _, r.i = range rows {
				if err := set(out, r); err == builtin.ErrNullResult {
					out.SetNull(r.i)
				} else if err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// timeWords is the Impl of a function whose result is a word.
func timeWords(f func(r *timeRow) (int64, error)) builtin.Impl {
	return eachTimeRow(func() func(*vector.Vector, *timeRow) error {
		return func(out *vector.Vector, r *timeRow) (err error) {
			out.Words[r.i], err = f(r)
			return err
		}
	})
}

// timeBytes is the Impl of a function that appends its result.
func timeBytes(f func(dst []byte, r *timeRow) ([]byte, error)) builtin.Impl {
	return eachTimeRow(func() func(*vector.Vector, *timeRow) error {
		return func(out *vector.Vector, r *timeRow) error {
			heap, err := f(out.Heap, r)
			if err != nil {
				return err
			}
			if len(heap)-len(out.Heap) > vector.MaxBytes {
				return builtin.ErrTooLong
			}
			out.SetTail(r.i, heap)
			return nil
		}
	})
}

// timeStructs is the Impl of a function whose result is an interval or a time with time zone.
func timeStructs[T interface{ AppendBinary([]byte) []byte }](f func(r *timeRow) (T, error)) builtin.Impl {
	return timeBytes(func(dst []byte, r *timeRow) ([]byte, error) {
		result, err := f(r)
		return result.AppendBinary(dst), err
	})
}

// zoneVolatility is that of a function that reads values of type t on a calendar.
func zoneVolatility(t types.Type) builtin.Volatility {
	if t.Is(types.Timestamptz) {
		return builtin.Stable
	}
	return builtin.Immutable
}
