package settings

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Scope says who may change a setting.
type Scope uint8

// The scopes.
const (
	PerSession Scope = iota
	FixedAtStart
	ReadOnly
)

// Definition describes one setting. It is immutable.
type Definition struct {
	Name        string // in PostgreSQL's capitalisation
	Default     string
	Description string
	Scope       Scope
	Privileged  bool   // only a superuser may change it
	Reported    bool   // sent to the client whenever it changes
	List        bool   // SET takes several values, to be joined by ", "
	QuoteList   bool   // each of them is first quoted as an identifier
	Extension   string // that it is a member of, if any
	binding
}

// binding ties a setting's text to its place in Values.
type binding struct {
	Type string // bool, integer, real, enum or string, as in pg_settings
	Unit string // of a number given without one
	set  func(d *Definition, v *Values, text string) error
	show func(d *Definition, v *Values) string
}

// syntax reads and writes values of one type.
type syntax[T any] struct {
	name, unit string
	parse      func(d *Definition, text string) (T, error)
	format     func(T) string
}

// in keeps the setting in a field.
func (s syntax[T]) in(field func(*Values) *T) binding {
	return binding{
		Type: s.name, Unit: s.unit,
		set: func(d *Definition, v *Values, text string) (err error) {
			*field(v), err = s.parse(d, text)
			return err
		},
		show: func(_ *Definition, v *Values) string { return s.format(*field(v)) },
	}
}

// asText keeps the setting as the text that SHOW gives. apply, if not nil, derives fields from it.
func (s syntax[T]) asText(apply func(d *Definition, v *Values, value T) error) binding {
	return binding{
		Type: s.name, Unit: s.unit,
		set: func(d *Definition, v *Values, text string) error {
			value, err := s.parse(d, text)
			if err != nil {
				return err
			}
			v.setText(d.Name, s.format(value))
			if apply == nil {
				return nil
			}
			return apply(d, v, value)
		},
		show: func(d *Definition, v *Values) string {
			if text, given := v.texts[strings.ToLower(d.Name)]; given {
				return text
			}
			return d.Default
		},
	}
}

var definitions = func() []*Definition {
	var all []*Definition
	for _, d := range slices.Concat(sessionSettings(), plannerSettings(), serverSettings(), inertSettings()) {
		all = append(all, &d)
	}
	slices.SortFunc(all, func(a, b *Definition) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return all
}()

var byName = func() map[string]*Definition {
	m := map[string]*Definition{}
	for _, d := range definitions {
		m[d.Name], m[strings.ToLower(d.Name)] = d, d
	}
	return m
}()

// Lookup finds a definition by its name in any case. Custom settings have none.
func Lookup(name string) (*Definition, bool) {
	d, ok := byName[name]
	if !ok {
		d, ok = byName[strings.ToLower(name)]
	}
	return d, ok
}

// Definitions lists the settings by name. The caller must not change the list.
func Definitions() []*Definition { return definitions }

func (d *Definition) errInvalid(text string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, d.Name, text)
}
