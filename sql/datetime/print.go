package datetime

// AppendDate writes a date in the session's style.
func AppendDate(dst []byte, date int64, f *Format) []byte {
	if !FiniteDate(date) {
		return appendInfinity(dst, date)
	}
	c := civilOf(date)
	return c.appendEra(c.append(dst, f))
}

// AppendTimestamp writes a timestamp without time zone in the session's style.
func AppendTimestamp(dst []byte, ts int64, f *Format) []byte {
	if !Finite(ts) {
		return appendInfinity(dst, ts)
	}
	w, _ := wallOf(ts, nil)
	c := civilOf(w.date)
	return c.appendEra(w.append(dst, c, f))
}

// AppendTimestamptz writes a timestamp in the session's style and zone.
func AppendTimestamptz(dst []byte, ts int64, f *Format) []byte {
	if !Finite(ts) {
		return appendInfinity(dst, ts)
	}
	w, offset := wallOf(ts, f.Zone)
	c := civilOf(w.date)
	dst = w.append(dst, c, f)
	if f.Style == StyleISO {
		return c.appendEra(appendOffset(dst, offset))
	}
	abbreviation, _ := f.Zone.at(wholeSeconds(ts))
	return c.appendEra(append(append(dst, ' '), abbreviation...))
}

// AppendTime writes a time.
func AppendTime(dst []byte, time int64) []byte { return clockOf(time).append(dst, 2) }

// AppendText writes a time and its offset.
func (t Timetz) AppendText(dst []byte) []byte { return appendOffset(AppendTime(dst, t.Time), t.Offset) }

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func (c civil) append(dst []byte, f *Format) []byte {
	if f.Style == StyleISO {
		dst = appendPadded(dst, c.eraYear(), 4)
		return appendTwo(append(appendTwo(append(dst, '-'), c.month), '-'), c.day)
	}
	first, second := c.month, c.day
	if f.Style == StyleGerman || f.Order == DMY {
		first, second = second, first
	}
	separator := [...]byte{StyleSQL: '/', StylePostgres: '-', StyleGerman: '.'}[f.Style]
	dst = append(appendTwo(append(appendTwo(dst, first), separator), second), separator)
	return appendPadded(dst, c.eraYear(), 4)
}

func (c civil) appendEra(dst []byte) []byte {
	if c.year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func (w wall) append(dst []byte, c civil, f *Format) []byte {
	if f.Style != StylePostgres {
		return AppendTime(append(c.append(dst, f), ' '), w.time)
	}
	dst = append(append(dst, dayNames[weekday(w.date)][:3]...), ' ')
	if month := monthNames[c.month-1][:3]; f.Order == DMY {
		dst = append(append(appendTwo(dst, c.day), ' '), month...)
	} else {
		dst = appendTwo(append(append(dst, month...), ' '), c.day)
	}
	dst = AppendTime(append(dst, ' '), w.time)
	return appendPadded(append(dst, ' '), c.eraYear(), 4)
}

// append writes the magnitude of c, whose fields share a sign.
func (c clock) append(dst []byte, hourDigits int) []byte {
	dst = append(appendPadded(dst, abs(c.hour), hourDigits), ':')
	return c.appendSeconds(append(appendTwo(dst, int(abs(c.minute))), ':'), 2)
}

func (c clock) appendSeconds(dst []byte, digits int) []byte {
	dst = appendPadded(dst, abs(c.second), digits)
	if c.micro == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), abs(c.micro), 6)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func abs(n int64) int64 { return max(n, -n) }
