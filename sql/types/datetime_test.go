package types

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/vector"
)

// randomTimeValue favours small values, so that some are equal and most are near the present.
func randomTimeValue(r *rand.Rand, t Type) vector.Value {
	around := func(limit int64) int64 { return r.Int64N(limit) >> r.IntN(40) * (1 - 2*r.Int64N(2)) }
	switch {
	case t.Is(Date):
		return vector.IntValue(max(around(2e9), -2451545))
	case t.Is(Time):
		return vector.IntValue(r.Int64N(datetime.Day + 1))
	case t.Is(Timetz):
		return vector.BytesValue(datetime.Timetz{Time: r.Int64N(25) * datetime.Hour, Offset: r.IntN(60)*1800 - 54000}.AppendBinary(nil))
	case t.Is(Interval):
		iv := datetime.Interval{Micros: around(math.MaxInt64), Days: int32(around(math.MaxInt32)), Months: int32(around(math.MaxInt32))}
		return vector.BytesValue(iv.AppendBinary(nil))
	}
	return vector.IntValue(max(around(9e18), -2e17))
}

var timeTypes = []Type{Date, Time, Timetz, Timestamp, Timestamptz, Interval}

func TestTimeValuesSurviveEveryForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	newYork, _ := datetime.LoadZone("America/New_York")
	formats := []datetime.Format{
		{Zone: newYork},
		{Style: datetime.StyleSQL, Order: datetime.DMY, IntervalStyle: datetime.IntervalSQLStandard},
		{Style: datetime.StylePostgres, IntervalStyle: datetime.IntervalVerbose},
		{Style: datetime.StyleGerman, Order: datetime.DMY, IntervalStyle: datetime.IntervalISO8601},
	}
	for _, typ := range timeTypes {
		for i := range 4000 {
			v, f := randomTimeValue(r, typ), &Format{Time: formats[i%len(formats)]}
			text := typ.AppendText(nil, v, f)
			if back, err := typ.ParseText(text, f); err != nil || !back.Identical(v) {
				t.Fatalf("%s %q reads back as %v, %v; want %v", typ, text, back, err, v)
			}
			if back, err := typ.ParseBinary(typ.AppendBinary(nil, v)); err != nil || !back.Identical(v) {
				t.Fatalf("binary %s %q reads back as %v, %v", typ, text, back, err)
			}
		}
	}
}

func TestTimeKeysOrderAsValues(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, typ := range timeTypes {
		order := typ.Order()
		for range 4000 {
			a, b := randomTimeValue(r, typ), randomTimeValue(r, typ)
			if got, want := bytes.Compare(order.AppendKey(nil, a), order.AppendKey(nil, b)), order.Compare(a, b); got != want {
				t.Fatalf("%s keys of %v and %v compare %d, values %d", typ, a, b, got, want)
			}
		}
	}
	month := vector.BytesValue(datetime.Interval{Months: 1}.AppendBinary(nil))
	hours := vector.BytesValue(datetime.Interval{Days: 31, Micros: -datetime.Day}.AppendBinary(nil))
	if order := Interval.Order(); !bytes.Equal(order.AppendKey(nil, month), order.AppendKey(nil, hours)) {
		t.Error("equal intervals must have equal keys")
	}
}

func TestISOInputDoesNotAllocate(t *testing.T) {
	paris, _ := datetime.LoadZone("Europe/Paris")
	f := &Format{Time: datetime.Format{Zone: paris}}
	for text, typ := range map[string]Type{
		"2024-02-29": Date, "10:11:12.5": Time, "2024-02-29 10:11:12.123456": Timestamp,
		"2024-02-29T10:11:12+05:30": Timestamptz, "2024-02-29 10:11:12": Timestamptz,
	} {
		input := []byte(text)
		if n := testing.AllocsPerRun(10, func() {
			if _, err := typ.ParseText(input, f); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s %q allocates %v times", typ, text, n)
		}
	}
}
