// Package datetime reads, writes and computes dates, times and intervals as PostgreSQL does.
//   - A date counts days, and a timestamp microseconds, from 2000-01-01. A time counts microseconds from midnight.
//   - The calendar is the proleptic Gregorian one, and year 0 is 1 BC.
//   - An offset is in seconds east of Greenwich.
//
// It is not offered as API.
package datetime

// Format holds the settings that reading and writing depend on. The zero Format is UTC, ISO and MDY.
type Format struct {
	// Now is the timestamp that 'now' and 'today' mean: the start of the transaction.
	Now           int64
	Zone          *Zone
	Style         Style
	Order         Order
	IntervalStyle IntervalStyle
}

// Style is the half of DateStyle that shapes output.
type Style uint8

// The date styles.
const (
	StyleISO Style = iota
	StyleSQL
	StylePostgres
	StyleGerman
)

func (s Style) String() string { return [...]string{"ISO", "SQL", "Postgres", "German"}[s] }

// Order is the half of DateStyle that says which field an ambiguous number is.
type Order uint8

// The field orders.
const (
	MDY Order = iota
	DMY
	YMD
)

func (o Order) String() string { return [...]string{"MDY", "DMY", "YMD"}[o] }

// IntervalStyle shapes the output of intervals.
type IntervalStyle uint8

// The interval styles.
const (
	IntervalPostgres IntervalStyle = iota
	IntervalVerbose
	IntervalSQLStandard
	IntervalISO8601
)
