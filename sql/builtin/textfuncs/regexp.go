package textfuncs

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/regex"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Before this version of PostgreSQL, \W and \D did not match a newline under (?n), and [[:word:]] and [\D] were errors.
const sameRegexesSince = 14

func init() {
	text, int4 := types.Text, types.Int4
	for _, t := range (builtin.Types{text, types.Bpchar, types.Name}) {
		for _, v := range [...][3]string{{"", "~", ""}, {"ic", "~*", "i"}} {
			builtin.Register(
				regexFunction(t.Name+v[0]+"regexeq", types.Bool, regexTest(v[2], true), t, text).WithOp(v[1]),
				regexFunction(t.Name+v[0]+"regexne", types.Bool, regexTest(v[2], false), t, text).WithOp("!"+v[1]),
			)
		}
	}
	builtin.RegisterOptional(regexFunction("regexp_like", types.Bool, regexTest("", true), text, text, text).AvailableSince(15), 2)
	builtin.RegisterOptional(regexFunction("regexp_count", int4, withRegex((*regexCache).count), text, text, int4, text).AvailableSince(15), 2)
	builtin.RegisterOptional(regexFunction("regexp_instr", int4, withRegex((*regexCache).instr), text, text, int4, int4, int4, text, int4).AvailableSince(15), 2)
	builtin.RegisterOptional(regexFunction("regexp_substr", text, withRegex((*regexCache).substr), text, text, int4, int4, text, int4).AvailableSince(15), 2)
	builtin.RegisterOptional(regexFunction("regexp_replace", text, withRegex((*regexCache).replace), text, text, text, int4, int4, text).AvailableSince(15), 3)
	builtin.RegisterOptional(builtin.Scalar("similar_to_escape", text, builtin.TextInto(similarToRegex), text, text).WithCost(100), 1)
	split := &builtin.Table{New: func(site *builtin.Site) builtin.RowSource { return &regexSplit{regexCache: regexCache{site: site}} }}
	builtin.RegisterOptional(builtin.Function{Name: "regexp_split_to_table", Args: builtin.Types{text, text, text}, Result: text, Table: split, MatchesText: true}.WithCtypes(), 2)
	builtin.Register(
		regexFunction("regexp_replace", text, withRegex((*regexCache).replace), text, text, text, text),
		regexFunction("substring", text, withRegex((*regexCache).substring), text, text),
		regexFunction("substring", text, withRegex((*regexCache).substring), text, text, text),
	)
}

func regexFunction(name string, result types.Type, impl builtin.Impl, args ...types.Type) builtin.Function {
	return builtin.Scalar(name, result, impl, args...).RunsOnShards().AvailableSince(sameRegexesSince).WithCtypes().MatchingText().WithCost(100)
}

// regexCache holds the pattern that a site used last, and some before it, as for a list of patterns or a join to a table of them.
type regexCache struct {
	*regex.Regex
	pattern, letters string
	global           bool
	earlier          map[[2]string]*regex.Regex
	buffer           []byte
	site             *builtin.Site
}

var keptPatterns = threshold.Of(32, 2)

func withRegex(f func(*regexCache, *builtin.Site, []vector.Value) (vector.Value, error)) builtin.Impl {
	return builtin.PerRowWith(func() builtin.RowFunc {
		cache := &regexCache{}
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			cache.site = site
			v, err := f(cache, site, args)
			return v, cmp.Or(err, cache.Err())
		}
	})
}

// compile refuses the option g in the name of function, unless that is empty.
func (c *regexCache) compile(function, pattern, letters string) error {
	if c.Regex != nil && pattern == c.pattern && letters == c.letters {
		c.Heed(c.site.Session.Context())
		return nil
	}
	flags, err := regex.ParseFlags(letters)
	if err != nil {
		return err
	}
	if flags.Global && function != "" {
		return pgerr.New(pgerr.InvalidParameterValue, `%s() does not support the "global" option`, function)
	}
	flags.Unicode = c.site.Ctype != locale.ASCII
	re := c.earlier[[2]string{pattern, letters}]
	if re == nil {
		if re, err = regex.Compile(pattern, flags); err != nil {
			return err
		}
		if c.earlier == nil || len(c.earlier) == keptPatterns {
			c.earlier = map[[2]string]*regex.Regex{}
		}
		c.earlier[[2]string{strings.Clone(pattern), strings.Clone(letters)}] = re
	}
	re.Heed(c.site.Session.Context())
	c.Regex, c.pattern, c.letters, c.global = re, strings.Clone(pattern), strings.Clone(letters), flags.Global
	return nil
}

