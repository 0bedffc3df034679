package report

import (
	"strings"
	"testing"
)

func TestSpeedupFavoursShortTimesAndHighRates(t *testing.T) {
	r := &Report{}
	for _, u := range []Unit{Milliseconds, PerSecond, Megabytes} {
		for _, sample := range []float64{100, 1, 3, 5} {
			r.Add(string(u), u, Tributary, sample)
		}
		r.Add(string(u), u, Postgres, 8)
	}
	for i, want := range []float64{2, 0.5, 0} {
		if m := r.Measures[i]; m.Speedup != want {
			t.Errorf("speedup in %s = %v, want %v", m.Unit, m.Speedup, want)
		}
	}
	var table strings.Builder
	if err := r.WriteTable(&table); err != nil || !strings.Contains(table.String(), "4 (1-100)") {
		t.Errorf("table lacks the median and range (%v):\n%s", err, &table)
	}
}

func TestSummaries(t *testing.T) {
	var samples []float64
	for n := range 100 {
		samples = append(samples, float64(100-n))
	}
	// Tables of the sign test give the ranks 40 and 61 for 100 samples, 2 and 8 for 9, and none for 5.
	if got := summarize(samples); got.Median != 50.5 || got.P95 != 95 || got.P99 != 99 || *got.Interval != (interval{40, 61}) {
		t.Errorf("got %+v%s", got, got.Interval)
	}
	if nine, five := summarize(samples[91:]).Interval, summarize(samples[95:]).Interval; *nine != (interval{2, 8}) || five != nil {
		t.Errorf("got%s and%s", nine, five)
	}
}

func TestResultsKeepNoPassword(t *testing.T) {
	if got := commandLine([]string{"x.toml", "--server=postgres://me:secret@db/x"}); got != "tributary-bench x.toml --server=URL" {
		t.Errorf("got %s", got)
	}
}
