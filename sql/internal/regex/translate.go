package regex

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

const (
	maxDepth   = 250
	maxRepeats = 255
	maxPattern = 1 << 18
)

func errInvalid(problem string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", problem)
}

var errTooComplex = errInvalid("regular expression is too complex")

type translator struct {
	Flags
	rest string
	err  error
	// closed says of each capturing group so far whether it has ended. looking counts the lookarounds around the place at hand.
	closed      []bool
	looking     int
	lookarounds []lookaround
	backtracks  bool
	// classifies is set if the pattern depends on which characters are letters. added counts the bytes of classes and cases.
	classifies bool
	added      int
}

var (
	embeddedOptions = regexp.MustCompile(`^\(\?([a-z]+)\)`)
	quantifier      = regexp.MustCompile(`^(?:[*+?]|\{(\d+)(,?)(\d*)(\}?))(\??)`)
	reference       = regexp.MustCompile(`^\\([1-9]\d*)`)
	ignorable       = regexp.MustCompile(`^(?:[\s\v]|#.*)*`)
	codeEscape      = regexp.MustCompile(`^(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]+|0[0-7]{0,2})`)
	// With no locale's rules, a collating element or an equivalence class of one character is just that.
	oneCharacter = regexp.MustCompile(`^\[(?s:\..\.|=.=)\]`)
	namedClass   = regexp.MustCompile(`^\[:(?:alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]`)
)

func (t *translator) translate() (whole *fragment) {
	if len(t.rest) > maxPattern {
		t.stop(errTooComplex)
	}
	if t.literal = t.literal || t.accept("***="); !t.literal {
		t.accept("***:")
		if m := embeddedOptions.FindStringSubmatch(t.rest); m != nil && t.accept(m[0]) {
			if err := t.set(m[1]); pgerr.Is(err, pgerr.FeatureNotSupported) {
				t.stop(err)
			} else if err != nil || strings.Contains(m[1], "g") {
				t.fail("invalid embedded option")
			}
		}
	}
	whole = t.alternatives(0)
	if t.rest != "" {
		t.fail("parentheses () not balanced")
	}
	return whole
}

// stop keeps the first error, and ends every loop by dropping the rest of the pattern.
func (t *translator) stop(err error) {
	t.rest = ""
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) fail(problem string) { t.stop(errInvalid(problem)) }

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

// more skips comments and what expanded syntax ignores, and reports whether anything is left.
func (t *translator) more() bool {
	for skips := !t.literal; skips; {
		if t.expanded {
			t.accept(ignorable.FindString(t.rest))
		}
		if skips = t.accept("(?#"); skips {
			_, t.rest, _ = strings.Cut(t.rest, ")")
		}
	}
	return t.rest != ""
}

