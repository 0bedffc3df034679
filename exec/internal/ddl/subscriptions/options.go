package subscriptions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// switches has the Boolean options that a command was given.
type switches map[string]bool

func (on switches) or(name string, otherwise bool) bool {
	if value, given := on[name]; given {
		return value
	}
	return otherwise
}

func readBool(option *pg.DefElem) (bool, error) {
	on, ok := types.ParseBool(syntax.OptionText(option))
	if !ok && option.Arg != nil {
		return false, pgerr.Syntax("%s requires a Boolean value", option.Defname)
	}
	return on || option.Arg == nil, nil
}

func errUnrecognized(name string) error {
	return pgerr.Syntax(`unrecognized subscription parameter: "%s"`, name)
}

// readOptions returns some switches. If lasting is set, it also puts the options that are stored into a definition.
func readOptions(s *catalog.Subscription, nodes []*pg.Node, lasting bool, names ...string) (switches, error) {
	on := switches{}
	_, err := syntax.OptionsByName(nodes)
	for i := 0; i < len(nodes) && err == nil; i++ {
		switch option := nodes[i].GetDefElem(); {
		case slices.Contains(names, option.Defname):
			on[option.Defname], err = readBool(option)
		case lasting:
			err = readLasting(s, option)
		default:
			err = errUnrecognized(option.Defname)
		}
	}
	return on, err
}

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func readLasting(s *catalog.Subscription, option *pg.DefElem) (err error) {
	text := syntax.OptionText(option)
	switch name := option.Defname; name {
	case "slot_name":
		if s.Slot = text; text == "none" {
			s.Slot = ""
		} else if !slotName.MatchString(text) {
			return pgerr.New(pgerr.InvalidName, `replication slot name "%s" is not valid`, text).
				WithHint("Replication slot names may only contain lower case letters, numbers, and the underscore character.")
		}
	case "disable_on_error":
		s.DisableOnError, err = readBool(option)
	case "origin":
		if s.OwnChangesOnly = strings.EqualFold(text, "none"); !s.OwnChangesOnly && !strings.EqualFold(text, "any") {
			return pgerr.New(pgerr.InvalidParameterValue, `unrecognized origin value: "%s"`, text)
		}
	case "password_required":
		required, err := readBool(option)
		s.PasswordOptional = !required
		return err
	case "synchronous_commit":
		if _, ok := types.ParseBool(text); !ok && !slices.Contains([]string{"local", "remote_write", "remote_apply"}, strings.ToLower(text)) {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "synchronous_commit": "%s"`, text)
		}
		s.SynchronousCommit = text
	case "binary", "streaming", "two_phase", "run_as_owner", "failover":
		if on, err := readBool(option); on || err != nil {
			return pgerr.Unsupported(`subscription option "%s = %s"`, name, cmp.Or(text, "true"))
		}
	default:
		return errUnrecognized(name)
	}
	return err
}

func readSkip(s *catalog.Subscription, nodes []*pg.Node) error {
	for _, node := range nodes {
		text := syntax.OptionText(node.GetDefElem())
		position, ok := publisher.ParseLSN(text)
		if name := node.GetDefElem().Defname; name != "lsn" {
			return errUnrecognized(name)
		} else if !ok && text != "none" {
			return pgerr.New(pgerr.InvalidParameterValue, "invalid WAL location (LSN): %s", text)
		}
		s.Skip = uint64(position)
	}
	return nil
}
