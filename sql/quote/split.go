package quote

import (
	"regexp"
	"strings"
)

var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^\s."][^\s.]*))\s*(\.|$)`)

// SplitName reads a dotted name whose parts may be quoted. Those that are not are folded to lower case.
func SplitName(text string) (parts []string, ok bool) {
	for {
		match := namePart.FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		folded := strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r - 'A' + 'a'
			}
			return r
		}, match[2])
		parts = append(parts, strings.ReplaceAll(match[1], `""`, `"`)+folded)
		if match[3] == "" {
			return parts, true
		}
		text = text[len(match[0]):]
	}
}
