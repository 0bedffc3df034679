package datetime

import "strings"

// fields is a set of the things that input can give, each of them once.
type fields uint16

const (
	hasYear fields = 1 << iota
	hasMonth
	hasDay
	hasDayOfYear
	hasTime
	hasZone
	hasDaylight
	hasMeridiem
	hasEra
	hasWeekday
	hasDate = hasYear | hasMonth | hasDay
)

// decoder gives meaning to the tokens of a date or a time, from left to right.
type decoder struct {
	format   *Format
	timeOnly bool
	seen     fields

	civil
	clock
	dayOfYear int
	zone      *Zone
	named     bool  // the zone was given by its full name
	meridiem  int64 // hours to add
	special   int64 // the timestamp that a word stood for, if not 0
	label     Unit  // what the next token must be

	shortYear, bc, julian, monthByName bool
}

// decode reads the tokens of text, and checks each field.
func (d *decoder) decode(text string) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(text, buffer[:0])
	if err != nil {
		return err
	}
	for i, t := range tokens {
		// A time may follow a date only where the date cannot be mistaken for one.
		dateAllowed := !d.timeOnly || i == 0 && len(tokens) > 1 &&
			(tokens[len(tokens)-1].kind == compoundToken || t.kind == compoundToken && tokens[1].kind == clockToken)
		given, err := d.token(t, dateAllowed)
		if err != nil {
			return err
		}
		if given&d.seen != 0 {
			return errSyntax
		}
		d.seen |= given
	}
	if d.label != noUnit || d.seen&hasDaylight != 0 && (d.seen&hasZone == 0 || d.named || !d.zone.fixed()) {
		return errSyntax
	}
	if d.special != 0 {
		return nil
	}
	if err := d.settleDate(); err != nil {
		return err
	}
	if d.seen&hasMeridiem != 0 {
		if d.hour > 12 {
			return errField
		}
		d.hour = d.hour%12 + d.meridiem
	}
	return nil
}

func (d *decoder) token(t token, dateAllowed bool) (fields, error) {
	switch {
	case t.kind == wordToken:
		return d.word(t.text)
	case t.kind == signedToken:
		return d.offset(t.text)
	case d.label != noUnit:
		return d.labelled(t)
	case t.kind == clockToken:
		return d.clockTime(t.text)
	case t.kind == numberToken:
		return d.number(t.text, dateAllowed)
	case dateAllowed && d.seen&(hasMonth|hasDay) != hasMonth|hasDay:
		return d.compoundDate(t.text)
	case isDigit(t.text[0]):
		return d.packedTimeWithOffset(t.text)
	}
	if d.zone, d.named = LoadZone(t.text); !d.named {
		return 0, errUnknownZone(t.text)
	}
	return hasZone, nil
}

func (d *decoder) offset(text string) (fields, error) {
	offset, err := parseOffset(text)
	d.zone = &Zone{offset: offset}
	return hasZone, err
}

func (d *decoder) clockTime(text string) (given fields, err error) {
	if d.clock, err = parseClock(text, false); err == nil && !d.clock.valid() {
		err = errField
	}
	return hasTime, err
}

// labelled reads what follows J or T.
func (d *decoder) labelled(t token) (fields, error) {
	label := d.label
	d.label = noUnit
	switch {
	case label == unitJulian && t.kind != clockToken:
		return d.julianDay(t)
	case label != unitClock:
		return 0, errSyntax
	case t.kind == clockToken:
		return d.clockTime(t.text)
	case t.kind == compoundToken:
		return d.packedTimeWithOffset(t.text)
	}
	return d.packed(t.text, d.seen|hasDate)
}

func (d *decoder) julianDay(t token) (fields, error) {
	day, rest, err := cutInteger(t.text, 32)
	if err != nil {
		return 0, err
	}
	d.civil, d.julian = civilOf(day-julianEpoch), true
	if t.kind == compoundToken {
		given, err := d.offset(rest)
		return given | hasDate | hasTime, err
	}
	if rest == "" {
		return hasDate, nil
	}
	fraction, err := parseFraction(rest)
	d.clock = clockOf(int64(fraction * float64(Day)))
	return hasDate | hasTime, err
}

