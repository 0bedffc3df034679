package main

import (
	"strings"
	"testing"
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
