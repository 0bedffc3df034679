package foreign

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// ChangeOptions applies an OPTIONS clause to a list, and has the server's wrapper check the result.
func ChangeOptions(c *command.Command, server *catalog.Server, place fdw.Place, old catalog.Options, changes []*pg.Node) (catalog.Options, error) {
	options := slices.Clone(old)
	for _, node := range changes {
		change := node.GetDefElem()
		option := catalog.Option{Name: change.Defname, Value: syntax.OptionText(change)}
		i := slices.IndexFunc(options, func(o catalog.Option) bool { return o.Name == option.Name })
		switch adds := change.Defaction != pg.DefElemAction_DEFELEM_SET && change.Defaction != pg.DefElemAction_DEFELEM_DROP; {
		case adds && i >= 0:
			return nil, pgerr.New(pgerr.DuplicateObject, `option "%s" provided more than once`, option.Name)
		case adds:
			options = append(options, option)
		case i < 0:
			return nil, pgerr.New(pgerr.UndefinedObject, `option "%s" not found`, option.Name)
		case change.Defaction == pg.DefElemAction_DEFELEM_SET:
			options[i] = option
		default:
			options = slices.Delete(options, i, i+1)
		}
	}
	wrapper := c.Wrapper(server.Wrapper)
	if wrapper == nil {
		return nil, ErrNoWrapper(server.Wrapper)
	}
	return options, cmp.Or(wrapper.CheckOptions(place, options), checkGuardedOptions(c, old, options))
}

// checkGuardedOptions keeps to superusers the options that waive a password or name a file of the server's.
func checkGuardedOptions(c *command.Command, old, options catalog.Options) error {
	before, _ := old.Get("sslrootcert")
	file, _ := options.Get("sslrootcert")
	switch _, given := options.Get("password_required"); {
	case c.Names().IsSuperuser():
	case given && !options.Enabled("password_required"):
		return command.ErrDenied("password_required=false is superuser-only")
	case file != before && file != "":
		return command.ErrDenied("sslrootcert is superuser-only")
	}
	return nil
}
