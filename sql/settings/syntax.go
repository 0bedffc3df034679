package settings

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

var freeText = syntax[string]{
	name:   "string",
	parse:  func(_ *Definition, text string) (string, error) { return text, nil },
	format: func(text string) string { return text },
}

var boolean = syntax[bool]{
	name: "bool",
	parse: func(d *Definition, text string) (bool, error) {
		switch word := strings.ToLower(text); {
		case word == "":
		case word == "1", word == "on", strings.HasPrefix("true", word), strings.HasPrefix("yes", word):
			return true, nil
		case word == "0", word == "of", word == "off", strings.HasPrefix("false", word), strings.HasPrefix("no", word):
			return false, nil
		}
		return false, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, d.Name)
	},
	format: func(on bool) string {
		if on {
			return "on"
		}
		return "off"
	},
}

// synonyms are accepted wherever the word that they stand for is.
var synonyms = map[string]string{
	"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off", "debug": "debug2",
}

// enum reads one of the names as its position.
func enum[T ~uint8](names ...string) syntax[T] {
	return syntax[T]{
		name: "enum",
		parse: func(d *Definition, text string) (T, error) {
			word := strings.ToLower(text)
			i := slices.IndexFunc(names, func(name string) bool { return name == word || name == synonyms[word] })
			if i < 0 {
				asTyped := Definition{Name: strings.ToLower(d.Name)} // here alone PostgreSQL echoes the statement's name
				return 0, asTyped.errInvalid(text).WithHint("Available values: %s.", strings.Join(names, ", "))
			}
			return T(i), nil
		},
		format: func(i T) string { return names[i] },
	}
}

// only accepts the one value that the server implements.
func only(value string, aliases ...string) syntax[string] {
	s := freeText
	s.parse = func(d *Definition, text string) (string, error) {
		if !strings.EqualFold(text, value) && !slices.Contains(aliases, text) {
			return "", pgerr.Unsupported(`%s "%s"`, d.Name, text)
		}
		return value, nil
	}
	return s
}

type unit struct {
	name string
	size int64
}

// A measure lists its units from large to small.
type measure struct {
	units []unit
	hint  string
}

const (
	kB = 1 << 10
	mB = 1 << 20
	gB = 1 << 30
)

var (
	memory = measure{
		[]unit{{"TB", 1 << 40}, {"GB", gB}, {"MB", mB}, {"kB", kB}, {"B", 1}},
		`Valid units for this parameter are "B", "kB", "MB", "GB", and "TB".`,
	}
	elapsed = measure{
		[]unit{{"d", 86400e9}, {"h", 3600e9}, {"min", 60e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}},
		`Valid units for this parameter are "us", "ms", "s", "min", "h", and "d".`,
	}
	numberWithUnit = regexp.MustCompile(`^\s*([+-]?(?:0[xX][[:xdigit:]]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))\s*(.*?)\s*$`)
)

// quantity reads a whole number of base units, from low to high of them, and scales it by the unit's size.
func quantity[T ~int | ~int64](m measure, base unit, low, high int64) syntax[T] {
	parse := func(d *Definition, text string) (T, error) {
		n, err := m.parse(d, text, base)
		if err != nil {
			return 0, err
		}
		if n < low || n > high {
			return 0, pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%d .. %d)`,
				strings.TrimSpace(strconv.FormatInt(n, 10)+" "+base.name), d.Name, low, high)
		}
		return T(n * base.size), nil
	}
	return syntax[T]{name: "integer", unit: base.name, parse: parse, format: func(n T) string {
		if n < 0 { // it means "none", and has no unit
			n /= T(base.size)
		}
		return m.format(int64(n))
	}}
}

func (m measure) parse(d *Definition, text string, base unit) (int64, error) {
	parts := numberWithUnit.FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && m.units == nil {
		return 0, d.errInvalid(text)
	}
	n, err := strconv.ParseFloat(parts[1], 64)
	if whole, wholeErr := strconv.ParseInt(parts[1], 0, 64); wholeErr == nil { // octal and hexadecimal too
		n, err = float64(whole), nil
	}
	if err != nil {
		return 0, d.errInvalid(text)
	}
	if parts[2] != "" {
		i := slices.IndexFunc(m.units, func(u unit) bool { return u.name == parts[2] })
		if i < 0 {
			return 0, d.errInvalid(text).WithHint("%s", m.hint)
		}
		n *= float64(m.units[i].size)
		if i+1 < len(m.units) { // a fraction is kept only to the next smaller unit
			smaller := float64(m.units[i+1].size)
			n = math.RoundToEven(n/smaller) * smaller
		}
		n /= float64(base.size)
	}
	if n = math.RoundToEven(n); n < math.MinInt32 || n > math.MaxInt32 {
		return 0, d.errInvalid(text).WithHint("Value exceeds integer range.")
	}
	return int64(n), nil
}

// format uses the largest unit that divides n.
func (m measure) format(n int64) string {
	for _, u := range m.units {
		if n > 0 && n%u.size == 0 {
			return strconv.FormatInt(n/u.size, 10) + u.name
		}
	}
	return strconv.FormatInt(n, 10)
}

func integer(low, high int64) syntax[int] { return quantity[int](measure{}, unit{"", 1}, low, high) }

func kilobytes(low, high int64) syntax[int64] {
	return quantity[int64](memory, unit{"kB", kB}, low, high)
}

func blocks(low, high int64) syntax[int64] {
	return quantity[int64](memory, unit{"8kB", 8 * kB}, low, high)
}

func milliseconds(low int64) syntax[time.Duration] {
	return quantity[time.Duration](elapsed, unit{"ms", 1e6}, low, math.MaxInt32)
}

func fraction(low, high float64) syntax[float64] {
	format := func(f float64) string { return strconv.FormatFloat(f, 'g', 6, 64) }
	parse := func(d *Definition, text string) (float64, error) {
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(f) {
			return 0, d.errInvalid(text)
		}
		if f < low || f > high {
			return 0, pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`,
				format(f), d.Name, format(low), format(high))
		}
		return f, nil
	}
	return syntax[float64]{name: "real", parse: parse, format: format}
}

var listItem = regexp.MustCompile(`^\s*("(?:[^"]|"")*"|[^\s,"][^\s,]*)\s*(,|$)`)

// splitList reads identifiers between commas. Those without quotes are folded to lower case if fold is set.
func splitList(d *Definition, text string, fold bool) ([]string, error) {
	var items []string
	for rest, more := text, strings.TrimSpace(text) != ""; more; {
		m := listItem.FindStringSubmatch(rest)
		if m == nil {
			return nil, d.errInvalid(text).WithDetail("List syntax is invalid.")
		}
		item := m[1]
		if item[0] == '"' {
			item = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		} else if fold {
			item = strings.Map(lowerASCII, item)
		}
		items = append(items, item)
		rest = rest[len(m[0]):]
		more = m[2] != ""
	}
	return items, nil
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
