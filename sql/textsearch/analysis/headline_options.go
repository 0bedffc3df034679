package analysis

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// HeadlineOptions are those of ts_headline.
type HeadlineOptions struct {
	minWords, maxWords, shortWord, maxFragments int
	startSel, stopSel, delimiter                string
	highlightAll                                bool
}

// option is name = value, where either may be in quotes, and the commas or spaces after it.
var option = regexp.MustCompile(`^("(?:[^"]|"")*"|[^\s=",][^\s=]*)\s*=\s*(E?'(?:[^']|'')*'|"(?:[^"]|"")*"|[^\s'"][^\s,]*)[\s,]*`)

func unquote(text string) string {
	if strings.HasPrefix(text, "E'") && len(text) > 2 && strings.HasSuffix(text, "'") {
		text = text[1:]
	}
	switch text[0] {
	case '"':
		return strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	case '\'':
		return strings.NewReplacer(`''`, `'`, `\\`, `\`).Replace(text[1 : len(text)-1])
	}
	return text
}

// ParseHeadlineOptions reads a list such as "MaxWords=10, StartSel=<em>".
func ParseHeadlineOptions(list string) (*HeadlineOptions, error) {
	o := &HeadlineOptions{minWords: 15, maxWords: 35, shortWord: 3, startSel: "<b>", stopSel: "</b>", delimiter: " ... "}
	for rest := strings.TrimLeft(list, " \t\r\n,"); rest != ""; {
		parts := option.FindStringSubmatch(rest)
		if parts == nil {
			return nil, pgerr.New(pgerr.SyntaxError, `invalid parameter list format: "%s"`, list)
		} else if err := o.set(unquote(parts[1]), unquote(parts[2])); err != nil {
			return nil, err
		}
		rest = rest[len(parts[0]):]
	}
	var fault string
	switch {
	case max(len(o.startSel), len(o.stopSel), len(o.delimiter)) > 1<<15-1:
		fault = "StartSel, StopSel or FragmentDelimiter is too long"
	case o.highlightAll:
	case o.minWords >= o.maxWords:
		fault = "MinWords should be less than MaxWords"
	case o.minWords <= 0:
		fault = "MinWords should be positive"
	case o.shortWord < 0:
		fault = "ShortWord should be >= 0"
	case o.maxFragments < 0:
		fault = "MaxFragments should be >= 0"
	}
	if fault != "" {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "%s", fault)
	}
	return o, nil
}

func (o *HeadlineOptions) set(name, value string) error {
	numbers := map[string]*int{"minwords": &o.minWords, "maxwords": &o.maxWords, "shortword": &o.shortWord, "maxfragments": &o.maxFragments}
	texts := map[string]*string{"startsel": &o.startSel, "stopsel": &o.stopSel, "fragmentdelimiter": &o.delimiter}
	switch folded := strings.ToLower(name); {
	case numbers[folded] != nil:
		n, err := types.Int4.ParseText([]byte(value), nil)
		*numbers[folded] = int(n.Word)
		return err
	case texts[folded] != nil:
		*texts[folded] = strings.Clone(value)
	case folded == "highlightall":
		o.highlightAll = slices.Contains([]string{"1", "on", "true", "t", "y", "yes"}, strings.ToLower(value))
	default:
		return pgerr.New(pgerr.InvalidParameterValue, `unrecognized headline parameter: "%s"`, name)
	}
	return nil
}