func regexTest(letters string, want bool) builtin.Impl {
	return withRegex(func(c *regexCache, _ *builtin.Site, args []vector.Value) (vector.Value, error) {
		err := c.compile("regexp_like", args[1].Text(), builtin.TextOr(args, 2, letters))
		return vector.BoolValue(err == nil && c.Matches(args[0].Bytes) == want), err
	})
}

// regexParameter is an optional integer argument. Its least value is also its default.
type regexParameter struct {
	name  string
	at    int
	least int64
}

// search checks a call's parameters, the first of which is the start, and returns the first match.
func (c *regexCache) search(function string, args []vector.Value, letters string, parameters ...regexParameter) ([]int, error) {
	for _, p := range parameters {
		if n := builtin.WordOr(args, p.at, p.least); n < p.least || p.name == "endoption" && n > 1 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, p.name, n)
		}
	}
	skip := builtin.WordOr(args, parameters[0].at, 1) - 1
	head, _ := inCharacters.split(args[0].Bytes, skip)
	if err := c.compile(function, args[1].Text(), letters); err != nil || inCharacters.count(head) < skip {
		return nil, err
	}
	return c.Find(args[0].Bytes, len(head)), nil
}

// nth takes match as the first, and returns a group of the nth, or nil.
func (c *regexCache) nth(text []byte, match []int, n, group int64) []int {
	for ; match != nil && n > 1; n-- {
		match = c.Next(text, match)
	}
	if group == 1 && len(match) == 2 {
		return match
	}
	if int(2*group) >= len(match) || match[2*group] < 0 {
		return nil
	}
	return match[2*group:]
}

func textSpan(text []byte, span []int) vector.Value {
	if span == nil {
		return vector.Null
	}
	return vector.BytesValue(text[span[0]:span[1]])
}

func (c *regexCache) count(_ *builtin.Site, args []vector.Value) (n vector.Value, _ error) {
	match, err := c.search("regexp_count", args, builtin.TextOr(args, 3, ""), regexParameter{"start", 2, 1})
	for ; match != nil && err == nil; match = c.Next(args[0].Bytes, match) {
		n.Word++
	}
	return n, err
}

func (c *regexCache) instr(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	match, err := c.search("regexp_instr", args, builtin.TextOr(args, 5, ""),
		[]regexParameter{{"start", 2, 1}, {"n", 3, 1}, {"endoption", 4, 0}, {"subexpr", 6, 0}}...)
	if err == nil {
		if span := c.nth(args[0].Bytes, match, builtin.WordOr(args, 3, 1), builtin.WordOr(args, 6, 0)); span != nil {
			return vector.IntValue(inCharacters.count(args[0].Bytes[:span[builtin.WordOr(args, 4, 0)]]) + 1), nil
		}
	}
	return vector.IntValue(0), err
}

func (c *regexCache) substr(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	match, err := c.search("regexp_substr", args, builtin.TextOr(args, 4, ""), []regexParameter{{"start", 2, 1}, {"n", 3, 1}, {"subexpr", 5, 0}}...)
	if err != nil {
		return vector.Null, err
	}
	return textSpan(args[0].Bytes, c.nth(args[0].Bytes, match, builtin.WordOr(args, 3, 1), builtin.WordOr(args, 5, 0))), nil
}

// substring takes a regular expression, or a SIMILAR TO pattern and its escape.
func (c *regexCache) substring(site *builtin.Site, args []vector.Value) (_ vector.Value, err error) {
	pattern := args[1]
	if len(args) == 3 {
		c.buffer, err = similarToRegex(c.buffer[:0], site, args[1:])
		pattern.Bytes = c.buffer
	}
	if err == nil {
		err = c.compile("", pattern.Text(), "")
	}
	if err != nil {
		return vector.Null, err
	}
	return textSpan(args[0].Bytes, c.nth(args[0].Bytes, c.Find(args[0].Bytes, 0), 1, 1)), nil
}

