// Package regex runs PostgreSQL's regular expressions by translating them for
// package regexp. Back references and lookaround, which that cannot express, take a slower way.
package regex

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// Flags are the options of a pattern.
type Flags struct {
	// Global asks the caller for every match.
	Global bool
	// Unicode gives characters beyond ASCII their cases and classes.
	Unicode bool

	wide                    bool // the text may have such characters
	fold, literal, expanded bool
	dotStops, lineAnchors   bool // the two ways to be sensitive to newlines
}

// ParseFlags reads option letters.
func ParseFlags(letters string) (f Flags, err error) {
	err = f.set(letters)
	return f, err
}

func (f *Flags) set(letters string) error {
	for _, c := range letters {
		switch c {
		case 'g':
			f.Global = true
		case 'i', 'c':
			f.fold = c == 'i'
		case 'x', 't':
			f.expanded = c == 'x'
		case 'q':
			f.literal = true
		case 'n', 'm', 'p', 'w', 's':
			f.dotStops, f.lineAnchors = c != 'w' && c != 's', c != 'p' && c != 's'
		case 'b', 'e':
			return pgerr.Unsupported(`regular expression option "%c"`, c)
		default:
			return pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, c)
		}
	}
	return nil
}

// Regex is a compiled pattern. One goroutine at a time may use it.
type Regex struct {
	// program is the one for the text at hand: narrow, or else wide if the pattern needs that for more than ASCII.
	*program
	narrow *program
	wide   func() (*program, error)

	ctx context.Context
	err error
}

// program is one translation of a pattern.
type program struct {
	atStart *matcher
	// inside consumes one character first, so that anchors see what precedes a later start.
	inside *matcher
	// A pattern that prefers the shortest match is found with every quantifier lazy.
	// exact then divides that match among the groups, as each of them prefers.
	exact *matcher
	// slow is set instead of the others for a pattern that needs it.
	slow   *backtracker
	weight int
}

// matcher is a pattern of package regexp. It gets a quickMatcher once it has been used enough to repay that.
type matcher struct {
	*regexp.Regexp
	longest bool
	uses    int
	quick   *quickMatcher
}

var quickAfter = threshold.Of(64, 1)

// try is quickMatcher.find.
func (m *matcher) try(text []byte, anyWillDo bool) (match []int, sure bool) {
	if m.uses++; m.uses == quickAfter {
		m.quick = newQuickMatcher(m.String(), m.longest)
	}
	return m.quick.find(text, anyWillDo)
}

// Compile translates a pattern.
func Compile(pattern string, flags Flags) (*Regex, error) {
	narrow, classifies, err := compile(pattern, flags)
	r := &Regex{program: narrow, narrow: narrow, ctx: context.Background()}
	if flags.wide = true; classifies && flags.Unicode {
		r.wide = sync.OnceValues(func() (*program, error) {
			wide, _, err := compile(pattern, flags)
			return wide, err
		})
	}
	return r, err
}

func compile(pattern string, flags Flags) (_ *program, classifies bool, err error) {
	t := translator{Flags: flags, rest: pattern}
	whole := t.translate()
	if t.err != nil {
		return nil, false, t.err
	} else if t.backtracks {
		slow, err := newBacktracker(whole, flags.wide)
		return &program{slow: slow}, t.classifies, err
	}
	compile := func(source string) *matcher {
		re, failure := regexp.Compile(source)
		if failure != nil && err == nil {
			err = errInvalid("regular expression is too complex")
		} else if failure == nil && whole.prefers != shortest {
			re.Longest()
		}
		return &matcher{Regexp: re, longest: whole.prefers != shortest}
	}
	r, source := &program{weight: weight(whole.source)}, whole.source
	if whole.prefers == shortest {
		r.exact, source = compile(`\A(`+source+`)\z`), whole.lazy
	}
	r.atStart, r.inside = compile(`(`+source+`)`), compile(`(?s:.)(`+source+`)`)
	return r, t.classifies, err
}

// Err reports that a search took too many steps, or may have been interrupted. Its result, and all later ones, mean nothing.
func (r *Regex) Err() error {
	switch {
	case r == nil:
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case r.slow != nil && r.slow.err != nil:
		r.err = r.slow.err
	}
	return r.err
}

// Matches reports whether text holds a match.
func (r *Regex) Matches(text []byte) bool {
	if r.choose(text); r.slow != nil {
		return r.slow.find(text, 0, true) != nil
	} else if match, sure := r.atStart.try(text, true); sure {
		return match != nil
	} else if reader := r.interruptible(text); reader != nil {
		return r.atStart.MatchReader(reader)
	}
	return r.atStart.Match(text)
}

// Find returns the first match at or after a byte offset, or nil: the start and end of the
// whole and then of each group, or -1 for a group that took no part.
func (r *Regex) Find(text []byte, from int) []int {
	r.choose(text)
	return r.find(text, from)
}

func (r *Regex) find(text []byte, from int) []int {
	re := r.atStart
	if from > len(text) {
		return nil
	} else if r.slow != nil {
		return r.slow.find(text, from, false)
	} else if from > 0 {
		_, size := utf8.DecodeLastRune(text[:from])
		re, from = r.inside, from-size
	}
	match := r.search(re, text, from)
	if match != nil && r.exact != nil {
		if divided := r.search(r.exact, text[:match[1]], match[0]); divided != nil {
			return divided
		}
	}
	return match
}

// Next returns the match that follows the one last found, or nil.
func (r *Regex) Next(text []byte, match []int) []int {
	from := match[1]
	if match[0] == from {
		_, size := utf8.DecodeRune(text[from:])
		from += max(size, 1)
	}
	return r.find(text, from)
}

func (r *Regex) search(re *matcher, text []byte, from int) (match []int) {
	if found, sure := re.try(text[from:], false); sure {
		match = slices.Clone(found)
	} else if reader := r.interruptible(text[from:]); reader != nil {
		match = re.FindReaderSubmatchIndex(reader)
	} else {
		match = re.FindSubmatchIndex(text[from:])
	}
	if match == nil || r.ctx.Err() != nil {
		return nil
	}
	for i, offset := range match {
		if offset >= 0 {
			match[i] += from
		}
	}
	return match[2:]
}
