package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var ofExtensions []*Definition

// Define adds the setting of an extension, as its package is initialized. It can be set in any database, like a custom one.
func Define(d Definition) {
	byName[strings.ToLower(d.Name)], ofExtensions = &d, append(ofExtensions, &d)
}

// Fraction describes a setting from 0 to 1, which is read by its text.
func Fraction(name, initial, description string) Definition {
	return Definition{Name: name, Default: initial, Description: description, binding: fraction(0, 1).asText(nil)}
}

// Tracking is a value of pg_stat_statements.track.
type Tracking uint8

// The values.
const (
	TrackTop Tracking = iota
	TrackAll
	TrackNone
)

const defaultTrackedStatements = 5000

// MaxTrackedStatements is pg_stat_statements.max.
func (v *Values) MaxTrackedStatements() int {
	return cmp.Or(v.maxTrackedStatements, defaultTrackedStatements)
}

// OfStatementStatistics describes the settings of pg_stat_statements.
func OfStatementStatistics() []Definition {
	return []Definition{
		{Name: "pg_stat_statements.track", Default: "top", Privileged: true, Description: "Counts the statements of clients, those of routines too, or none.",
			binding: enum[Tracking]("top", "all", "none").in(func(v *Values) *Tracking { return &v.TrackStatements })},
		{Name: "pg_stat_statements.track_utility", Default: "on", Privileged: true, Description: "Also counts the statements that have no plan.",
			binding: boolean.asText(func(_ *Definition, v *Values, on bool) error { v.UntrackedUtility = !on; return nil })},
		{Name: "pg_stat_statements.max", Default: strconv.Itoa(defaultTrackedStatements), Scope: FixedAtStart, Description: "The most statements that are counted.",
			binding: integer(100, 1_000_000).asText(func(_ *Definition, v *Values, n int) error { v.maxTrackedStatements = n; return nil })},
	}
}

// Visible lists the server's settings, the program's, and those of the extensions that are installed.
func (v *Values) Visible(installed func(extension string) bool) []*Definition {
	return slices.Concat(definitions, v.declared, slices.DeleteFunc(slices.Clone(ofExtensions), func(d *Definition) bool { return !installed(d.Extension) }))
}

// Given reports whether a custom setting, or that of an extension, has been set.
func (v *Values) Given(name string) bool {
	_, given := v.texts[strings.ToLower(name)]
	return given
}
