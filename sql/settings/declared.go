package settings

import (
	"fmt"
	"math"
	"strings"
)

// Declare describes a setting that a program adds. kind is as in pg_settings, and a number is from low to high.
// Its name is that of a custom setting, so that files and roles which have it still work in another program.
func Declare(name, kind, initial, description string, low, high float64) (*Definition, error) {
	d := &Definition{Name: name, Default: initial, Description: description}
	if _, taken := Lookup(name); taken || !customName.MatchString(name) {
		return nil, fmt.Errorf(`setting %q needs a name of its own with a dot, such as "radix.bits"`, name)
	}
	switch kind {
	case "bool":
		d.binding = boolean.asText(nil)
	case "integer":
		d.binding = integer(int64(max(low, math.MinInt32)), int64(min(high, math.MaxInt32))).asText(nil)
	case "real":
		d.binding = fraction(low, high).asText(nil)
	case "string":
		d.binding = freeText.asText(nil)
	default:
		return nil, fmt.Errorf(`setting %q has the type %q, and not "bool", "integer", "real" or "string"`, name, kind)
	}
	var trial Values
	err := d.set(d, &trial, initial)
	d.Default = d.show(d, &trial)
	return d, err
}

// Declaring returns v with a program's settings, and checks the values that it has for them.
func (v *Values) Declaring(declared []*Definition) (*Values, error) {
	changed := *v
	changed.declared = declared
	for _, d := range declared {
		if err := d.set(d, &changed, d.show(d, v)); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}

// Lookup is the function of that name, for the program's settings too.
func (v *Values) Lookup(name string) (*Definition, bool) {
	for _, d := range v.declared {
		if strings.EqualFold(d.Name, name) {
			return d, true
		}
	}
	return Lookup(name)
}
