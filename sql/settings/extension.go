package settings

import (
	"slices"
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

// Visible lists the server's settings, and then those of the extensions that are installed.
func Visible(installed func(extension string) bool) []*Definition {
	return append(slices.Clip(definitions), slices.DeleteFunc(slices.Clone(ofExtensions), func(d *Definition) bool { return !installed(d.Extension) })...)
}

// Given reports whether a custom setting, or that of an extension, has been set.
func (v *Values) Given(name string) bool {
	_, given := v.texts[strings.ToLower(name)]
	return given
}
