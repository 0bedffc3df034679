// Package conformance tries a page allocator or an operator in the ways that break new ones:
// under rescan, early close, cancel and many workers, and with batches of one row. Call it from a test.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/server/testbed"
)

// CheckAllocator returns the first way in which an allocator breaks its contract, or nil.
func CheckAllocator(ctx context.Context, allocate func(testbed.Allocation) testbed.PageAllocator) error {
	for _, pages := range []int{0, 1, 2, 7, 64, 1000, 20011} {
		for _, workers := range []int{1, 2, 3, 32} {
			for _, calling := range []int{1, (workers + 1) / 2, workers} {
				a := testbed.Allocation{Pages: pages, Workers: workers, Chunk: 1 + (pages+calling)%17}
				if err := checkClaims(allocate(a), a, calling); err != nil {
					return fmt.Errorf("with %d pages, and %d of %d workers calling: %w", pages, calling, workers, err)
				}
			}
		}
	}
	extensions := testbed.Extensions{Allocators: map[string]func(testbed.Allocation) testbed.PageAllocator{"checked": allocate}}
	return checkQueries(ctx, extensions, "SET page_allocator = atomic", "SET page_allocator = checked", nil)
}

func checkClaims(allocator testbed.PageAllocator, a testbed.Allocation, calling int) error {
	claims, failures := make([]atomic.Int32, a.Pages), make([]error, calling)
	var workers sync.WaitGroup
	for worker := range calling {
		workers.Go(func() {
			for page, ok := allocator.Claim(worker); ok; page, ok = allocator.Claim(worker) {
				if page < 0 || page >= a.Pages || claims[page].Add(1) > 1 {
					failures[worker] = fmt.Errorf("page %d is out of range, or was given out twice", page)
					return
				}
			}
		})
	}
	workers.Wait()
	for page := range claims {
		if claims[page].Load() == 0 {
			return errors.Join(append(failures, fmt.Errorf("page %d was never given out", page))...)
		}
	}
	return errors.Join(failures...)
}

// CheckRule returns the first way in which a rule or its operator changes an answer or breaks the contract of
// testbed.Operator, or nil. The rule must apply to one of its queries, or of the extra ones. Those may read the tables
// t and u, whose columns are id int4, k int4, x float8 and s text. They must not depend on the order of rows that tie.
func CheckRule(ctx context.Context, rule testbed.Rule, extraQueries ...string) error {
	w := &watcher{}
	apply := rule.Apply
	rule = testbed.Rule{Name: "checked", Apply: func(n testbed.Node) *testbed.Placement { return w.watch(apply(n)) }}
	err := checkQueries(ctx, testbed.Extensions{Rules: []testbed.Rule{rule}},
		"SET disabled_rules = checked", "RESET disabled_rules", extraQueries)
	switch {
	case err != nil:
		return err
	case w.runs.Load() == 0:
		return errors.New("the rule applied to no query; add one that it applies to")
	case w.openInputs.Load() != 0:
		return errors.New("the operator left an input open when it was closed")
	case strayGoroutines():
		return errors.New("a goroutine that the operator started is still running")
	}
	return nil
}

// checkQueries compares answers under two SET statements.
func checkQueries(ctx context.Context, extensions testbed.Extensions, without, with string, extraQueries []string) (err error) {
	l, err := openLab(ctx, extensions)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	if _, err := l.rows(ctx, without+"; "+tables); err != nil {
		return err
	}
	for _, query := range slices.Concat(queries, extraQueries) {
		if err = l.compare(ctx, query, without, with); err == nil {
			err = l.cancel(ctx, query, with)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", query, err)
		}
	}
	return nil
}
