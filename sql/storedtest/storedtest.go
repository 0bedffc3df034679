// Package storedtest holds structs that are stored in JSON or gob to their fields' names.
// Both decoders pass over a name that they do not know, so a renamed field would lose its data in silence.
// It is not offered as API.
package storedtest

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// CheckFields compares the list at path with the stored fields of some types, and of all that they hold.
func CheckFields(t *testing.T, path string, roots ...reflect.Type) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	d := describer{seen: map[reflect.Type]bool{}}
	for _, root := range roots {
		d.shape(root)
	}
	for _, line := range listed {
		if !slices.Contains(d.lines, line) {
			t.Errorf("data directories hold this field, which has gone or changed: %s", line)
		}
	}
	for _, line := range d.lines {
		if !slices.Contains(listed, line) {
			t.Errorf("if its zero value is right for older data, add this field to %s: %s", path, line)
		}
	}
}

// describer collects a line for each field: its struct, its stored name and its shape.
type describer struct {
	seen  map[reflect.Type]bool
	lines []string
}

func (d *describer) shape(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return d.shape(t.Elem())
	case reflect.Slice:
		return "[]" + d.shape(t.Elem())
	case reflect.Map:
		return fmt.Sprintf("map[%s]%s", d.shape(t.Key()), d.shape(t.Elem()))
	case reflect.Struct:
		if !d.seen[t] && !t.Implements(reflect.TypeFor[json.Marshaler]()) {
			d.seen[t] = true
			d.addFields(t)
		}
		return t.Name()
	default:
		return t.Kind().String()
	}
}

func (d *describer) addFields(t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "-" || !field.IsExported():
			continue
		case name == "" && field.Anonymous:
			name = "(embedded)"
		case name == "":
			name = field.Name
		}
		line := fmt.Sprintf("%s.%s %s", t.Name(), name, d.shape(field.Type))
		d.lines = append(d.lines, line)
	}
}
