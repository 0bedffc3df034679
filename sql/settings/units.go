package settings

import (
	"slices"
	"strconv"
)

// InUnits returns a setting's text as pg_settings has it, where a quantity is a bare number of the setting's Unit.
func (d *Definition) InUnits(v *Values) string {
	text := d.show(d, v)
	for _, m := range []measure{memory, elapsed} {
		units := append([]unit{{"8kB", 8 * kB}}, m.units...)
		if i := slices.IndexFunc(units, func(u unit) bool { return u.name == d.Unit }); i >= 0 {
			if n, err := m.parse(d, text, units[i]); err == nil {
				return strconv.FormatInt(n, 10)
			}
		}
	}
	return text
}
