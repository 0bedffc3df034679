// Package timefuncs declares the functions, operators and casts of dates, times, timestamps and intervals.
// It is not offered as API.
package timefuncs
