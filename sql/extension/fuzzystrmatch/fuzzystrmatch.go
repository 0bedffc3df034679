// Package fuzzystrmatch is the extension fuzzystrmatch: the distance between two strings, and codes for how an English name sounds.
// It is not offered as API.
package fuzzystrmatch

import (
	"math"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text, int4 := types.Text, types.Int4
	distance := func(name string, args ...types.Type) builtin.Function {
		return builtin.Scalar(name, int4, builtin.PerRow(levenshtein), append(builtin.Types{text, text}, args...)...).WithCost(200)
	}
	code := builtin.Scalar("soundex", text, builtin.MapBytes(appendSoundex), text).NeverFails().WithCost(10)
	extension.Register(extension.Extension{
		OID: 9080, Name: "fuzzystrmatch", Version: "1.2", Comment: "edit distances and phonetic codes",
		Functions: []builtin.Function{
			distance("levenshtein"), distance("levenshtein", int4, int4, int4),
			distance("levenshtein_less_equal", int4), distance("levenshtein_less_equal", int4, int4, int4, int4),
			code, code.Alias("text_soundex"),
			builtin.Scalar("difference", int4, builtin.MapPairs(difference), text, text).NeverFails().WithCost(20),
			builtin.Scalar("metaphone", text, builtin.TryPairs(metaphone), text, int4).WithCost(50),
			builtin.Scalar("dmetaphone", text, builtin.MapBytes(func(dst, text []byte) []byte {
				usual, _ := doubleMetaphone(text)
				return append(dst, usual...)
			}), text).NeverFails().WithCost(100),
			builtin.Scalar("dmetaphone_alt", text, builtin.MapBytes(func(dst, text []byte) []byte {
				_, other := doubleMetaphone(text)
				return append(dst, other...)
			}), text).NeverFails().WithCost(100),
		},
		Absent: []string{"daitch_mokotoff"},
	})
}

// maxLength bounds the work of one call.
const maxLength = 255

// levenshtein takes two strings, perhaps the costs of an insertion, a deletion and a substitution, and perhaps a bound.
// A distance beyond the bound is given as one more than that.
func levenshtein(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	insert, remove, replace, bound := int32(1), int32(1), int32(1), int32(-1)
	if len(args) >= 5 {
		insert, remove, replace = int32(args[2].Word), int32(args[3].Word), int32(args[4].Word)
	}
	if len(args)%3 == 0 {
		bound = int32(args[len(args)-1].Word)
	}
	m, n := int32(utf8.RuneCount(args[0].Bytes)), int32(utf8.RuneCount(args[1].Bytes))
	if m == 0 || n == 0 {
		return vector.IntValue(int64(m*remove + n*insert)), nil
	} else if max(m, n) > maxLength {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "levenshtein argument exceeds maximum length of %d characters", maxLength)
	}
	// costs[i] is that of turning i characters of the source into those of the target so far.
	var costs [maxLength + 1]int32
	for i := range m + 1 {
		costs[i] = i * remove
	}
	source := []rune(args[0].Text())
	for _, wanted := range args[1].Text() {
		diagonal := costs[0]
		costs[0] += insert
		for i, c := range source {
			best := min(costs[i+1]+insert, costs[i]+remove, diagonal+replace*int32(builtin.OneIf(c != wanted)))
			diagonal, costs[i+1] = costs[i+1], best
		}
	}
	if bound >= 0 && bound < math.MaxInt32 {
		costs[m] = min(costs[m], bound+1)
	}
	return vector.IntValue(int64(costs[m])), nil
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

const soundexLength = 4

func appendSoundex(dst, text []byte) []byte {
	const groups = "01230120022455012623010202" // of the letters A to Z
	end, previous := len(dst)+soundexLength, byte(0)
	for _, c := range text {
		group := c
		if isLetter(c) {
			if group = groups[c|0x20-'a']; len(dst) == end-soundexLength {
				dst = append(dst, c&^0x20)
			} else if group != '0' && group != previous && len(dst) < end {
				dst = append(dst, group)
			}
		}
		previous = group
	}
	return append(dst, "000"[:(end-len(dst))%soundexLength]...)
}

// difference counts the places in which two Soundex codes agree.
func difference(a, b vector.Value) (same vector.Value) {
	var x, y [soundexLength]byte
	appendSoundex(x[:0], a.Bytes)
	appendSoundex(y[:0], b.Bytes)
	for i := range x {
		same.Word += vector.BoolWord(x[i] == y[i])
	}
	return same
}