func (t *translator) alternatives(depth int) *fragment {
	branches := []*fragment{t.branch(depth)}
	for t.accept("|") {
		branches = append(branches, t.branch(depth))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return combined(sources(branches, "|"), alternation, branches...).preferring(longest)
}

func (t *translator) branch(depth int) *fragment {
	var pieces []*fragment
	for t.more() && (t.literal || t.rest[0] != ')' && t.rest[0] != '|') {
		if t.literal {
			pieces = append(pieces, plain(t.character(t.next())))
		} else {
			pieces = append(pieces, t.piece(depth))
		}
	}
	return branch(pieces)
}

// piece reads a constraint, or an atom with its quantifier.
func (t *translator) piece(depth int) *fragment {
	for _, c := range [...][2]string{{"^", "^"}, {"$", "$"}, {`\A`, `\A`}, {`\Z`, `\z`}, {`\y`, `\b`}, {`\Y`, `\B`}} {
		if !t.accept(c[0]) {
			continue
		}
		if strings.EqualFold(c[0], `\y`) {
			return t.boundary(c[1])
		} else if t.lineAnchors {
			return plain("(?m:" + c[1] + ")")
		}
		return plain(c[1])
	}
	if constraint, found := t.lookaround(depth); found {
		return constraint
	}
	atom := t.atom(depth)
	t.more()
	m := quantifier.FindStringSubmatch(t.rest)
	if m == nil {
		return atom
	}
	t.accept(m[0])
	least, most, prefers := 0, unbounded, longest
	if m[5] != "" {
		prefers = shortest
	}
	switch m[0][0] {
	case '+':
		least = 1
	case '?':
		most = 1
	case '{':
		least, most = t.bound(m[1], m[2], m[3], m[4])
		if m[2] == "" { // an exact count leaves the atom's preference
			prefers = indifferent
		}
	}
	if t.err == nil && atom.outgrowsSyntax(least, most) {
		t.grow(max(least, most) * len(atom.source))
	}
	if t.err != nil {
		return atom
	}
	return atom.repeated(least, most, prefers)
}

func (t *translator) bound(from, comma, to, closing string) (least, most int) {
	least, _ = strconv.Atoi(from) // too many digits give the greatest int
	most, _ = strconv.Atoi(to)
	switch {
	case closing == "" && t.rest == "":
		t.fail("braces {} not balanced")
	case closing == "" || max(least, most) > maxRepeats || to != "" && most < least:
		t.fail("invalid repetition count(s)")
	case comma == "":
		most = least
	case to == "":
		most = unbounded
	}
	return least, most
}

func (t *translator) atom(depth int) *fragment {
	switch {
	case quantifier.MatchString(t.rest):
		t.fail("quantifier operand invalid")
	case depth > maxDepth:
		t.stop(errTooComplex)
	case reference.MatchString(t.rest):
		return t.backReference()
	case t.accept("(?:"), t.looking > 0 && t.accept("("):
		return t.group("(?:", depth)
	case t.accept("("):
		number := len(t.closed)
		t.closed = append(t.closed, false)
		inner := t.group("(?:", depth)
		t.closed[number] = true
		group := combined("("+inner.source[len("(?:"):], capture, inner)
		group.number = number + 1
		return group
	case t.accept("["):
		return plain(t.bracket())
	case t.dotStops && t.accept("."):
		return plain(".")
	case t.accept("."):
		return plain("(?s:.)")
	}
	r, class := t.element()
	if class != "" {
		return plain("[" + class + "]")
	}
	return plain(t.character(r))
}

func (t *translator) group(open string, depth int) *fragment {
	inner := t.alternatives(depth + 1)
	if !t.accept(")") {
		t.fail("parentheses () not balanced")
	}
	inner.source = open + inner.source + ")"
	return inner
}

// lookaround reads a constraint on the text before or after a place, if one comes next.
func (t *translator) lookaround(depth int) (_ *fragment, found bool) {
	for _, opening := range [...]string{"(?=", "(?!", "(?<=", "(?<!"} {
		if depth <= maxDepth && t.accept(opening) {
			t.looking++
			look := lookaround{sought: t.group("(?:", depth), behind: strings.Contains(opening, "<"), negated: strings.Contains(opening, "!")}
			if t.looking--; look.behind {
				look.sought = look.sought.afterAnyText()
			}
			return plain(t.standIn(look)), true
		}
	}
	starts := t.accept(`\m`) || t.accept("[[:<:]]")
	if !starts && !t.accept(`\M`) && !t.accept("[[:>:]]") {
		return nil, false
	}
	return t.boundary(`\b` + t.standIn(lookaround{sought: plain("[" + t.class("[:word:]") + "]"), negated: !starts})), true
}

// standIn returns the group that stands for a lookaround.
func (t *translator) standIn(look lookaround) string {
	t.lookarounds = append(t.lookarounds, look)
	return fmt.Sprintf("(?P<%s%d>)", lookaroundName, len(t.lookarounds)-1)
}

// backReference reads a backslash and digits. Several that name no group are the octal code of a character.
func (t *translator) backReference() *fragment {
	digits := reference.FindStringSubmatch(t.rest)[1]
	n, _ := strconv.Atoi(digits) // too many digits give the greatest int
	if code, err := strconv.ParseUint(digits[:min(3, len(digits))], 8, 8); len(digits) > 1 && n > len(t.closed) && err == nil {
		t.rest = t.rest[1+min(3, len(digits)):]
		return plain(t.character(rune(code)))
	}
	t.accept(`\` + digits)
	if n > len(t.closed) || !t.closed[n-1] || t.looking > 0 {
		t.fail("invalid backreference number")
	}
	name := backReference
	t.backtracks = true
	if t.fold {
		name = foldedReference
	}
	return plain("(?P<" + name + digits + ">)")
}

func (t *translator) character(r rune) string {
	if t.fold {
		if others := t.appendOtherCases(nil, r, r); others != nil {
			return fmt.Sprintf("[%c%s]", r, others)
		}
	}
	return regexp.QuoteMeta(string(r))
}

var classEscapes = map[rune]string{
	'd': "[:digit:]",
	'D': "[:^digit:]",
	's': "[:space:]",
	'S': "[:^space:]",
	'w': "[:word:]",
	'W': "[:^word:]",
}

// element reads a character, or an escape that stands for one or for a class.
func (t *translator) element() (r rune, class string) {
	if !t.accept(`\`) {
		return t.next(), ""
	}
	if code := codeEscape.FindString(t.rest); code != "" && t.accept(code) {
		base := 16
		if code[0] == '0' {
			base = 8
		}
		n, err := strconv.ParseInt("0"+code[1:], base, 32)
		if err != nil || !utf8.ValidRune(rune(n)) {
			t.fail(`invalid escape \ sequence`)
		}
		return rune(n), ""
	}
	ended := t.rest == ""
	r = t.next()
	switch control := strings.IndexRune("abBefnrtv", r); {
	case control >= 0:
		return rune("\a\b\\\x1b\f\n\r\t\v"[control]), ""
	case classEscapes[r] != "":
		return 0, t.class(classEscapes[r])
	case r == 'c' && t.rest != "":
		return t.next() & 0x1f, ""
	case ended || r >= '1' && r <= '9' || uint32(r|0x20-'a') < 26:
		t.fail(`invalid escape \ sequence`)
	}
	return r, ""
}

func (t *translator) bracket() string {
	set := []byte("[")
	if t.accept("^") {
		set = append(set, '^')
		if t.dotStops {
			set = append(set, `\x{a}`...)
		}
	}
	for first := true; first || !t.accept("]"); first = false {
		switch name := namedClass.FindString(t.rest); {
		case t.rest == "":
			t.fail("brackets [] not balanced")
			return ""
		case name != "" && t.accept(name):
			if t.fold && (name == "[:lower:]" || name == "[:upper:]") {
				name = "[:alpha:]"
			}
			set = append(set, t.class(name)...)
		case oneCharacter.MatchString(t.rest):
			set = t.appendRange(set)
		case t.accept("[."), t.accept("[="), t.accept("[:<"), t.accept("[:>"):
			t.stop(pgerr.Unsupported("a named collating element or word edge in a bracket expression"))
		case t.accept("[:"):
			t.fail("invalid character class")
		default:
			set = t.appendRange(set)
		}
	}
	return string(set) + "]"
}

func (t *translator) bracketElement() (r rune, class string) {
	if element := oneCharacter.FindString(t.rest); element != "" && t.accept(element) {
		r, _ = utf8.DecodeRuneInString(element[len("[."):])
		return r, ""
	}
	return t.element()
}

func (t *translator) appendRange(set []byte) []byte {
	low, class := t.bracketElement()
	high, endClass := low, ""
	if len(t.rest) > 1 && t.rest[1] != ']' && t.accept("-") {
		high, endClass = t.bracketElement()
		if chained := len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']'; chained || class != "" || endClass != "" || high < low {
			t.fail("invalid character range")
		}
	}
	if class != "" {
		return append(set, class...)
	}
	if t.fold {
		set = t.appendOtherCases(set, low, high)
	}
	return fmt.Appendf(set, span, low, high)
}
