package pageset

import (
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func TestSetsAgreeWithModel(t *testing.T) {
	storagetest.ForSeeds(t, func(r *rand.Rand) {
		var s Set
		var model [64]bool
		for range 20 {
			var runs []Run
			adding := r.IntN(2) == 0
			for range 1 + r.IntN(3) {
				first := r.Uint64N(56)
				run := Run{first, first + r.Uint64N(8)}
				for n := run.First; n < run.End; n++ {
					model[n] = adding
				}
				if runs = append(runs, run); adding {
					s = s.With(run)
				}
			}
			if !adding {
				s = s.Without(Of(runs))
			}
			s, _ = Decode(s.Append(nil))
			count := 0
			for n, want := range model {
				if i, found := s.Find(uint64(n)); i != count || found != want || want && s.At(i) != uint64(n) {
					t.Fatalf("%d is at %d, found %v, in %v", n, i, found, s)
				} else if want {
					count++
				}
			}
			if s.Len() != count {
				t.Fatalf("%v has %d numbers, want %d", s, s.Len(), count)
			}
		}
	})
}
