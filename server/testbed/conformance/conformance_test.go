package conformance

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
)

func TestBuiltInAllocators(t *testing.T) {
	for name, allocate := range operator.PageAllocators() {
		err := CheckAllocator(t.Context(), func(a testbed.Allocation) testbed.PageAllocator { return allocate(operator.Allocation(a)) })
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// dealer leaves the pages of a worker that never comes.
type dealer struct {
	testbed.Allocation
	dealt [32]int
}

func (d *dealer) Claim(worker int) (int, bool) {
	page := worker + d.Workers*d.dealt[worker]
	d.dealt[worker]++
	return page, page < d.Pages
}

func TestAnAllocatorThatLosesPagesFails(t *testing.T) {
	err := CheckAllocator(t.Context(), func(a testbed.Allocation) testbed.PageAllocator { return &dealer{Allocation: a} })
	if err == nil || !strings.Contains(err.Error(), "never given out") {
		t.Errorf("got %v", err)
	}
}

// relay passes its input on, but for one fault.
type relay struct {
	testbed.Operator
	fault string
	stop  <-chan struct{}
	ran   atomic.Bool
}

func (r *relay) Open(ctx context.Context) error {
	if r.fault == "still running" && !r.ran.Swap(true) {
		go func() { <-r.stop }()
	}
	return r.Operator.Open(ctx)
}

func (r *relay) Next() (*testbed.Batch, error) {
	b, err := r.Operator.Next()
	if err == nil && r.fault == "no rows" {
		return &testbed.Batch{Cols: b.Cols}, nil
	} else if err == nil && r.fault == "differs" && b.Len() > 1 {
		return &testbed.Batch{Cols: b.Cols, Rows: b.Rows[1:]}, nil
	}
	return b, err
}

func (r *relay) Close() {
	if r.fault != "opened twice" {
		r.Operator.Close()
	}
}

func TestFaultsOfOperatorsAreFound(t *testing.T) {
	for _, fault := range []string{"", "no rows", "differs", "opened twice", "applied to no query", "still running"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			err := CheckRule(t.Context(), testbed.Rule{Name: "relay", Apply: func(n testbed.Node) *testbed.Placement {
				if fault == "applied to no query" || fault != "" && n.Kind() != testbed.Sort {
					return nil
				}
				return &testbed.Placement{Name: "Relay", Inputs: []testbed.Node{n}, Streams: true, New: func(b testbed.Builder) testbed.Operator {
					return &relay{Operator: b.Inputs()[0], fault: fault, stop: t.Context().Done()}
				}}
			}})
			if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
				t.Errorf("got %v", err)
			}
		})
	}
}
