package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	atoms := []string{"a", "b", "é", ".", "[^a]", "[ab]", `\w`, "(?i:A)", "(?s:.)"}
	for range 1 + r.IntN(3) {
		switch n := r.IntN(12); {
		case n == 0:
			pattern += []string{"^", "$", `\b`, "(?m:^)", "|"}[r.IntN(5)]
			continue
		case n < 4 && depth > 0:
			pattern += "(" + randomPattern(r, depth-1) + []string{"", "|" + randomPattern(r, depth-1)}[r.IntN(2)] + ")"
		default:
			pattern += atoms[r.IntN(len(atoms))]
		}
		pattern += []string{"", "", "", "*", "+", "?", "*?", "+?", "{1,2}"}[r.IntN(9)]
	}
	return pattern
}

func TestQuickMatcherAgreesWithPackageRegexp(t *testing.T) {
	r, answered, asked := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 2000 {
		source, longest := "("+randomPattern(r, 2)+")", r.IntN(2) == 0
		re, quick := regexp.MustCompile(source), newQuickMatcher(source, longest)
		if longest {
			re.Longest()
		}
		for range 10 {
			var text []byte
			for range r.IntN(10) {
				text = append(text, []string{"a", "a", "b", "é", " ", "\n", "語"}[r.IntN(7)]...)
			}
			want := re.FindSubmatchIndex(text)
			got, sure := quick.find(text, false)
			if asked++; !sure {
				continue
			}
			if answered++; (got == nil) != (want == nil) || got != nil && !slices.Equal(got[2:], want[2:]) {
				t.Fatalf("%s (longest: %v) in %q: got %v, want %v", source, longest, text, got, want)
			}
		}
	}
	if answered < asked/2 {
		t.Errorf("only %d of %d searches were answered", answered, asked)
	}
}
