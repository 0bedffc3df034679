package pgtrgm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLikePatternsRequireTheirTrigrams(t *testing.T) {
	for pattern, want := range map[string]string{
		"%ab%": "[]", "%Abc%": "[abc]", "ab%": "[  a  ab]", "%ab": "[ab ]", "a_c": "[  a]", `%a\%b%`: "[  b]", "%ab c%": "[  c ab ]", "": "[]",
	} {
		if got := fmt.Sprint(AppendLikeTrigrams(nil, []byte(pattern))); got != want {
			t.Errorf("%q requires %q, want %q", pattern, got, want)
		}
	}
}

// An index that is searched for a trigram which a matching text lacks would lose that row.
func TestAMatchingTextHasEveryRequiredTrigram(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`abÉé1 -%_\`)
	for range 5000 {
		text, pattern := "", ""
		for range random.IntN(10) {
			c := string(alphabet[random.IntN(len(alphabet))])
			text, pattern = text+c, pattern+[]string{"%", "_", `\` + c, `\` + c, `\` + c, `%\` + c}[random.IntN(6)]
		}
		has := AppendTrigrams(nil, []byte(text))
		for _, required := range AppendLikeTrigrams(nil, []byte(pattern)) {
			if !slices.Contains(has, required) {
				t.Fatalf("%q matches %q, and lacks %q", text, pattern, required)
			}
		}
	}
}
