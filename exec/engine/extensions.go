package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/joinorder"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
)

// Extensions are the parts of an engine that a program can add to. Open adds the built-in ones in the same way.
type Extensions struct {
	Allocators     map[string]func(operator.Allocation) operator.PageAllocator
	AppendPolicies map[string]func(*settings.Values) operator.AppendPolicy
	Estimators     map[string]Estimator
	JoinOrders     map[string]joinorder.Search
	Rules          []optimizer.Rule
	Settings       []*settings.Definition
	Functions      map[string][]*builtin.Function
	Wrappers       map[string]fdw.Wrapper
}

// Estimator corrects the optimizer's estimates. Either function may be nil.
type Estimator struct {
	Rows func(c *pass.Context, node plan.Node, guess float64) float64
	// Observe follows EXPLAIN ANALYZE.
	Observe func(*plan.Statement, *settings.Values, map[plan.Node]explain.TrueCount)
}

// addBuiltIn comes before any setting is checked.
func (x *Extensions) addBuiltIn() error {
	return cmp.Or(
		register("page allocator", &x.Allocators, operator.PageAllocators()),
		register("append policy", &x.AppendPolicies, map[string]func(*settings.Values) operator.AppendPolicy{settings.Builtin: nil}),
		register("estimator", &x.Estimators, map[string]Estimator{settings.Builtin: {}}),
		register("join order", &x.JoinOrders, map[string]joinorder.Search{settings.Builtin: joinorder.Cheapest}))
}

// adopt returns the server's values with the program's settings, and checks them.
func (x *Extensions) adopt(values *settings.Values) (*settings.Values, error) {
	values, err := values.Declaring(x.Settings)
	if err != nil {
		return nil, err
	}
	return values, x.checkSettings(values)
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

func checkName[T any](parameter, name string, table map[string]T) error {
	if _, known := table[name]; !known {
		return errNoSuchValue(parameter, name, slices.Sorted(maps.Keys(table)))
	}
	return nil
}

// checkSettings refuses the names of strategies and rules that there are not.
func (x *Extensions) checkSettings(values *settings.Values) error {
	if err := cmp.Or(checkName("page_allocator", values.PageAllocator, x.Allocators), checkName("append_policy", values.AppendPolicy, x.AppendPolicies),
		checkName("estimator", values.Estimator, x.Estimators), checkName("join_order", values.JoinOrder, x.JoinOrders)); err != nil {
		return err
	}
	for _, name := range values.DisabledRules {
		if rules := optimizer.RuleNames(x.Rules); !slices.Contains(rules, name) {
			return errNoSuchValue("disabled_rules", name, rules)
		}
	}
	return nil
}

func errNoSuchValue(parameter, value string, available []string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, parameter, value).
		WithHint("Available values: %s.", strings.Join(available, ", "))
}
