package ltree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// word matches one label. Its modifiers are % to match the parts between underscores, @ to ignore case, and * to match a prefix.
type word struct {
	text                   string
	byParts, folds, prefix bool
}

func (s *scanner) word() word {
	text := s.label()
	modifiers := s.span(func(r rune) bool { return strings.ContainsRune("%@*", r) })
	return word{text, strings.Contains(modifiers, "%"), strings.Contains(modifiers, "@"), strings.Contains(modifiers, "*")}
}

func (w word) append(dst []byte) []byte {
	dst = append(dst, w.text...)
	for i, set := range []bool{w.byParts, w.folds, w.prefix} {
		if set {
			dst = append(dst, "%@*"[i])
		}
	}
	return dst
}

func (w word) matches(label string) bool {
	text := w.text
	if w.folds {
		text, label = string(locale.Unicode.AppendLower(nil, []byte(text))), string(locale.Unicode.AppendLower(nil, []byte(label)))
	}
	fits := func(wanted, found string) bool {
		return found == wanted || w.prefix && strings.HasPrefix(found, wanted)
	}
	if !w.byParts {
		return fits(text, label)
	}
	isUnderscore := func(r rune) bool { return r == '_' }
	parts := strings.FieldsFunc(label, isUnderscore)
	for wanted := range strings.FieldsFuncSeq(text, isUnderscore) {
		if !slices.ContainsFunc(parts, func(part string) bool { return fits(wanted, part) }) {
			return false
		}
	}
	return true
}

// item matches a run of labels, each by any of its words or, if negated, by none. Without words it is a star, and matches all.
type item struct {
	words            []word
	negated, counted bool
	least, most      int
}

type pattern []item

func parsePattern(text string) (p pattern, _ error) {
	if err := checkDepth("lquery items", strings.Count(text, ".")+1); err != nil {
		return nil, err
	}
	s := newScanner("lquery", text)
	for more := true; more; more = s.accept(".") {
		it := item{most: maxLevels}
		if !s.accept("*") {
			it.negated, it.least, it.most = s.accept("!"), 1, 1
			for more := true; more; more = s.accept("|") {
				if it.words = append(it.words, s.word()); len(it.words) > maxLevels {
					s.stop(pgerr.New(pgerr.ProgramLimitExceeded, "lquery level has too many variants"))
				}
			}
		}
		if it.counted = s.accept("{"); it.counted {
			it.least, it.most = s.bounds()
		}
		p = append(p, it)
	}
	return p, s.finish()
}

// bounds reads what follows the brace in {n}, {n,}, {,m} or {n,m}.
func (s *scanner) bounds() (least, most int) {
	number := func(missing int) int {
		digits := s.span(func(r rune) bool { return r >= '0' && r <= '9' })
		n, _ := strconv.Atoi(digits) // too many digits give the greatest int
		if digits == "" {
			return missing
		} else if n > maxLevels {
			s.stop(pgerr.New(pgerr.ProgramLimitExceeded, "lquery syntax error").WithDetail("A count exceeds the maximum allowed (%d).", maxLevels))
		}
		return n
	}
	least = number(-1)
	if most = least; s.accept(",") {
		least, most = max(least, 0), number(maxLevels)
	}
	if least > most {
		s.stop(pgerr.Syntax("lquery syntax error").WithDetail("Low limit (%d) is greater than high limit (%d).", least, most))
	} else if least < 0 || !s.accept("}") {
		s.fail()
	}
	return least, most
}

func (p pattern) append(dst []byte) []byte {
	for _, it := range p {
		star := it.words == nil
		if star {
			dst = append(dst, '*')
		} else if it.negated {
			dst = append(dst, '!')
		}
		for i, w := range it.words {
			dst = w.append(append(dst, "|"[:min(i, 1)]...))
		}
		switch {
		case !it.counted || star && it.least == 0 && it.most == maxLevels:
		case it.least == it.most:
			dst = fmt.Appendf(dst, "{%d}", it.least)
		default:
			dst = fmt.Appendf(dst, "{%s,%s}", unless(it.least, 0), unless(it.most, maxLevels))
		}
		dst = append(dst, '.')
	}
	return dst[:len(dst)-1]
}

func unless(n, implied int) string {
	if n == implied {
		return ""
	}
	return strconv.Itoa(n)
}

// matches follows, item by item, every number of labels that the items so far can cover. So it never backtracks.
func (p pattern) matches(site *builtin.Site, path []string) (bool, error) {
	// reached[i] counts the numbers below i that can be covered.
	reached, next := slices.Repeat([]int{1}, len(path)+2), make([]int, len(path)+2)
	reached[0] = 0
	for _, it := range p {
		run := 0 // of the labels before end, how many in a row the item matches
		for end := range len(path) + 1 {
			if end > 0 {
				if err := site.Interrupted(); err != nil {
					return false, err
				}
				hit := it.words == nil || slices.ContainsFunc(it.words, func(w word) bool { return w.matches(path[end-1]) }) != it.negated
				run = (run + 1) * builtin.OneIf(hit)
			}
			next[end+1] = next[end] + builtin.OneIf(run >= it.least && reached[end-it.least+1] > reached[end-min(run, it.most)])
		}
		reached, next = next, reached
	}
	return reached[len(path)+1] > reached[len(path)], nil
}
