// Package datetime reads, writes and computes dates, times and intervals as PostgreSQL does.
// A date counts days, and a timestamp microseconds, from 2000-01-01.
package datetime

// Format holds the settings that reading and writing depend on. The zero Format is UTC, ISO and MDY.
type Format struct {
	// Now is the timestamp that 'now' and 'today' mean: the start of the transaction.
	Now int64
}
