package datetime

import (
	"time"
	_ "time/tzdata" // the host may have no zone files
)

// Zone maps between instants and wall clocks. It is immutable, and nil is UTC.
type Zone struct {
	name string
	// rules is nil if the offset is fixed.
	rules  *time.Location
	offset int
	// abbreviation is what a fixed zone prints. With rules, it narrows the zone to what
	// that abbreviation has meant there over the years.
	abbreviation string
}

const (
	secondsPerDay = 86400
	// unixEpochSeconds is the time from 1970 to 2000.
	unixEpochSeconds = 946684800
)

// FixedZone returns the zone of one offset, named in the POSIX way, as in <+02>-02.
func FixedZone(offset int) *Zone {
	east := string(appendOffset(nil, offset))
	opposite := "+"
	if offset >= 0 {
		opposite = "-"
	}
	return &Zone{name: "<" + east + ">" + opposite + east[1:], offset: offset, abbreviation: east}
}

// String is the name that SHOW gives.
func (z *Zone) String() string {
	if z == nil {
		return "UTC"
	}
	return z.name
}

func (z *Zone) fixed() bool { return z == nil || z.rules == nil }

// at returns the abbreviation and offset in force at an instant, given in seconds from 2000.
func (z *Zone) at(instant int64) (string, int) {
	switch {
	case z == nil:
		return "UTC", 0
	case z.rules == nil:
		return z.abbreviation, z.offset
	}
	t := time.Unix(instant+unixEpochSeconds, 0).In(z.rules)
	if z.abbreviation != "" {
		return z.abbreviation, meaningAt(z.abbreviation, t)
	}
	return t.Zone()
}

func (z *Zone) offsetAt(instant int64) int {
	_, offset := z.at(instant)
	return offset
}

// meaningAt finds the latest use of an abbreviation up to t, or else its first use.
func meaningAt(abbreviation string, t time.Time) int {
	_, meaning := t.Zone()
	const maxTransitions = 500
	for u, n := t, 0; n < maxTransitions; n++ {
		if name, offset := u.Zone(); name == abbreviation {
			return offset
		}
		start, _ := u.ZoneBounds()
		if start.IsZero() {
			break
		}
		u = start.Add(-time.Second)
	}
	for u, n := t, 0; !u.IsZero() && n < maxTransitions; n++ {
		if name, offset := u.Zone(); name == abbreviation {
			return offset
		}
		_, u = u.ZoneBounds()
	}
	return meaning
}

// offsetFor returns the offset of a wall clock, given in seconds from 2000. A time that a
// transition skips is read with the offset before it, and one that it repeats with the offset after.
func (z *Zone) offsetFor(wall int64) int {
	if z.fixed() {
		return z.offsetAt(0)
	}
	if z.abbreviation != "" {
		whole := Zone{rules: z.rules}
		return z.offsetAt(wall - int64(whole.offsetFor(wall)))
	}
	before, after := z.offsetAt(wall-secondsPerDay), z.offsetAt(wall+secondsPerDay)
	if before == after || z.offsetAt(wall-int64(after)) == after {
		return after
	}
	return before
}

// appendOffset writes +HH, with minutes and seconds only as needed.
func appendOffset(dst []byte, offset int) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPadded(append(dst, sign), int64(offset/3600), 2)
	if offset%3600 != 0 {
		dst = appendTwo(append(dst, ':'), offset/60%60)
	}
	if offset%60 != 0 {
		dst = appendTwo(append(dst, ':'), offset%60)
	}
	return dst
}

// Reading is what a zone's clocks say at an instant, which is given in seconds from 1970.
type Reading struct {
	Instant      int64
	Abbreviation string
	Offset       int
}

// Survey lists readings by which two editions of a zone's rules can be told apart: on both sides of each change, and twice a month.
// From the last year on, the rules only repeat.
func (z *Zone) Survey() (readings []Reading) {
	const firstYear, lastYear, step = 1830, 2090, 15 * secondsPerDay
	for t := time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC); t.Year() <= lastYear; {
		last := t.Unix()
		abbreviation, offset := z.at(last - unixEpochSeconds)
		if readings = append(readings, Reading{last, abbreviation, offset}); z.fixed() {
			break
		}
		next := last + step
		// At the end of a leap year, package time may give a bound that has passed.
		if _, change := t.In(z.rules).ZoneBounds(); change.After(t) && change.Unix() <= next {
			next = max(last+1, change.Unix()-1)
		}
		t = time.Unix(next, 0)
	}
	return readings
}
