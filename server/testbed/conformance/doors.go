package conformance

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/quote"
)

// door is one addition, and the statement that switches it on.
type door struct {
	name, with string
	// showsInPlan lets the queries whose plans it leaves alone be skipped. mustApply refuses it if those are all.
	showsInPlan, mustApply bool
}

// doorsOf also returns the statement that switches them all off.
func doorsOf(x testbed.Extensions) (doors []door, without string) {
	var rules []string
	for _, rule := range x.Rules {
		rules = append(rules, rule.Name)
	}
	for _, rule := range x.Rewrites {
		rules = append(rules, rule.Name)
	}
	for _, method := range x.JoinMethods {
		rules = append(rules, method.Name)
	}
	disable := func(rules []string) string {
		if len(rules) == 0 {
			return "RESET disabled_rules"
		}
		return "SET disabled_rules = " + quote.QuoteLiteral(strings.Join(rules, ", "))
	}
	without = "RESET page_allocator; RESET append_policy; RESET estimator; RESET join_order; " + disable(rules)
	for i, name := range rules {
		doors = append(doors, door{"rule " + name, disable(slices.Delete(slices.Clone(rules), i, i+1)), true, true})
	}
	chosenBy := func(setting string, names iter.Seq[string], showsInPlan bool) {
		for _, name := range slices.Sorted(names) {
			doors = append(doors, door{setting + " " + name, "SET " + setting + " = " + quote.QuoteLiteral(name), showsInPlan, false})
		}
	}
	chosenBy("page_allocator", maps.Keys(x.Allocators), false)
	chosenBy("append_policy", maps.Keys(x.AppendPolicies), true)
	chosenBy("estimator", maps.Keys(x.Estimators), true)
	chosenBy("join_order", maps.Keys(x.JoinOrders), true)
	return doors, without
}

// try compares the answers of some queries with a door open and with it shut.
func (l *lab) try(ctx context.Context, d door, without string, queries []string) error {
	with, applied := without+"; "+d.with, false
	for _, query := range queries {
		changes, err := true, error(nil)
		if d.showsInPlan {
			changes, err = l.changesPlan(ctx, query, without, with)
		}
		if err == nil && changes {
			if applied, err = true, l.compare(ctx, query, without, with); err == nil {
				err = l.cancel(ctx, query, with)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", d.name, query, err)
		}
	}
	if d.mustApply && !applied {
		return fmt.Errorf("%s applied to no query; add one that it applies to", d.name)
	}
	return nil
}

// changesPlan runs the query with ANALYZE first, which gives an estimator its counts.
func (l *lab) changesPlan(ctx context.Context, query, without, with string) (bool, error) {
	explain := "; EXPLAIN (VERBOSE, COSTS OFF) " + query
	before, err := l.rows(ctx, without+"; "+strategies[0]+explain)
	if err != nil {
		return false, err
	}
	after, err := l.rows(ctx, with+"; EXPLAIN ANALYZE "+query+explain)
	return !slices.Equal(before, after), err
}
