// Package conformance tries a program's additions in the ways that break new ones: under rescan, early close and cancel,
// with many workers, batches of one row and little memory, on shards and in shared WITH queries. Call it from a test.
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

// Check tries each allocator, Append policy, estimator, join order, rewrite, rule and join method by itself.
// It returns the first way in which one changes an answer, hangs or breaks its contract, or nil.
//
// setup is SQL to run first, such as SET for an added setting, or "". A rewrite, a rule or a join method must apply to one of
// the queries, or of the extra ones. Those may read the tables t, u and f, whose columns are id int4, k int4, x float8 and s text.
// f has a local partition and three on two shards. They must not depend on the order of rows that tie.
func Check(ctx context.Context, extensions testbed.Extensions, setup string, extraQueries ...string) (err error) {
	for _, allocate := range extensions.Allocators {
		if err := checkAllocations(allocate); err != nil {
			return err
		}
	}
	w := &watcher{}
	l, err := openLab(ctx, w.watchAll(extensions))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	doors, without := doorsOf(extensions)
	if len(doors) == 0 {
		return errors.New("there is no addition of a kind that Check tries")
	} else if _, err := l.rows(ctx, without+"; "+tables); err != nil {
		return err
	} else if err := l.addShards(ctx); err != nil {
		return err
	} else if _, err := l.rows(ctx, setup); err != nil {
		return err
	}
	for _, d := range doors {
		all := slices.Concat(queries, extraQueries)
		if d.showsInPlan {
			all = append(all, harderQueries...)
		}
		if err := l.try(ctx, d, without, all); err != nil {
			return err
		}
	}
	return w.verdict()
}

// CheckAllocator is Check for one allocator.
func CheckAllocator(ctx context.Context, allocate func(testbed.Allocation) testbed.PageAllocator) error {
	return Check(ctx, testbed.Extensions{Allocators: map[string]func(testbed.Allocation) testbed.PageAllocator{"checked": allocate}}, "")
}

// CheckRule is Check for one rule.
func CheckRule(ctx context.Context, rule testbed.Rule, extraQueries ...string) error {
	return Check(ctx, testbed.Extensions{Rules: []testbed.Rule{{Name: "checked", Apply: rule.Apply}}}, "", extraQueries...)
}

func checkAllocations(allocate func(testbed.Allocation) testbed.PageAllocator) error {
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
	return nil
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
