package timefuncs

import (
	"cmp"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions over a period of time: overlaps and generate_series.

func init() {
	overlaps := func(v builtin.Volatility, args ...types.Type) {
		builtin.Register(builtin.Scalar("overlaps", types.Bool, eachTimeRow(func() func(*vector.Vector, *timeRow) error { return setOverlaps }), args...).
			NotStrict().WithVolatility(v))
	}
	overlaps(builtin.Immutable, types.Timetz, types.Timetz, types.Timetz, types.Timetz)
	for _, t := range (builtin.Types{types.Time, types.Timestamp, types.Timestamptz}) {
		overlaps(builtin.Immutable, t, t, t, t)
		overlaps(zoneVolatility(t), t, types.Interval, t, t)
		overlaps(zoneVolatility(t), t, t, t, types.Interval)
		overlaps(zoneVolatility(t), t, types.Interval, t, types.Interval)
	}
	series := func(t types.Type) builtin.Function {
		return builtin.Function{Name: "generate_series", Args: builtin.Types{t, t, types.Interval}, Result: t, Shippable: true,
			Table: &builtin.Table{New: func(site *builtin.Site) builtin.RowSource { return &timestampSeries{site: site} }}}
	}
	builtin.Register(series(types.Timestamp))
	registerWithZone(series(types.Timestamptz))
}

// period has its ends in order. If only one is known, it is the start.
type period struct{ start, end vector.Value }

// period reads arguments n and n+1, of which the second may be a length.
func (r *timeRow) period(n int, order types.Ordered) (p period, err error) {
	t := r.site.Args[n]
	p = period{r.args[n].Value(r.i), r.args[n+1].Value(r.i)}
	switch {
	case p.end.Null || !r.site.Args[n+1].Is(types.Interval):
	case p.start.Null:
		p.end = vector.Null
	case t.Is(types.Time):
		p.end = vector.IntValue(datetime.AddToTime(p.start.Word, r.interval(n+1).Micros))
	default:
		p.end.Word, err = datetime.Add(p.start.Word, r.interval(n+1), r.zoneOf(t))
	}
	if p.start.Null || !p.end.Null && order.Compare(p.start, p.end) > 0 {
		p.start, p.end = p.end, p.start
	}
	return p, err
}

// setOverlaps is NULL only where a missing end could change the answer.
func setOverlaps(out *vector.Vector, r *timeRow) error {
	order := r.site.Args[0].Order()
	early, earlyErr := r.period(0, order)
	late, lateErr := r.period(2, order)
	if err := cmp.Or(earlyErr, lateErr); err != nil {
		return err
	}
	if early.start.Null || late.start.Null {
		return builtin.ErrNullResult
	}
	starts := order.Compare(early.start, late.start)
	if starts > 0 {
		early, late = late, early
	}
	inside := starts != 0 && !early.end.Null && order.Compare(late.start, early.end) < 0
	if !inside && (early.end.Null || late.end.Null) {
		return builtin.ErrNullResult
	}
	out.Words[r.i] = vector.BoolWord(inside || starts == 0)
	return nil
}

type timestampSeries struct {
	site       *builtin.Site
	next, last int64
	step       datetime.Interval
	zone       *datetime.Zone
}

func (s *timestampSeries) Start(args []vector.Value) (err error) {
	s.next, s.last, s.step = args[0].Word, args[1].Word, datetime.DecodeInterval(args[2].Bytes)
	switch {
	case s.step.Sign() == 0:
		return builtin.ErrStepIsZero
	case len(args) > 3:
		s.zone, err = datetime.FindCalendarZone(string(args[3].Bytes))
	case s.site.Result.Is(types.Timestamptz):
		s.zone = s.site.Session.Format().Time.Zone
	}
	return err
}

func (s *timestampSeries) Next(out []*vector.Vector, limit int) (n int, err error) {
	for beyond := s.step.Sign(); err == nil && n < limit && cmp.Compare(s.next, s.last) != beyond; n++ {
		out[0].Append(vector.IntValue(s.next))
		s.next, err = datetime.Add(s.next, s.step, s.zone)
	}
	return n, err
}
