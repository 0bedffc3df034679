package main

import "testing"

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
