package settings

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// timeZone reads a zone's name, or how far east of Greenwich it is: in hours, or as INTERVAL '...'.
var timeZone = syntax[*datetime.Zone]{
	name: "string",
	parse: func(d *Definition, text string) (*datetime.Zone, error) {
		if m := intervalLiteral.FindStringSubmatch(text); m != nil {
			return intervalZone(d, text, m[1])
		}
		if hours, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			return fixedZone(d, text, hours*3600)
		}
		zone, ok := datetime.LoadZone(text)
		if !ok {
			return nil, d.errInvalid(text)
		}
		return zone, nil
	},
	format: (*datetime.Zone).String,
}

var intervalLiteral = regexp.MustCompile(`^(?i:interval)\s*'([^']*)'$`)

func intervalZone(d *Definition, text, literal string) (*datetime.Zone, error) {
	switch iv, err := datetime.ParseInterval(literal, datetime.FullRange, datetime.IntervalPostgres); {
	case err != nil:
		return nil, err
	case iv.Months != 0:
		return nil, d.errInvalid(text).WithDetail("Cannot specify months in time zone interval.")
	case iv.Days != 0:
		return nil, d.errInvalid(text).WithDetail("Cannot specify days in time zone interval.")
	default:
		return fixedZone(d, text, float64(iv.Micros/datetime.Second))
	}
}

func fixedZone(d *Definition, text string, seconds float64) (*datetime.Zone, error) {
	const week = 7 * 24 * 3600
	if math.IsNaN(seconds) || math.Abs(seconds) >= week {
		return nil, d.errInvalid(text).WithDetail("UTC timezone offset is out of range.")
	}
	return datetime.FixedZone(int(seconds)), nil
}

// dateStyle sets the output style, the field order or both; what is not named stays.
var dateStyle = binding{
	Type: "string",
	set:  setDateStyle,
	show: func(_ *Definition, v *Values) string {
		return v.Format.Time.Style.String() + ", " + v.Format.Time.Order.String()
	},
}

var (
	dateStyles = map[string]datetime.Style{
		"iso": datetime.StyleISO, "sql": datetime.StyleSQL, "postgres": datetime.StylePostgres, "german": datetime.StyleGerman,
	}
	dateOrders = map[string]datetime.Order{
		"ymd": datetime.YMD, "dmy": datetime.DMY, "euro": datetime.DMY, "european": datetime.DMY,
		"mdy": datetime.MDY, "us": datetime.MDY, "noneuro": datetime.MDY, "noneuropean": datetime.MDY,
	}
)

func setDateStyle(d *Definition, v *Values, text string) error {
	words, err := splitList(d, strings.ToLower(text), true)
	if err != nil {
		return err
	}
	f := &v.Format.Time
	var hasStyle, hasOrder, conflict bool
	for _, word := range words {
		style, isStyle := dateStyles[word]
		order, isOrder := dateOrders[word]
		switch {
		case isStyle:
			conflict = conflict || hasStyle && style != f.Style
			f.Style, hasStyle = style, true
			if style == datetime.StyleGerman && !hasOrder {
				f.Order = datetime.DMY
			}
		case isOrder:
			conflict = conflict || hasOrder && order != f.Order
			f.Order, hasOrder = order, true
		case word == "default":
			if !hasStyle {
				f.Style = datetime.StyleISO
			}
			if !hasOrder {
				f.Order = datetime.MDY
			}
		default:
			return d.errInvalid(text).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	if conflict {
		return d.errInvalid(text).WithDetail(`Conflicting "datestyle" specifications.`)
	}
	return nil
}

var (
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
	otherEncodings  = regexp.MustCompile(`^(latin\d+|iso8859\d+|win(dows)?\d*|euc\w+|koi8[ru]?|sjis|shiftjis(2004)?|big5|gbk|gb18030|uhc|johab|muleinternal)$`)
)

// clientEncoding accepts the encodings that need no conversion.
var clientEncoding = syntax[string]{
	name: "string",
	parse: func(d *Definition, text string) (string, error) {
		switch name := notAlphanumeric.ReplaceAllString(strings.ToLower(text), ""); {
		case text == "UNICODE": // old JDBC drivers expect their own spelling back
			return text, nil
		case name == "utf8", name == "unicode":
			return "UTF8", nil
		case name == "sqlascii":
			return "SQL_ASCII", nil
		case otherEncodings.MatchString(name):
			return "", pgerr.Unsupported(`client encoding "%s"`, text)
		}
		return "", d.errInvalid(text)
	},
	format: freeText.format,
}

// applicationName is cut to the length of an identifier, and escaped to printable ASCII.
var applicationName = syntax[string]{
	name: "string",
	parse: func(_ *Definition, text string) (string, error) {
		var name []byte
		for _, c := range []byte(strings.ToValidUTF8(text[:min(len(text), types.MaxNameLength)], "")) {
			if c < ' ' || c > '~' {
				name = fmt.Appendf(name, `\x%02x`, c)
			} else {
				name = append(name, c)
			}
		}
		return string(name), nil
	},
	format: freeText.format,
}

func setSearchPath(d *Definition, v *Values, text string) (err error) {
	v.SearchPath, err = splitList(d, text, true)
	return err
}

func requireStandardStrings(_ *Definition, _ *Values, on bool) error {
	if !on {
		return pgerr.Unsupported("standard_conforming_strings = off")
	}
	return nil
}