// packedTimeWithOffset reads 040506-08, which looks like a date.
func (d *decoder) packedTimeWithOffset(text string) (fields, error) {
	dash := strings.IndexByte(text, '-')
	if dash < 0 || d.seen&hasTime != 0 {
		return 0, errSyntax
	}
	if _, err := d.offset(text[dash:]); err != nil {
		return 0, err
	}
	given, err := d.packed(text[:dash], d.context())
	return given | hasZone, err
}

// context is what a bare number can no longer be.
func (d *decoder) context() fields {
	if d.timeOnly {
		return d.seen | hasDate
	}
	return d.seen
}

func (d *decoder) number(text string, dateAllowed bool) (fields, error) {
	switch point := strings.IndexByte(text, '.'); {
	case point >= 0 && dateAllowed && d.seen&hasDate == 0:
		return d.compoundDate(text)
	case point > 2, len(text) >= 6 && (d.seen&hasDate == 0 || d.seen&hasTime == 0):
		return d.packed(text, d.context())
	}
	return d.dateField(text, d.context(), d.monthByName)
}

// packed reads fields that are run together: yyyymmdd, yymmdd, hhmmss.f or hhmm.
func (d *decoder) packed(text string, seen fields) (fields, error) {
	value := func(digits string) int64 {
		n, _, _ := cutInteger(digits, 32)
		return n
	}
	if point := strings.IndexByte(text, '.'); point >= 0 {
		var err error
		if d.micro, err = parseMicros(text[point:]); err != nil {
			return 0, err
		}
		text = text[:point]
	} else if n := len(text); seen&hasDate != hasDate && n >= 6 {
		d.civil = civil{int(value(text[:n-4])), int(value(text[n-4 : n-2])), int(value(text[n-2:]))}
		d.shortYear = n == 6
		return hasDate, nil
	}
	if seen&hasTime != 0 || len(text) != 4 && len(text) != 6 {
		return 0, errSyntax
	}
	d.hour, d.minute, d.second = value(text[:2]), value(text[2:4]), value(text[4:])
	return hasTime, nil
}

// dateField places one number, by what came before it and the session's field order.
func (d *decoder) dateField(text string, seen fields, monthByName bool) (fields, error) {
	n, rest, err := cutInteger(text, 32)
	if err != nil {
		return 0, err
	}
	if rest == text {
		return 0, errSyntax
	}
	if rest != "" {
		if d.micro, err = parseMicros(rest); err != nil {
			return 0, err
		}
	}
	value, long := int(n), len(text) > 2
	yearFirst := long || d.format.Order == YMD
	switch date := seen & hasDate; {
	case date == hasDate:
		return d.packed(text, seen)
	case date == hasYear && len(text) == 3 && 1 <= value && value <= 366:
		d.dayOfYear = value
		return hasDayOfYear | hasMonth | hasDay, nil
	case date == hasMonth|hasDay, yearFirst && (date == 0 || date == hasMonth && monthByName):
		d.year, d.shortYear = value, !long
		return hasYear, nil
	case date == hasYear, date == hasDay, date == 0 && d.format.Order == MDY:
		d.month = value
		return hasMonth, nil
	case date == hasYear|hasMonth && monthByName && long && d.shortYear: // what seemed a year was the day
		d.day, d.year, d.shortYear = d.year, value, false
		return hasDay, nil
	case date == hasYear|hasDay:
		return 0, errSyntax
	}
	d.day = value
	return hasDay, nil
}

