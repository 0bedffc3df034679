package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// fileLine is PostgreSQL's: a name, perhaps "=", a word or a quoted string, and perhaps a comment.
var fileLine = regexp.MustCompile(`^\s*(?:([\w.]+)(?:\s*=\s*|\s+)(?:'((?:[^']|'')*)'|([^\s'#=]+))\s*)?(?:#.*)?\s*$`)

// ParseFile reads the text of a settings file. The names are in lower case, and the last line for one counts.
func ParseFile(path, text string) (map[string]string, error) {
	entries, number := map[string]string{}, 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		match := fileLine.FindStringSubmatch(line)
		if match == nil {
			return nil, pgerr.New(pgerr.ConfigFileError,
				`syntax error in file "%s" line %d: expected name = value, with any spaces in the value quoted`, path, number)
		} else if match[1] == "" {
			continue
		}
		name, value := strings.ToLower(match[1]), strings.ReplaceAll(match[2], "''", "'")+match[3]
		if err := CheckForFile(name, value); err != nil {
			return nil, pgerr.New(pgerr.ConfigFileError, `file "%s" line %d: %s`, path, number, pgerr.From(err).Message)
		}
		entries[name] = value
	}
	return entries, nil
}

// CheckForFile refuses a setting that a file cannot hold.
func CheckForFile(name, value string) error {
	switch {
	case slices.Contains([]string{"data_directory", "listen_addresses", "port"}, name):
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" can only be given on the command line`, name)
	case strings.HasPrefix(name, "transaction_") || name == "role" || name == "session_authorization":
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed for the whole server`, name)
	case strings.ContainsAny(value, "\r\n"):
		return pgerr.New(pgerr.InvalidParameterValue, "a value in a settings file must not contain a newline")
	}
	_, err := Defaults().Set(name, value, AtStart)
	return err
}

// FormatFile is the reverse of ParseFile.
func FormatFile(entries map[string]string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		text += name + " = '" + strings.ReplaceAll(entries[name], "'", "''") + "'\n"
	}
	return text
}

// With returns v with some settings changed.
func (v *Values) With(entries map[string]string, when Phase) (_ *Values, err error) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if v, err = v.Set(name, entries[name], when); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// Following returns v with the changes from one set of defaults to another, but for the settings in which
// v had already left the old ones, and those that are fixed at start.
func (v *Values) Following(before, after *Values) *Values {
	names := slices.Collect(maps.Keys(after.texts))
	for _, d := range Definitions() {
		names = append(names, d.Name)
	}
	for _, name := range names {
		was, _ := before.Show(name)
		now, _ := after.Show(name)
		d, known := Lookup(name)
		if own, _ := v.Show(name); own == was && now != was && (!known || d.Scope == PerSession) {
			if changed, err := v.Set(name, now, AtStart); err == nil {
				v = changed
			}
		}
	}
	return v
}
