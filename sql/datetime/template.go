package datetime

import (
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// slot is the quantity that a template pattern stands for.
type slot uint8

const (
	literalSlot slot = iota
	fixedSlot        // FX
	eraSlot
	meridiemSlot
	centurySlot
	yearSlot
	quarterSlot
	monthSlot
	weekSlot
	weekOfMonthSlot
	dayOfYearSlot
	daySlot
	weekdaySlot
	julianSlot
	hourSlot
	minuteSlot
	secondSlot
	secondOfDaySlot
	milliSlot
	microSlot
	zoneNameSlot
	offsetSlot
	offsetHourSlot
	offsetMinuteSlot
	slotCount
)

// convention is the calendar that a pattern belongs to, if only to one.
type convention uint8

const (
	gregorian convention = iota + 1
	isoWeeks
)

// pattern is a keyword of templates. It is a number of some digits, or one of some words.
type pattern struct {
	name       string
	slot       slot
	convention convention
	digits     int // for words, the width that they are padded to
	words      []string
}

func abbreviate(names []string) []string {
	return mapWords(names, func(s string) string { return s[:3] })
}

func mapWords(words []string, f func(string) string) (mapped []string) {
	for _, word := range words {
		mapped = append(mapped, f(word))
	}
	return mapped
}

// patterns holds each spelling. The case of a word's pattern is the case of the word.
var patterns = func() map[string]*pattern {
	meridiems, dottedMeridiems := []string{"AM", "PM"}, []string{"A.M.", "P.M."}
	eras, dottedEras := []string{"AD", "BC"}, []string{"A.D.", "B.C."}
	all := map[string]*pattern{}
	for _, p := range []pattern{
		{"FX", fixedSlot, 0, 0, nil},
		{"AD", eraSlot, 0, 0, eras}, {"A.D.", eraSlot, 0, 0, dottedEras},
		{"BC", eraSlot, 0, 0, eras}, {"B.C.", eraSlot, 0, 0, dottedEras},
		{"AM", meridiemSlot, 0, 0, meridiems}, {"A.M.", meridiemSlot, 0, 0, dottedMeridiems},
		{"PM", meridiemSlot, 0, 0, meridiems}, {"P.M.", meridiemSlot, 0, 0, dottedMeridiems},
		{"CC", centurySlot, 0, 2, nil}, {"Q", quarterSlot, 0, 1, nil}, {"J", julianSlot, 0, 1, nil},
		{"Y,YYY", yearSlot, gregorian, 5, nil}, {"YYYY", yearSlot, gregorian, 4, nil},
		{"YYY", yearSlot, gregorian, 3, nil}, {"YY", yearSlot, gregorian, 2, nil}, {"Y", yearSlot, gregorian, 1, nil},
		{"IYYY", yearSlot, isoWeeks, 4, nil}, {"IYY", yearSlot, isoWeeks, 3, nil},
		{"IY", yearSlot, isoWeeks, 2, nil}, {"I", yearSlot, isoWeeks, 1, nil},
		{"MM", monthSlot, gregorian, 2, nil}, {"Month", monthSlot, gregorian, 9, monthNames},
		{"Mon", monthSlot, gregorian, 0, abbreviate(monthNames)},
		{"RM", monthSlot, gregorian, 4, strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
		{"WW", weekSlot, gregorian, 2, nil}, {"IW", weekSlot, isoWeeks, 2, nil}, {"W", weekOfMonthSlot, gregorian, 1, nil},
		{"DDD", dayOfYearSlot, gregorian, 3, nil}, {"IDDD", dayOfYearSlot, isoWeeks, 3, nil}, {"DD", daySlot, gregorian, 2, nil},
		{"D", weekdaySlot, gregorian, 1, nil}, {"ID", weekdaySlot, isoWeeks, 1, nil},
		{"Day", weekdaySlot, 0, 9, dayNames}, {"Dy", weekdaySlot, 0, 0, abbreviate(dayNames)},
		{"HH", hourSlot, 0, 2, nil}, {"HH12", hourSlot, 0, 2, nil}, {"HH24", hourSlot, 0, 2, nil},
		{"MI", minuteSlot, 0, 2, nil}, {"SS", secondSlot, 0, 2, nil},
		{"SSSS", secondOfDaySlot, 0, 4, nil}, {"SSSSS", secondOfDaySlot, 0, 5, nil},
		{"MS", milliSlot, 0, 3, nil}, {"US", microSlot, 0, 6, nil},
		{"FF1", microSlot, 0, 1, nil}, {"FF2", microSlot, 0, 2, nil}, {"FF3", microSlot, 0, 3, nil},
		{"FF4", microSlot, 0, 4, nil}, {"FF5", microSlot, 0, 5, nil}, {"FF6", microSlot, 0, 6, nil},
		{"TZ", zoneNameSlot, 0, 0, nil}, {"OF", offsetSlot, 0, 0, nil},
		{"TZH", offsetHourSlot, 0, 2, nil}, {"TZM", offsetMinuteSlot, 0, 2, nil},
	} {
		for _, spell := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
			spelled := p
			spelled.name, spelled.words = spell(p.name), mapWords(p.words, spell)
			all[spelled.name] = &spelled
		}
	}
	return all
}()

const longestPattern = 5

func (p *pattern) is(name string) bool { return strings.EqualFold(p.name, name) }

func (p *pattern) twelveHour() bool { return p.slot == hourSlot && !p.is("HH24") }

// element is a pattern with its modifiers, or one literal character, which is then its name.
type element struct {
	pattern
	quoted     bool
	unpadded   bool   // FM
	translated bool   // TM, which in the C locale only drops the padding of names
	ordinal    string // TH or th
}

// Template is the compiled format of to_char, to_date or to_timestamp.
type Template []element

// maxTemplateLength bounds the memory of a template, which takes an element for each literal character.
const maxTemplateLength = 1 << 20

// CompileTemplate reads a format, in which anything that is not a pattern is literal.
func CompileTemplate(format string) (Template, error) {
	if len(format) > maxTemplateLength {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "formatting template is longer than %d bytes", maxTemplateLength)
	}
	var t Template
	literal := func(quoted bool) {
		_, size := utf8.DecodeRuneInString(format)
		t = append(t, element{pattern: pattern{name: format[:size]}, quoted: quoted})
		format = format[size:]
	}
	modifier := func(name string) (spelled string) {
		if strings.HasPrefix(format, name) || strings.HasPrefix(format, strings.ToLower(name)) {
			spelled, format = format[:len(name)], format[len(name):]
		}
		return spelled
	}
	for format != "" {
		e := element{unpadded: modifier("FM") != ""}
		e.translated = !e.unpadded && modifier("TM") != ""
		switch p := patternAt(format); {
		case p != nil:
			e.pattern, format = *p, format[len(p.name):]
			if e.ordinal = modifier("TH"); e.ordinal == "" {
				modifier("SP")
			}
			t = append(t, e)
		case strings.HasPrefix(format, `"`):
			for format = format[1:]; format != "" && format[0] != '"'; literal(true) {
				if format[0] == '\\' && len(format) > 1 {
					format = format[1:]
				}
			}
			format = strings.TrimPrefix(format, `"`)
		case strings.HasPrefix(format, `\"`):
			format = format[1:]
			literal(false)
		case format != "":
			literal(false)
		}
	}
	return t, nil
}

func patternAt(format string) *pattern {
	for n := min(len(format), longestPattern); n > 0; n-- {
		if p, ok := patterns[format[:n]]; ok {
			return p
		}
	}
	return nil
}
