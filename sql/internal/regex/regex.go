// Package regex runs PostgreSQL's regular expressions. It translates them for package regexp/syntax, but cannot match with
// package regexp, which has no shortest match and divides a match among groups as Perl does.
//   - An automaton finds where a match starts and ends. Those of the pattern's parts then divide it among the groups.
//   - It asks the automaton of a lookaround when it meets one. Back references, which no automaton can express, take a slower way.
package regex

import (
	"context"
	"sync"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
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
	// current is the one for the text at hand: narrow, or else wide if the pattern needs that for more than ASCII.
	current, narrow *program
	wide            func() (*program, error)

	ctx context.Context
	err error
}

// Compile translates a pattern.
func Compile(pattern string, flags Flags) (*Regex, error) {
	narrow, classifies, err := compile(pattern, flags)
	r := &Regex{current: narrow, narrow: narrow, ctx: context.Background()}
	if flags.wide = true; classifies && flags.Unicode {
		r.wide = sync.OnceValues(func() (*program, error) {
			wide, _, err := compile(pattern, flags)
			return wide, err
		})
	}
	return r, err
}

// Heed makes searches give up once ctx has ended, which Err then reports.
func (r *Regex) Heed(ctx context.Context) { r.ctx = ctx }

// Err reports that a search took too many steps, or may have been interrupted. Its result, and all later ones, mean nothing.
func (r *Regex) Err() error {
	switch {
	case r == nil:
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case r.current.err != nil:
		r.err = r.current.err
	}
	return r.err
}

// Matches reports whether text holds a match.
func (r *Regex) Matches(text []byte) bool {
	r.choose(text)
	r.current.forgetText()
	p := r.begin(text)
	defer p.letGo()
	if p.slow != nil {
		return p.slow.find(0, true) != nil
	}
	return p.firstEnd(0) >= 0
}

// Find returns the first match at or after a byte offset, or nil: the start and end of the
// whole and then of each group, or -1 for a group that took no part.
func (r *Regex) Find(text []byte, from int) []int {
	r.choose(text)
	r.current.forgetText()
	return r.find(text, from)
}

func (r *Regex) find(text []byte, from int) []int {
	p := r.begin(text)
	defer p.letGo()
	switch {
	case from > len(text):
		return nil
	case p.slow != nil:
		return p.slow.find(from, false)
	}
	return p.find(from)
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

func (r *Regex) begin(text []byte) *program {
	r.current.ctx, r.current.text = r.ctx, text
	return r.current
}