func (c *regexCache) replace(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	letters := builtin.TextOr(args, 5, "")
	if len(args) == 4 && site.Args[3].Is(types.Text) {
		letters, args = args[3].Text(), args[:3]
	}
	match, err := c.search("", args, letters, regexParameter{"start", 3, 1}, regexParameter{"n", 4, 0})
	text, dst, copied := args[0].Bytes, c.buffer[:0], 0
	references := strings.Count(args[2].Text(), `\`)
	only := builtin.WordOr(args, 4, vector.BoolWord(!c.global)) // 0 replaces all
	for n := int64(1); match != nil && err == nil; n, match = n+1, c.Next(text, match) {
		if only == 0 || n == only {
			most := match[0] - copied + len(args[2].Bytes) + references*(match[1]-match[0])
			if dst, err = site.Grow(dst, int64(min(most, vector.MaxBytes))); err != nil {
				return vector.Null, err
			}
			dst = appendReplacement(append(dst, text[copied:match[0]]...), args[2].Bytes, text, match)
			copied = match[1]
		}
		if n == only || len(dst) > vector.MaxBytes {
			break
		}
	}
	c.buffer = append(dst, text[copied:]...)
	return vector.BytesValue(c.buffer), err
}

func appendReplacement(dst, template, text []byte, match []int) []byte {
	for i := 0; i < len(template) && len(dst) <= vector.MaxBytes; i++ {
		if template[i] != '\\' || i+1 == len(template) {
			dst = append(dst, template[i])
			continue
		}
		switch group := strings.IndexByte("&123456789", template[i+1]); {
		case group < 0:
			dst, i = append(dst, '\\'), i+builtin.OneIf(template[i+1] == '\\')
		case 2*group < len(match) && match[2*group] >= 0:
			dst = append(dst, text[match[2*group]:match[2*group+1]]...)
			i = i + 1
		default:
			i++
		}
	}
	return dst
}

// regexSplit ignores an empty match at either end of the text or right after another match.
type regexSplit struct {
	regexCache
	text  []byte
	match []int
	start int // of the next field, or -1 after the last
}

func (s *regexSplit) Start(args []vector.Value) error {
	err := s.compile("regexp_split_to_table", args[1].Text(), builtin.TextOr(args, 2, ""))
	if err == nil {
		s.text, s.match, s.start = args[0].Bytes, s.Find(args[0].Bytes, 0), 0
	}
	return err
}

func (s *regexSplit) Next(out []*vector.Vector, limit int) (n int, _ error) {
	for ; n < limit && s.start >= 0; n++ {
		for s.match != nil && (s.match[0] == len(s.text) || s.match[1] <= s.start) {
			s.match = s.Regex.Next(s.text, s.match)
		}
		end, next := len(s.text), -1
		if s.match != nil {
			end, next = s.match[0], s.match[1]
		}
		out[0].Append(vector.BytesValue(s.text[s.start:end]))
		s.start = next
	}
	return n, s.Err()
}

// similarToRegex rewrites a SIMILAR TO pattern. Escaped double quotes mark the part to capture.
func similarToRegex(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	escape := builtin.TextOr(args, 1, `\`)
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errEscapeString
	}
	dst = append(dst, "^(?:"...)
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	escaped, depth, opened := false, 0, 0 // opened is where the outermost bracket's members start
	for _, r := range args[0].Text() {
		switch {
		case escaped && r == '"' && depth == 0:
			if len(separators) == 0 {
				return nil, pgerr.New(pgerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst = append(dst, separators[0]...)
			separators = separators[1:]
			escaped = false
			continue
		case escaped:
			dst, escaped = append(dst, '\\'), false
		case string(r) == escape:
			escaped = true
			continue
		case r == '[':
			if depth++; depth == 1 {
				opened = len(dst) + 1
			}
		case depth > 0 && r != '\\':
			members := string(dst[opened:min(opened+2, len(dst))])
			depth -= builtin.OneIf(r == ']' && members != "" && members != "^")
		case r == '%':
			dst, r = append(dst, '.'), '*'
		case r == '_':
			r = '.'
		case r == '(':
			dst, r = append(dst, "(?"...), ':'
		case strings.ContainsRune(`\.^$`, r):
			dst = append(dst, '\\')
		}
		dst = utf8.AppendRune(dst, r)
	}
	return append(dst, ")$"...), nil
}
