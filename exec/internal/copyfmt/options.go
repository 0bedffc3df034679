// Package copyfmt reads and writes the text, CSV and binary formats of COPY, as PostgreSQL 16 does.
// It differs where PostgreSQL would drop rows unread, or refuse a file for its blank lines or line ends.
// What a Reader returns never depends on how its input was cut into chunks.
package copyfmt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Options is the checked option list of one COPY. It comes from ParseOptions.
type Options struct {
	Binary bool
	Header bool // the first line holds column names

	csv, matchHeader         bool
	delimiter, quote, escape byte
	null                     string
	// defaults is set if marker stands for a column's default. Rows then have a flag for each column, after their values.
	defaults bool
	marker   string
	charset  *charset // nil for UTF-8

	forceQuote, forceNotNull, forceNull, noDefault []bool // by column
}

// optionList is the options of a statement, by name.
type optionList map[string]*pg_query.DefElem

// ParseOptions checks the options of a COPY FROM, or else a COPY TO, of the given columns.
func ParseOptions(options []*pg_query.Node, from bool, columns []types.Field) (*Options, error) {
	o, given := &Options{}, optionList{}
	for _, node := range options {
		option := node.GetDefElem()
		if given[option.Defname] != nil {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		given[option.Defname] = option
		if err := o.set(option, from); err != nil {
			return nil, err
		}
	}
	if err := o.punctuate(given, from); err != nil {
		return nil, err
	}
	var errs [4]error
	o.forceQuote, errs[0] = given.columnSet("force_quote", columns)
	o.forceNotNull, errs[1] = given.columnSet("force_not_null", columns)
	o.forceNull, errs[2] = given.columnSet("force_null", columns)
	if o.Header && !from && o.charset != nil {
		for _, column := range columns {
			if errs[3] == nil {
				_, errs[3] = o.charset.encode([]byte(column.Name), 0)
			}
		}
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return o, nil
}

func (o *Options) set(option *pg_query.DefElem, from bool) error {
	name, value := option.Defname, argument(option)
	if option.Arg == nil && slices.Contains([]string{"format", "delimiter", "null", "default", "quote", "escape", "encoding"}, name) {
		return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", name)
	}
	var ok bool
	switch name {
	case "format":
		o.csv, o.Binary = value == "csv", value == "binary"
		if !o.csv && !o.Binary && value != "text" {
			return pgerr.New(pgerr.InvalidParameterValue, `COPY format "%s" not recognized`, value).At(option.Location)
		}
	case "header":
		o.matchHeader = strings.EqualFold(value, "match")
		switch o.Header, ok = boolean(option); {
		case o.matchHeader && !from:
			return pgerr.New(pgerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, value)
		case o.matchHeader:
			o.Header = true
		case !ok:
			return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
		}
	case "freeze": // only a hint about how rows are stored
		if _, ok = boolean(option); !ok {
			return pgerr.New(pgerr.SyntaxError, "freeze requires a Boolean value")
		}
	case "encoding":
		var err *pgerr.Error
		if o.charset, err = findCharset(value); err != nil {
			return err.At(option.Location)
		}
	case "force_quote", "force_not_null", "force_null":
		if option.Arg.GetList() == nil && (name != "force_quote" || option.Arg.GetAStar() == nil) {
			return pgerr.New(pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, name).At(option.Location)
		}
	case "delimiter", "null", "default", "quote", "escape": // their defaults depend on the format
	default:
		return pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, name).At(option.Location)
	}
	return nil
}

// punctuate settles the special characters, and checks the options against each other.
func (o *Options) punctuate(given optionList, from bool) error {
	delimiter, null := given.text("delimiter", "\t"), given.text("null", `\N`)
	if o.csv {
		delimiter, null = given.text("delimiter", ","), given.text("null", "")
	}
	quote := given.text("quote", `"`)
	escape := given.text("escape", quote)
	has := func(name string) bool { return given[name] != nil }
	o.defaults, o.marker = has("default"), given.text("default", "")
	const syntax, unsupported, invalid = pgerr.SyntaxError, pgerr.FeatureNotSupported, pgerr.InvalidParameterValue
	for _, rule := range []struct {
		broken  bool
		code    pgerr.Code
		message string
	}{
		{o.Binary && has("delimiter"), syntax, "cannot specify DELIMITER in BINARY mode"},
		{o.Binary && has("null"), syntax, "cannot specify NULL in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{!o.csv && strings.Contains(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{o.Binary && o.Header, unsupported, "cannot specify HEADER in BINARY mode"},
		{!o.csv && has("quote"), unsupported, "COPY quote available only in CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{o.csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!o.csv && has("escape"), unsupported, "COPY escape available only in CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{!o.csv && has("force_quote"), unsupported, "COPY force quote available only in CSV mode"},
		{from && has("force_quote"), unsupported, "COPY force quote only available using COPY TO"},
		{!o.csv && has("force_not_null"), unsupported, "COPY force not null available only in CSV mode"},
		{!from && has("force_not_null"), unsupported, "COPY force not null only available using COPY FROM"},
		{!o.csv && has("force_null"), unsupported, "COPY force null available only in CSV mode"},
		{!from && has("force_null"), unsupported, "COPY force null only available using COPY FROM"},
		{strings.Contains(null, delimiter), unsupported, "COPY delimiter must not appear in the NULL specification"},
		{o.csv && strings.Contains(null, quote), unsupported, "CSV quote character must not appear in the NULL specification"},
		{o.Binary && o.defaults, syntax, "cannot specify DEFAULT in BINARY mode"},
		{strings.ContainsAny(o.marker, "\r\n"), invalid, "COPY default representation cannot use newline or carriage return"},
		{!from && o.defaults, unsupported, "COPY DEFAULT only available using COPY FROM"},
		{strings.Contains(o.marker, delimiter), unsupported, "COPY delimiter must not appear in the DEFAULT specification"},
		{o.csv && strings.Contains(o.marker, quote), unsupported, "CSV quote character must not appear in the DEFAULT specification"},
		{o.defaults && o.marker == null, unsupported, "NULL specification and DEFAULT specification cannot be the same"},
	} {
		if rule.broken {
			return pgerr.New(rule.code, "%s", rule.message)
		}
	}
	o.delimiter, o.quote, o.escape, o.null = delimiter[0], quote[0], escape[0], null
	return nil
}

// RefuseMarker has the marker of defaults fail in the marked columns, which have none.
func (o *Options) RefuseMarker(columns []bool) { o.noDefault = columns }

func (l optionList) text(name, otherwise string) string {
	if option := l[name]; option != nil {
		return argument(option)
	}
	return otherwise
}

func (l optionList) columnSet(name string, columns []types.Field) ([]bool, error) {
	arg := l[name].GetArg()
	set := slices.Repeat([]bool{arg.GetAStar() != nil}, len(columns))
	for _, item := range arg.GetList().GetItems() {
		column := item.GetString_().GetSval()
		switch c := slices.IndexFunc(columns, func(f types.Field) bool { return f.Name == column }); {
		case c < 0:
			return nil, pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(name), column)
		case set[c]:
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, column)
		default:
			set[c] = true
		}
	}
	return set, nil
}

func argument(option *pg_query.DefElem) string {
	switch arg := option.Arg.GetNode().(type) {
	case *pg_query.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg_query.Node_Float:
		return arg.Float.Fval
	case *pg_query.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *pg_query.Node_AStar:
		return "*"
	case *pg_query.Node_List:
		var names []string
		for _, item := range arg.List.Items {
			names = append(names, item.GetString_().GetSval())
		}
		return strings.Join(names, ".")
	}
	return option.Arg.GetString_().GetSval()
}

func boolean(option *pg_query.DefElem) (value, ok bool) {
	if n := option.Arg.GetInteger(); n != nil {
		return n.Ival == 1, n.Ival == 0 || n.Ival == 1
	}
	word := strings.ToLower(argument(option))
	value = option.Arg == nil || word == "true" || word == "on"
	return value, value || word == "false" || word == "off"
}
