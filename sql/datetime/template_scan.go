package datetime

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// scanner reads text by a template into slots. As in PostgreSQL, a slot that holds 0 counts as not given.
type scanner struct {
	text, rest string
	slots      [slotCount]int64
	convention convention
	fixed      bool // FX: spaces and separators count
	surplus    int  // characters skipped since the last field, beyond those that the template has
	twelveHour bool
	yearDigits int
	precision  int // of FFn, or 0
	offsetSign int // 0 if no offset was given
}

func errTemplate(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func isSeparator(c byte) bool {
	return isSpace(c) || c > ' ' && c <= '~' && !isDigit(c) && !isLetter(c)
}

func (s *scanner) scan(t Template) error {
	for i := 0; i < len(t) && s.rest != ""; i++ {
		e := &t[i]
		s.fixed = s.fixed || e.slot == fixedSlot
		if e.slot != literalSlot || i == 0 {
			s.skipSpaces()
		}
		if e.slot == literalSlot {
			s.literal(e)
			continue
		}
		if e.convention != 0 {
			if s.convention != 0 && s.convention != e.convention {
				return errTemplate("invalid combination of date conventions").
					WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
			}
			s.convention = e.convention
		}
		if err := s.field(e, e.unpadded || e.ordinal != "" || !t[i+1:].startsWithDigit()); err != nil {
			return err
		}
		s.surplus = 0
		s.skipSpaces()
	}
	return nil
}

func (t Template) startsWithDigit() bool {
	if len(t) == 0 {
		return false
	}
	e := &t[0]
	return isDigit(e.name[0]) || e.words == nil && e.digits > 0 && e.slot != offsetHourSlot
}

func (s *scanner) skipSpaces() {
	if !s.fixed {
		n := span(s.rest, isSpace)
		s.rest, s.surplus = s.rest[n:], s.surplus+n
	}
}

func (s *scanner) skipCharacter() {
	_, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
}

// literal skips a character without comparing it, unless spaces already stood in for it.
func (s *scanner) literal(e *element) {
	separator := !e.quoted && isSeparator(e.name[0])
	switch {
	case s.fixed, separator && s.rest != "" && isSeparator(s.rest[0]), !separator && s.surplus <= 0:
		s.skipCharacter()
	default:
		s.surplus--
	}
}

// field reads one pattern. A greedy number takes all the digits there are, not just its own count.
func (s *scanner) field(e *element, greedy bool) error {
	var n int64
	var err error
	switch {
	case e.slot == fixedSlot:
		return nil
	case e.slot == zoneNameSlot || e.slot == offsetSlot:
		return pgerr.New(pgerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, e.name)
	case e.words != nil:
		n, err = s.word(e)
	case e.slot == yearSlot && e.digits == 5:
		n, err = s.yearWithComma()
	default:
		n, err = s.quantity(e, greedy)
	}
	if err != nil {
		return err
	}
	if e.ordinal != "" && e.words == nil {
		s.skipCharacter()
		s.skipCharacter()
	}
	if old := s.slots[e.slot]; old != 0 && old != n && e.slot != quarterSlot {
		return errTemplate(`conflicting values for "%s" field in formatting string`, e.name).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	s.slots[e.slot] = n
	s.twelveHour = s.twelveHour || e.slot == meridiemSlot || e.twelveHour()
	if e.slot == yearSlot {
		s.yearDigits = e.digits
	}
	return nil
}

// word takes the longest match. Months and days count from 1.
func (s *scanner) word(e *element) (int64, error) {
	best, length := 0, 0
	for i, word := range e.words {
		if len(word) > length && len(word) <= len(s.rest) && strings.EqualFold(word, s.rest[:len(word)]) {
			best, length = i, len(word)
		}
	}
	if length == 0 {
		return 0, errTemplate(`invalid value "%s" for "%s"`, s.rest[:span(s.rest, func(c byte) bool { return !isSpace(c) })], e.name).
			WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.rest = s.rest[length:]
	if e.slot == monthSlot || e.slot == weekdaySlot {
		best++
	}
	return int64(best), nil
}

func (s *scanner) yearWithComma() (int64, error) {
	thousands, rest, err := cutInteger(s.rest, 32)
	digits, found := strings.CutPrefix(rest, ",")
	n := min(span(digits, isDigit), 3)
	if err != nil || rest == s.rest || !found || n == 0 {
		return 0, errTemplate(`invalid input string for "Y,YYY"`)
	}
	years, _, err := cutInteger(digits[:n], 32)
	s.rest = digits[n:]
	return thousands*1000 + years, err
}

// quantity reads a number and brings it to its slot's terms.
func (s *scanner) quantity(e *element, greedy bool) (int64, error) {
	if e.slot == offsetHourSlot || e.slot == offsetMinuteSlot && s.offsetSign == 0 {
		s.readOffsetSign(e)
	}
	before := len(s.rest)
	n, err := s.number(e, greedy)
	switch length := before - len(s.rest); {
	case e.slot == milliSlot:
		n *= powersOfTen[max(3-length, 0)]
	case e.slot == microSlot:
		n *= powersOfTen[max(MaxPrecision-length, 0)]
		if !e.is("US") {
			s.precision = e.digits
		}
	case e.slot == weekdaySlot && e.convention == isoWeeks:
		n = min(n, 7)%7 + 1
	case e.slot == yearSlot && e.digits < 4 && length < 4: // the year nearest 2020
		switch {
		case n < 70, 100 <= n && n < 520:
			n += 2000
		case n < 100:
			n += 1900
		default:
			n += 1000
		}
	}
	return n, err
}

func (s *scanner) readOffsetSign(e *element) {
	s.offsetSign = 1
	if e.slot != offsetHourSlot {
		return
	}
	sign := len(s.text) - len(s.rest)
	if s.rest != "" && strings.Contains("+- ", s.rest[:1]) {
		s.rest = s.rest[1:]
	} else if sign--; s.surplus <= 0 { // otherwise the sign may have been taken for a separator
		return
	}
	if sign >= 0 && s.text[sign] == '-' {
		s.offsetSign = -1
	}
}

func (s *scanner) number(e *element, greedy bool) (int64, error) {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	text := s.rest[span(s.rest, isSpace):]
	own := text[:min(len(text), e.digits)]
	source := own
	if greedy {
		source = text
	}
	n, rest, err := cutInteger(source, 32)
	used := len(source) - len(rest)
	own = strings.ToValidUTF8(own, "")
	switch {
	case !greedy && len(text) < e.digits:
		return 0, errTemplate(`source string too short for "%s" formatting field`, e.name).
			WithDetail("Field requires %d characters, but only %d remain.", e.digits, len(text)).WithHint(hint)
	case used == 0:
		return 0, errTemplate(`invalid value "%s" for "%s"`, own, e.name).WithDetail("Value must be an integer.")
	case !greedy && used < e.digits:
		return 0, errTemplate(`invalid value "%s" for "%s"`, own, e.name).
			WithDetail("Field requires %d characters, but only %d could be parsed.", e.digits, used).WithHint(hint)
	case err != nil:
		return 0, errRange(`value for "%s" in source string is out of range`, e.name).
			WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
	}
	s.rest = text[used:]
	return n, nil
}
