package network

import (
	"testing"
	"time"
)

func TestLinksStallForTheirShareOfTheTime(t *testing.T) {
	start, stalled := time.Now(), 0
	d := newDelays(Link{Stall: 100 * time.Millisecond, StallEvery: 400 * time.Millisecond}, 1, start)
	for now := start; now.Sub(start) < 1000*time.Second; now = now.Add(10 * time.Millisecond) {
		if d.due(now).After(now) {
			stalled++
		}
	}
	if stalled < 19000 || stalled > 21000 {
		t.Errorf("%d of 100,000 packets met a stall, and not about a fifth", stalled)
	}
}