// compoundDate reads a whole date with separators. A month's name is placed before any number.
func (d *decoder) compoundDate(text string) (fields, error) {
	seen, monthByName := d.seen, false
	numbers := make([]string, 0, 3)
	for text != "" {
		text = text[span(text, func(c byte) bool { return !isDigit(c) && !isLetter(c) }):]
		n := span(text, isDigit)
		if n > 0 {
			numbers = append(numbers, text[:n])
		} else {
			n = span(text, isLetter)
			word, ok := keywords[text[:n]]
			if !ok || word.kind != monthWord || seen&hasMonth != 0 {
				return 0, errSyntax
			}
			d.month, monthByName, seen = int(word.value), true, seen|hasMonth
		}
		text = text[min(n+1, len(text)):]
	}
	for _, number := range numbers {
		given, err := d.dateField(number, seen, monthByName)
		if err != nil {
			return 0, err
		}
		seen |= given
	}
	if seen&^(hasDayOfYear|hasZone) != hasDate {
		return 0, errSyntax
	}
	return seen &^ d.seen, nil
}

func (d *decoder) word(text string) (fields, error) {
	if zone, ok := abbreviated(text); ok {
		d.zone = zone
		return hasZone, nil
	}
	word, ok := keywords[text]
	if !ok {
		if d.zone, d.named = LoadZone(text); !d.named {
			return 0, errSyntax
		}
		return hasZone, nil
	}
	switch word.kind {
	case noiseWord:
		return 0, nil
	case meridiemWord:
		d.meridiem = word.value
		return hasMeridiem, nil
	case eraWord:
		d.bc = word.value != 0
		return hasEra, nil
	case daylightWord:
		return hasDaylight, nil
	case midnightWord:
		d.zone = nil
		return hasTime | hasZone, nil
	case labelWord:
		if d.label != noUnit || Unit(word.value) == unitClock && d.context()&hasDate != hasDate {
			return 0, errSyntax
		}
		d.label = Unit(word.value)
		return 0, nil
	case nowWord:
		now, offset := wallOf(d.format.Now, d.format.Zone)
		d.clock = clockOf(now.time)
		if d.timeOnly {
			return hasTime, nil
		}
		d.civil, d.zone = civilOf(now.date), &Zone{offset: offset}
		return hasDate | hasTime | hasZone, nil
	}
	if d.timeOnly {
		return 0, errSyntax
	}
	return d.dateWord(word), nil
}

func (d *decoder) dateWord(word keyword) fields {
	switch word.kind {
	case weekdayWord:
		return hasWeekday
	case specialWord:
		d.special = word.value
		return hasDate | hasTime | hasZone
	case dayWord:
		d.civil = civilOf(d.format.Today() + word.value)
		return hasDate
	}
	given := hasMonth
	if d.seen&(hasMonth|hasDay) == hasMonth && !d.monthByName && 1 <= d.month && d.month <= 31 {
		d.day, given = d.month, hasDay // what seemed a month was the day
	}
	d.month, d.monthByName = int(word.value), true
	return given
}

// settleDate applies the era and the century, and checks whichever fields were given.
func (d *decoder) settleDate() error {
	switch {
	case d.seen&hasYear == 0 || d.julian:
	case d.shortYear && !d.bc:
		d.year = 1970 + (d.year+30)%100
	case d.year <= 0:
		return errField
	case d.bc:
		d.year = 1 - d.year
	}
	if d.seen&hasDayOfYear != 0 {
		d.civil = civilOf(civil{d.year, 1, d.dayOfYear}.date())
	}
	if d.seen&hasMonth != 0 && (d.month < 1 || d.month > 12) || d.seen&hasDay != 0 && (d.day < 1 || d.day > 31) {
		return errMonthDay
	}
	if d.seen&hasDate == hasDate && !d.civil.valid() {
		return errField
	}
	return nil
}

// offsetFor returns the offset of w in the zone that was given, or else in the session's.
func (d *decoder) offsetFor(w wall) int {
	zone := d.zone
	if d.seen&hasZone == 0 {
		zone = d.format.Zone
	}
	if d.seen&hasDaylight != 0 {
		return zone.offsetFor(w.seconds()) + 3600
	}
	return zone.offsetFor(w.seconds())
}
