package txn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// Commits end in any order, over many runs. A full history may forget an outcome, but never gives the other one.
func TestHistoryIsBoundedAndNeverWrong(t *testing.T) {
	defer func(usual int) { maxSpans = usual }(maxSpans)
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		maxSpans = []int{2, 5, 1000}[seed%3]
		w, want := &world{history: map[Span]uint64{}}, map[string]outcome{}
		var late []string // whose decisions outlast their run
		for range 4 {
			stored, _ := w.Load()
			h := newHistory("this", stored.History)
			run, started := h.startRun()
			w.amend(started)
			ending := late
			late = nil
			for _, number := range random.Perm(12) {
				switch id := fmt.Sprint(run, "_", number+1); random.IntN(6) {
				case 0:
					want[id] = aborted
				case 1:
					late = append(late, id)
				default:
					ending = append(ending, id)
				}
			}
			for _, id := range ending {
				w.amend(h.add(id))
				want[id] = committed
			}
			stored, _ = w.Load()
			if again := newHistory("this", stored.History); len(h.spans) > maxSpans || !slices.Equal(again.spans, h.spans) {
				t.Fatalf("seed %d: the history is %v, and the log has %v", seed, h.spans, again.spans)
			}
			backup := newHistory("copy", stored.History)
			for id, outcome := range want {
				if got := h.outcome(id); got != outcome && (got != unknown || maxSpans == 1000) {
					t.Fatalf("seed %d: %s has outcome %d, want %d", seed, id, got, outcome)
				}
				if got := backup.outcome(id); got != unknown && (got != committed || outcome != committed) {
					t.Fatalf("seed %d: a backup gives %s the outcome %d", seed, id, got)
				}
			}
		}
	}
}

func TestHistoryOfCommitsAloneIsOneSpan(t *testing.T) {
	h := newHistory("this", nil)
	run, _ := h.startRun()
	for _, number := range rand.New(rand.NewPCG(1, 0)).Perm(1000) {
		h.add(fmt.Sprint(run, "_", number+1))
	}
	if want := (Span{run, 0, 1000}); len(h.spans) != 1 || h.spans[0].Span != want {
		t.Errorf("got %v", h.spans)
	}
}
