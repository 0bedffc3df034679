package datetime

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func TestCalendarAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		date := minDate + r.Int64N(-2*minDate)
		want := time.Date(2000, 1, 1+int(date), 0, 0, 0, 0, time.UTC)
		c := civilOf(date)
		year, week := isoWeek(date)
		wantYear, wantWeek := want.ISOWeek()
		if c != (civil{want.Year(), int(want.Month()), want.Day()}) || c.date() != date || FromTime(want) != date*Day ||
			weekday(date) != int64(want.Weekday()) || year != wantYear || int(week) != wantWeek {
			t.Fatalf("day %d is %v, week %d of %d; want %v", date, c, week, year, want)
		}
	}
}

func TestZonesResolveAsInPostgreSQL(t *testing.T) {
	for text, want := range map[string]string{
		"2021-03-14 02:30 america/new_york": "2021-03-14 07:30:00+00", // skipped
		"2021-11-07 01:30 AMERICA/NEW_YORK": "2021-11-07 06:30:00+00", // repeated
		"2012-06-01 12:00 MSK":              "2012-06-01 08:00:00+00",
		"2016-06-01 12:00 MSK":              "2016-06-01 09:00:00+00",
		"2021-07-01 12:00 PST":              "2021-07-01 20:00:00+00",
		"2021-07-01 12:00 UTC+3":            "2021-07-01 15:00:00+00",
		"2021-07-01 12:00 abc3def":          "2021-07-01 14:00:00+00",
	} {
		ts, err := ParseTimestamptz(text, &Format{})
		if got := string(AppendTimestamptz(nil, ts, &Format{})); err != nil || got != want {
			t.Errorf("%s is %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestTemplatesReadWhatTheyWrite(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	zone, _ := LoadZone("Asia/Kolkata")
	for _, format := range []string{
		"YYYYMMDDHH24MISSUS TZH:TZM", "FMDay, FMDDth FMMonth Y,YYY HH12:MI:SS.FF6 a.m.", "IYYY-IW-ID SSSS US", `J "at" HH24 MI SS US`,
	} {
		template, err := CompileTemplate(format)
		if err != nil {
			t.Fatal(err)
		}
		for range 1000 {
			ts := r.Int64N(100000 * Day)
			text := string(template.AppendTimestamptz(nil, ts, zone))
			if back, err := template.ParseTimestamptz(text, zone); err != nil || back != ts {
				t.Fatalf("%q by %q is %d, %v; want %d", text, format, back, err, ts)
			}
		}
	}
}

func TestGarbageGetsAnOrdinaryError(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	pieces := strings.Split("0|1|12|31|2001|20010203|99999999999|2147483647|-|+|:|.|/| | |,|T|J|P|Y|M|jan|bc|pm|dst|ago|day|utc|msk|now|é", "|")
	patterns := strings.Split(`YYYY|Y,YYY|MM|Mon|DD|DDD|IW|ID|J|CC|BC|HH|SSSS|US|TZH|TZM|FX|FM|th|RM| |-|"|\`, "|")
	join := func(from []string) (text string) {
		for range r.IntN(8) {
			text += from[r.IntN(len(from))]
		}
		return text
	}
	for range 30000 {
		text, f := join(pieces), &Format{Order: Order(r.IntN(3))}
		check := func(_ int64, err error) {
			if err != nil && pgerr.From(err).Code == pgerr.InternalError {
				t.Fatalf("%q: %v", text, err)
			}
		}
		check(ParseDate(text, f))
		check(ParseTime(text, f))
		check(ParseTimestamptz(text, f))
		iv, err := ParseInterval(text, FullRange, IntervalStyle(r.IntN(4)))
		check(0, err)
		template, err := CompileTemplate(join(patterns))
		check(0, err)
		check(template.ParseTimestamptz(text, nil))
		_, err = template.AppendInterval(nil, iv)
		check(0, err)
	}
}
