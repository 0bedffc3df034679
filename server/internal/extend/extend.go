// Package extend turns a program's testbed.Extensions into the engine's own. It is all that
// knows both, so the executor can change without breaking what is offered.
package extend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/joinorder"
	"github.com/tributarydb/tributary/sql/settings"
)

// Engine checks and converts extensions.
func Engine(given testbed.Extensions) (x engine.Extensions, err error) {
	var faults [8]error
	x.Allocators, faults[0] = table("page allocator %q is nil", given.Allocators,
		func(_ string, allocate func(testbed.Allocation) testbed.PageAllocator) (func(operator.Allocation) operator.PageAllocator, bool) {
			return func(a operator.Allocation) operator.PageAllocator { return allocate(testbed.Allocation(a)) }, allocate != nil
		})
	x.AppendPolicies, faults[1] = table("append policy %q is nil", given.AppendPolicies,
		func(_ string, create func(testbed.Settings) testbed.AppendPolicy) (func(*settings.Values) operator.AppendPolicy, bool) {
			return appendPolicy(create), create != nil
		})
	x.Estimators, faults[2] = table("estimator %q has neither Rows nor Observe", given.Estimators, func(_ string, e testbed.Estimator) (engine.Estimator, bool) {
		return estimator(e), e.Rows != nil || e.Observe != nil
	})
	x.JoinOrders, faults[3] = table("join order %q is nil", given.JoinOrders, func(_ string, order testbed.JoinOrder) (joinorder.Search, bool) {
		return joinOrder(order), order != nil
	})
	x.Wrappers, faults[4] = table("wrapper %q has no Scan", given.Wrappers, func(name string, w testbed.Wrapper) (fdw.Wrapper, bool) {
		return &wrapper{Inert: fdw.Inert(name), given: w}, w.Scan != nil
	})
	x.Rules, faults[5] = rules(given)
	x.Functions, faults[6] = functions(given)
	x.Settings, faults[7] = declare(given.Settings)
	return x, errors.Join(faults[:]...)
}

// table converts entries that go by name. fault is the format of the error for one that is not complete.
func table[From, To any](fault string, given map[string]From, f func(string, From) (_ To, complete bool)) (map[string]To, error) {
	converted := map[string]To{}
	for name, entry := range given {
		var complete bool
		if converted[name], complete = f(name, entry); !complete {
			return nil, fmt.Errorf(fault, name)
		}
	}
	return converted, nil
}

// rules lists all that disabled_rules can switch off.
func rules(given testbed.Extensions) (all []optimizer.Rule, err error) {
	add := func(rule optimizer.Rule, complete bool, needs string) {
		if !complete || rule.Name == "" || slices.Contains(optimizer.RuleNames(all), rule.Name) {
			err = errors.Join(err, fmt.Errorf("rule %q needs %s, and a name of its own", rule.Name, needs))
		}
		all = append(all, rule)
	}
	for _, rule := range given.Rewrites {
		add(rewrite(rule), rule.Apply != nil && phases[rule.Phase] != 0, "an Apply and a Phase")
	}
	for _, rule := range given.Rules {
		add(placing(rule), rule.Apply != nil, "an Apply")
	}
	for i, rule := range joinMethods(given.JoinMethods) {
		add(rule, given.JoinMethods[i].Cost != nil && given.JoinMethods[i].Build != nil, "a Cost and a Build")
	}
	return all, err
}
