package datetime

import "strings"

type keywordKind uint8

const (
	monthWord    keywordKind = iota // value is the month
	weekdayWord                     // checked for nothing, as in PostgreSQL
	meridiemWord                    // value is the hours to add
	eraWord                         // value is 1 for BC
	dayWord                         // value is the days from today
	specialWord                     // value is a timestamp
	nowWord
	midnightWord
	daylightWord
	labelWord // value is the Unit of the number that follows
	noiseWord
)

type keyword struct {
	kind  keywordKind
	value int64
}

// keywords are the words of dates and times, other than zones.
var keywords = func() map[string]keyword {
	words := map[string]keyword{
		"sept": {monthWord, 9}, "tues": {weekdayWord, 2}, "weds": {weekdayWord, 3},
		"thur": {weekdayWord, 4}, "thurs": {weekdayWord, 4},
		"am": {meridiemWord, 0}, "pm": {meridiemWord, 12}, "ad": {eraWord, 0}, "bc": {eraWord, 1},
		"yesterday": {dayWord, -1}, "today": {dayWord, 0}, "tomorrow": {dayWord, 1},
		"infinity": {specialWord, Infinity}, "+infinity": {specialWord, Infinity},
		"-infinity": {specialWord, NegativeInfinity}, "epoch": {specialWord, unixEpochDays * Day},
		"now": {kind: nowWord}, "allballs": {kind: midnightWord}, "dst": {kind: daylightWord},
		"at": {kind: noiseWord}, "on": {kind: noiseWord},
	}
	for word, unit := range map[string]Unit{
		"j": unitJulian, "jd": unitJulian, "julian": unitJulian, "t": unitClock,
		"y": unitYear, "m": unitMonth, "d": unitDay, "h": unitHour, "mm": unitMinute, "s": unitSecond,
		"dow": unitDOW, "doy": unitDOY, "isodow": unitISODOW, "isoyear": unitISOYear,
	} {
		words[word] = keyword{labelWord, int64(unit)}
	}
	for kind, names := range map[keywordKind][]string{monthWord: monthNames, weekdayWord: dayNames} {
		for i, name := range names {
			name = strings.ToLower(name)
			words[name], words[name[:3]] = keyword{kind, int64(i + 1)}, keyword{kind, int64(i + 1)}
		}
	}
	return words
}()

// Unit is a field of a date, time or interval.
type Unit uint8

// The units up to unitMillennium are lengths of time, in ascending order.
const (
	noUnit Unit = iota
	unitMicrosecond
	unitMillisecond
	unitSecond
	unitMinute
	unitHour
	unitDay
	unitWeek
	unitMonth
	unitQuarter
	unitYear
	unitDecade
	unitCentury
	unitMillennium
	unitZone
	unitZoneHour
	unitZoneMinute
	unitDOW
	unitISODOW
	unitDOY
	unitISOYear
	unitJulian
	unitEpoch
	unitClock    // the T of ISO 8601
	unitReserved // a keyword that is no field of anything
)

// unitMicros gives the length of the units up to unitDay.
var unitMicros = [...]int64{
	unitMicrosecond: 1, unitMillisecond: 1000, unitSecond: Second, unitMinute: Minute, unitHour: Hour, unitDay: Day,
}

// unitYears gives the length of the units from unitYear to unitMillennium.
var unitYears = [...]int64{unitYear: 1, unitDecade: 10, unitCentury: 100, unitMillennium: 1000}

// significantLetters is how much of a unit's name counts.
const significantLetters = 10

var unitsByName = func() map[string]Unit {
	units := map[string]Unit{}
	for unit, names := range map[Unit]string{
		unitMicrosecond: "microsecond us usec usecs usecond useconds",
		unitMillisecond: "millisecond ms msec msecs msecond mseconds",
		unitSecond:      "second seconds s sec secs",
		unitMinute:      "minute minutes m min mins",
		unitHour:        "hour hours h hr hrs",
		unitDay:         "day days d",
		unitWeek:        "week weeks w",
		unitMonth:       "month months mon mons",
		unitQuarter:     "quarter qtr",
		unitYear:        "year years y yr yrs",
		unitDecade:      "decade decades dec decs",
		unitCentury:     "century centuries c cent",
		unitMillennium:  "millennium millennia mil mils",
		unitZone:        "timezone",
		unitZoneHour:    "timezone_hour",
		unitZoneMinute:  "timezone_minute",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name[:min(len(name), significantLetters)]] = unit
		}
	}
	return units
}()

func unitNamed(word string) Unit { return unitsByName[word[:min(len(word), significantLetters)]] }
