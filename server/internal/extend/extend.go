// Package extend turns a program's testbed.Extensions into the engine's own. It is all that
// knows both, so the executor can change without breaking what is offered.
package extend

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/optimizer"
)

// Engine checks and converts extensions.
func Engine(given testbed.Extensions) (x engine.Extensions, err error) {
	x.Allocators = map[string]func(operator.Allocation) operator.PageAllocator{}
	x.Wrappers = map[string]fdw.Wrapper{}
	for name, allocate := range given.Allocators {
		if allocate == nil {
			return x, fmt.Errorf("page allocator %q is nil", name)
		}
		x.Allocators[name] = func(a operator.Allocation) operator.PageAllocator { return allocate(testbed.Allocation(a)) }
	}
	for name, w := range given.Wrappers {
		if w.Scan == nil {
			return x, fmt.Errorf("wrapper %q has no Scan", name)
		}
		x.Wrappers[name] = &wrapper{Inert: fdw.Inert(name), given: w}
	}
	for _, rule := range given.Rules {
		if rule.Apply == nil || rule.Name == "" || slices.Contains(optimizer.RuleNames(x.Rewrites), rule.Name) {
			return x, fmt.Errorf("rule %q needs an Apply, and a name of its own", rule.Name)
		}
		x.Rewrites = append(x.Rewrites, rewrite(rule))
	}
	x.Functions, err = functions(given)
	return x, err
}
