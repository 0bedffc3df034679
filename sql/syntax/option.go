package syntax

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// OptionText returns the value of an option as text, or "" if it has none.
func OptionText(option *pg.DefElem) string {
	switch n := option.Arg.GetNode().(type) {
	case *pg.Node_String_:
		return n.String_.Sval
	case *pg.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *pg.Node_Float:
		return n.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(n.Boolean.Boolval)
	case *pg.Node_TypeName:
		return strings.Join(Strings(n.TypeName.Names), ".")
	}
	return ""
}

// OptionsByName indexes a list in which no option may repeat.
func OptionsByName(nodes []*pg.Node) (map[string]*pg.DefElem, error) {
	options := map[string]*pg.DefElem{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		options[option.Defname] = option
	}
	return options, nil
}

// HasOption reports whether a list has an option of that name.
func HasOption(options []*pg.Node, name string) bool {
	return slices.ContainsFunc(options, func(n *pg.Node) bool { return n.GetDefElem().Defname == name })
}

// ReadSwitches reads a list of options that are on or off, into the map of those that there are.
// The options that PostgreSQL has beside them may only be turned off.
func ReadSwitches(command string, nodes []*pg.Node, switches map[string]bool, lacking ...string) error {
	for _, node := range nodes {
		option := node.GetDefElem()
		text := option.Arg.GetString_().GetSval()
		if option.Arg == nil {
			text = "on"
		} else if option.Arg.GetInteger() != nil {
			text = OptionText(option)
		}
		on, isBool := types.ParseBool(text)
		_, known := switches[option.Defname]
		switch lacks := slices.Contains(lacking, option.Defname); {
		case lacks && isBool && !on:
		case lacks:
			return pgerr.Unsupported(`%s option "%s %s"`, command, option.Defname, text).At(option.Location)
		case !known:
			return pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, command, option.Defname).At(option.Location)
		case !isBool:
			return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
		default:
			switches[option.Defname] = on
		}
	}
	return nil
}
