package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
)

// Extensions are the parts of an engine that a program can add to. Open adds the built-in ones in the same way.
type Extensions struct {
	Allocators map[string]func(operator.Allocation) operator.PageAllocator
	Rewrites   []optimizer.Rewrite
	Functions  map[string][]*builtin.Function
	Wrappers   map[string]fdw.Wrapper
}

// register adds entries to a table, where no name may be taken twice.
func register[T any](kind string, table *map[string]T, entries map[string]T) error {
	if *table = maps.Clone(*table); *table == nil {
		*table = map[string]T{}
	}
	for name, entry := range entries {
		if _, taken := (*table)[name]; taken {
			return pgerr.New(pgerr.DuplicateObject, `%s "%s" already exists`, kind, name)
		}
		(*table)[name] = entry
	}
	return nil
}

// checkSettings refuses the names of allocators and rules that there are not.
func (x *Extensions) checkSettings(values *settings.Values) error {
	if x.Allocators[values.PageAllocator] == nil {
		return errNoSuchValue("page_allocator", values.PageAllocator, slices.Sorted(maps.Keys(x.Allocators)))
	}
	for _, name := range values.DisabledRules {
		if rules := optimizer.RuleNames(x.Rewrites); !slices.Contains(rules, name) {
			return errNoSuchValue("disabled_rules", name, rules)
		}
	}
	return nil
}

func errNoSuchValue(parameter, value string, available []string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, parameter, value).
		WithHint("Available values: %s.", strings.Join(available, ", "))
}
