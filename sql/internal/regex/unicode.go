package regex

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/locale"
)

// Package syntax knows only ASCII's classes and word boundaries, and wider classes are slow to compile.
// So a pattern that has either is compiled a second time, once it meets a text that is not ASCII.

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

// choose picks the program for a text, and for the further matches in it.
func (r *Regex) choose(text []byte) {
	if r.current = r.narrow; r.wide == nil || isASCII(text) {
		return
	}
	if wide, err := r.wide(); err != nil {
		r.err = err
	} else {
		r.current = wide
	}
}

func isWordRune(r rune) bool { return r == '_' || locale.IsAlnum(r) }

func isSpace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r) // these join, and do not part
}

func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// wideClasses has the classes that go beyond ASCII. Each gives its members, and those of its complement, as within brackets.
var wideClasses = map[string]func() (members, others string){
	"alpha": classOf(locale.IsLetter),
	"alnum": classOf(locale.IsAlnum),
	"word":  classOf(isWordRune),
	"space": classOf(isSpace),
	"print": classOf(isPrint),
	"cntrl": classOf(unicode.IsControl),
	"graph": classOf(func(r rune) bool { return isPrint(r) && !isSpace(r) }),
	"punct": classOf(func(r rune) bool { return isPrint(r) && !isSpace(r) && !locale.IsAlnum(r) }),
	"lower": classOf(func(r rune) bool {
		return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) || unicode.ToUpper(r) != r
	}),
	"upper": classOf(func(r rune) bool {
		return unicode.In(r, unicode.Lu, unicode.Other_Uppercase) || unicode.ToLower(r) != r
	}),
}

const span = `\x{%x}-\x{%x}`

func classOf(has func(rune) bool) func() (members, others string) {
	return sync.OnceValues(func() (string, string) {
		sets, start, inside := map[bool][]byte{}, rune(0), has(0)
		for r := rune(1); r <= unicode.MaxRune+1; r++ {
			if r > unicode.MaxRune || has(r) != inside {
				sets[inside], start, inside = fmt.Appendf(sets[inside], span, start, r-1), r, !inside
			}
		}
		return string(sets[true]), string(sets[false])
	})
}

// class translates one such as [:alpha:] or [:^word:].
func (t *translator) class(name string) string {
	bare, negated := strings.CutPrefix(name[2:len(name)-2], "^")
	wide := wideClasses[bare]
	if t.classifies = t.classifies || wide != nil; wide == nil || !t.wide {
		return name
	}
	members, others := wide()
	if negated {
		members = others
	}
	t.grow(len(members))
	return members
}

// boundary notes that the pattern tests for the edge of a word.
func (t *translator) boundary(source string) *fragment {
	t.classifies = true
	return plain(source)
}

// grow bounds what classes, cases and counts add to a pattern.
func (t *translator) grow(bytes int) {
	if t.added += bytes; t.added > 16*maxPattern {
		t.stop(errTooComplex)
	}
}

// appendOtherCases adds to a set the characters outside a range that are a case of one within it.
func (t *translator) appendOtherCases(set []byte, low, high rune) []byte {
	start := len(set)
	for _, cased := range unicode.CaseRanges {
		if rune(cased.Lo) > high || !t.Unicode && cased.Lo >= utf8.RuneSelf {
			break
		}
		for r := max(low, rune(cased.Lo)); r <= min(high, rune(cased.Hi)); r++ {
			for _, other := range [...]rune{unicode.ToLower(r), unicode.ToUpper(r)} {
				if other < low || other > high {
					set = utf8.AppendRune(set, other)
				}
			}
		}
	}
	t.grow(len(set) - start)
	return set
}
