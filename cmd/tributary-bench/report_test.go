package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSpeedupFavoursShortTimesAndHighRates(t *testing.T) {
	r := &report{}
	for _, u := range []unit{milliseconds, perSecond, megabytes} {
		for _, sample := range []float64{100, 1, 3, 5} {
			r.add(string(u), u, tributary, sample)
		}
		r.add(string(u), u, postgres, 8)
	}
	for i, want := range []float64{2, 0.5, 0} {
		if m := r.Measures[i]; m.Speedup != want {
			t.Errorf("speedup in %s = %v, want %v", m.Unit, m.Speedup, want)
		}
	}
	var table strings.Builder
	if err := r.writeTable(&table); err != nil || !strings.Contains(table.String(), "4 (1-100)") {
		t.Errorf("table lacks the median and range (%v):\n%s", err, &table)
	}
}

func TestParsePgbenchOutput(t *testing.T) {
	got, err := parsePgbench(`number of transactions actually processed: 1200
number of failed transactions: 3 (0.249%)
tps = 599.5 (without initial connection time)`)
	if want := (pgbenchResult{processed: 1200, failed: 3, rate: 599.5}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := parsePgbench("pgbench: error: connection refused"); err == nil {
		t.Error("output without a rate was accepted")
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

func TestLinksStallForTheirShareOfTheTime(t *testing.T) {
	start, stalled := time.Now(), 0
	d := newDelays(link{Stall: 100 * time.Millisecond, StallEvery: 400 * time.Millisecond}, 1, start)
	for now := start; now.Sub(start) < 1000*time.Second; now = now.Add(10 * time.Millisecond) {
		if d.due(now).After(now) {
			stalled++
		}
	}
	if stalled < 19000 || stalled > 21000 {
		t.Errorf("%d of 100,000 packets met a stall, and not about a fifth", stalled)
	}
}

func TestWorkersAreSweptToTheCores(t *testing.T) {
	if got := fmt.Sprint(withCores([]setting{"cores", "1", "20"}, 12)); got != "[0 1 3 7 11 20]" {
		t.Errorf("got %s", got)
	}
}

func TestResultsKeepNoPassword(t *testing.T) {
	if got := commandLine([]string{"x.toml", "--server=postgres://me:secret@db/x"}); got != "tributary-bench x.toml --server=URL" {
		t.Errorf("got %s", got)
	}
}
