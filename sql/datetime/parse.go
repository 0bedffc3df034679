package datetime

// Today is the date in the session's zone when the transaction began.
func (f *Format) Today() int64 {
	now, _ := wallOf(f.Now, f.Zone)
	return now.date
}

// ParseDate reads a date. A time and a zone are checked, then dropped.
func ParseDate(text string, f *Format) (int64, error) {
	if date, rest, ok := cutISODate(text); ok && rest == "" {
		return date, nil
	}
	d := decoder{format: f}
	w, err := d.decodeWall(text)
	switch {
	case err != nil:
	case d.special != 0:
		return DateOf(d.special, nil), nil
	case !ValidDate(w.date):
		err = ErrDateRange
	}
	return w.date, explain(err, text, "date")
}

// ParseTimestamp reads a timestamp without time zone. A zone is checked, then dropped.
func ParseTimestamp(text string, f *Format) (int64, error) {
	if w, _, _, ok := parseISO(text); ok {
		return w.atOffset(0)
	}
	d := decoder{format: f}
	w, err := d.decodeWall(text)
	ts := d.special
	if err == nil && ts == 0 {
		ts, err = w.atOffset(0)
	}
	return ts, explain(err, text, "timestamp")
}

// ParseTimestamptz reads a timestamp with time zone.
func ParseTimestamptz(text string, f *Format) (int64, error) {
	if w, offset, hasOffset, ok := parseISO(text); ok && hasOffset {
		return w.atOffset(offset)
	} else if ok {
		return w.in(f.Zone)
	}
	d := decoder{format: f}
	w, err := d.decodeWall(text)
	ts := d.special
	if err == nil && ts == 0 {
		ts, err = w.atOffset(d.offsetFor(w))
	}
	return ts, explain(err, text, "timestamp with time zone")
}

// ParseTime reads a time without time zone. A date and a zone are checked, then dropped.
func ParseTime(text string, f *Format) (int64, error) {
	if time, rest, ok := cutISOTime(text); ok && rest == "" {
		return time, nil
	}
	t, err := decodeTime(text, f)
	return t.Time, explain(err, text, "time")
}

// ParseTimetz reads a time with time zone.
func ParseTimetz(text string, f *Format) (Timetz, error) {
	t, err := decodeTime(text, f)
	return t, explain(err, text, "time with time zone")
}

func (d *decoder) decodeWall(text string) (wall, error) {
	if err := d.decode(text); err != nil {
		return wall{}, err
	}
	if d.seen&hasDate != hasDate {
		return wall{}, errSyntax
	}
	return wall{d.date(), d.time()}, nil
}

func decodeTime(text string, f *Format) (Timetz, error) {
	d := decoder{format: f, timeOnly: true}
	if err := d.decode(text); err != nil {
		return Timetz{}, err
	}
	w, dated := wall{f.Today(), d.time()}, d.seen&hasDate == hasDate
	switch {
	case !d.clock.valid():
		return Timetz{}, errField
	case d.seen&hasTime == 0, d.named && !d.zone.fixed() && !dated:
		return Timetz{}, errSyntax
	case dated:
		w.date = d.date()
	}
	return Timetz{w.time, d.offsetFor(w)}, nil
}

// parseISO reads the usual form of a timestamp without allocating. It leaves all else, and all errors, to the decoder.
func parseISO(s string) (w wall, offset int, hasOffset, ok bool) {
	if w.date, s, ok = cutISODate(s); !ok || s == "" {
		return w, 0, false, ok
	}
	if s[0] != ' ' && s[0] != 'T' {
		return w, 0, false, false
	}
	if w.time, s, ok = cutISOTime(s[1:]); !ok || s == "" || s == "Z" {
		return w, 0, s == "Z", ok
	}
	if len(s) < 2 || !isDigit(s[1]) || spanDigitsAnd(s[1:], ":") != len(s)-1 {
		return w, 0, false, false
	}
	offset, err := parseOffset(s)
	return w, offset, true, err == nil
}

// twoDigits is negative, even within a four-digit number, unless s starts with two digits.
func twoDigits(s string) int {
	if !isDigit(s[0]) || !isDigit(s[1]) {
		return -10000
	}
	return int(s[0]-'0')*10 + int(s[1]-'0')
}

func cutISODate(s string) (date int64, rest string, ok bool) {
	if len(s) < 10 || s[4] != '-' || s[7] != '-' {
		return 0, s, false
	}
	c := civil{twoDigits(s)*100 + twoDigits(s[2:]), twoDigits(s[5:]), twoDigits(s[8:])}
	return c.date(), s[10:], c.year > 0 && c.valid()
}

func cutISOTime(s string) (time int64, rest string, ok bool) {
	if len(s) < 8 || s[2] != ':' || s[5] != ':' {
		return 0, s, false
	}
	c := clock{hour: int64(twoDigits(s)), minute: int64(twoDigits(s[3:])), second: int64(twoDigits(s[6:]))}
	if s = s[8:]; s != "" && s[0] == '.' {
		s = s[1:]
		for place := Second / 10; place > 0 && s != "" && isDigit(s[0]); place /= 10 {
			c.micro, s = c.micro+int64(s[0]-'0')*place, s[1:]
		}
	}
	return c.time(), s, c.valid()
}
