package textfuncs

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text := types.Text
	add := func(prefix, op string, fold bool, subject, pattern types.Type) {
		like := builtin.Scalar(prefix+"like", types.Bool, likeImpl(fold, true), subject, pattern).WithOp(op).RunsOnShards().MatchingText().WithCost(20)
		if fold {
			like = like.WithCtypes()
		}
		unlike := like.Alias(prefix + "nlike").WithOp("!" + op)
		unlike.Impl = likeImpl(fold, false)
		builtin.Register(like, unlike)
	}
	for _, t := range (builtin.Types{text, types.Bpchar, types.Name}) {
		add(t.Name, "~~", false, t, text)
		add(t.Name+"ic", "~~*", true, t, text)
	}
	add("bytea", "~~", false, types.Bytea, types.Bytea)
	for _, t := range (builtin.Types{text, types.Bytea}) {
		builtin.Register(builtin.Scalar("like_escape", t, builtin.TextInto(likeEscape), t, t).RunsOnShards().WithCost(20))
	}
}

// likeStep skips some characters, then matches a literal.
type likeStep struct {
	skip    int
	literal []byte
}

// likeSegment is what stands between two percent signs. It matches a fixed number of characters.
type likeSegment []likeStep

// likePattern needs no backtracking: each inner segment is best matched as early as it can be.
type likePattern struct {
	segments []likeSegment
	unit     unit
	// dangling is set if the pattern ends in an escape, which is an error only if matching gets that far.
	dangling bool
	filter   likeFilter
}

func compileLike(pattern []byte, u unit) *likePattern {
	p := &likePattern{unit: u}
	segment := likeSegment{{}}
	for i := 0; i < len(pattern); i++ {
		switch last, c := &segment[len(segment)-1], pattern[i]; {
		case c == '%':
			p.segments = append(p.segments, segment)
			segment = likeSegment{{}}
		case c == '_' && len(last.literal) == 0:
			last.skip++
		case c == '_':
			segment = append(segment, likeStep{skip: 1})
		case c == '\\' && i+1 == len(pattern):
			p.segments = append(p.segments, append(segment, likeStep{skip: 1}))
			segment = likeSegment{{}}
			p.dangling = true
		default:
			i += builtin.OneIf(c == '\\')
			last.literal = append(last.literal, pattern[i])
		}
	}
	p.segments = append(p.segments, segment)
	return p
}

// cutPrefix matches a segment at the start of text.
func (p *likePattern) cutPrefix(text []byte, segment likeSegment) (rest []byte, ok bool) {
	for _, s := range segment {
		for range s.skip {
			if len(text) == 0 {
				return nil, false
			}
			_, text = p.unit.split(text, 1)
		}
		if text, ok = bytes.CutPrefix(text, s.literal); !ok {
			return nil, false
		}
	}
	return text, true
}

// cutSuffix matches a segment at the end of text.
func (p *likePattern) cutSuffix(text []byte, segment likeSegment) (rest []byte, ok bool) {
	for i := len(segment) - 1; i >= 0; i-- {
		if text, ok = bytes.CutSuffix(text, segment[i].literal); !ok {
			return nil, false
		}
		for range segment[i].skip {
			if len(text) == 0 {
				return nil, false
			}
			size := 1
			if p.unit == inCharacters {
				_, size = utf8.DecodeLastRune(text)
			}
			text = text[:len(text)-size]
		}
	}
	return text, true
}

// cutThrough finds the first match of a segment in text. It gives up if the statement is cancelled.
func (p *likePattern) cutThrough(site *builtin.Site, text []byte, segment likeSegment) (rest []byte, ok bool) {
	first := segment[0]
	if first.skip == 0 && len(segment) == 1 {
		_, rest, ok = bytes.Cut(text, first.literal)
		return rest, ok
	}
	for heeds := len(text) >= longLike; len(text) > 0 && (!heeds || site.Session.Context().Err() == nil); {
		if rest, ok = p.cutPrefix(text, segment); ok {
			return rest, true
		}
		_, text = p.unit.split(text, 1)
	}
	return nil, false
}

// longLike is the length of text from which matching heeds cancellation.
var longLike = threshold.Of(4096, 16)

func (p *likePattern) matches(site *builtin.Site, text []byte) bool {
	text, ok := p.cutPrefix(text, p.segments[0])
	last := len(p.segments) - 1
	if !ok || last == 0 {
		return ok && len(text) == 0
	}
	text, ok = p.cutSuffix(text, p.segments[last])
	for i := 1; ok && i < last; i++ {
		text, ok = p.cutThrough(site, text, p.segments[i])
	}
	return ok
}

func likeImpl(fold, want bool) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		var source, lowered []byte
		u := unit(!site.Args[0].Is(types.Bytea))
		pattern := compileLike(nil, u)
		compile := func(written []byte) {
			if bytes.Equal(written, source) {
				return
			}
			source = append(source[:0], written...)
			if fold {
				written = site.Ctype.AppendLower(nil, written)
			}
			if pattern = compileLike(written, u); !fold || site.Ctype != locale.Turkic { // where the lower case of I is not ASCII
				pattern.filter = newLikeFilter(pattern, fold)
			}
		}
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			for k, i := range rows {
				if k == 0 || args[1].Words[i] != args[1].Words[rows[k-1]] {
					compile(args[1].Bytes(i))
				}
				text := args[0].Bytes(i)
				if len(text) < longLike && pattern.filter.rulesOut(args[0], i) {
					out.Words[i] = vector.BoolWord(!want)
					continue
				}
				if fold {
					lowered = site.Ctype.AppendLower(lowered[:0], text)
					text = lowered
				}
				matched := pattern.matches(site, text)
				switch {
				case len(text) >= longLike && site.Session.Context().Err() != nil:
					return context.Cause(site.Session.Context())
				case matched && pattern.dangling:
					return pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
				}
				out.Words[i] = vector.BoolWord(matched == want)
			}
			return nil
		}
	}
}

var errEscapeString = pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").
	WithHint("Escape string must be empty or one character.")

// likeEscape rewrites a pattern so that its escape character is the backslash.
func likeEscape(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	pattern, escape, u := args[0].Bytes, args[1].Bytes, unit(site.Result.Is(types.Text))
	if u.count(escape) > 1 {
		return nil, errEscapeString
	}
	for escaped := false; len(pattern) > 0; {
		var char []byte
		switch char, pattern = u.split(pattern, 1); {
		case escaped:
			dst, escaped = append(dst, char...), false
		case bytes.Equal(char, escape):
			dst, escaped = append(dst, '\\'), true
		case char[0] == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, char...)
		}
	}
	return dst, nil
}
