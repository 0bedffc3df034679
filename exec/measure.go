package exec

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Measure is what all the runs of one node did, summed.
type Measure struct {
	Loops, Rows atomic.Int64
	// Startup and Total are in nanoseconds. Startup is the part before each run's first row.
	Startup, Total atomic.Int64
	// Workers is how many a Gather last got.
	Workers atomic.Int64
}

// Measures has a Measure for each node that was built.
type Measures map[plan.Node]*Measure

func (m Measures) of(node plan.Node) *Measure {
	if m != nil && m[node] == nil {
		m[node] = &Measure{}
	}
	return m[node]
}

// measured times an operator. It is in the tree only under EXPLAIN ANALYZE.
type measured struct {
	Operator
	measure  *Measure
	starting bool
}

func (m *measured) spend(since time.Time) {
	spent := int64(time.Since(since))
	if m.measure.Total.Add(spent); m.starting {
		m.measure.Startup.Add(spent)
	}
}

func (m *measured) Open(ctx context.Context) error {
	m.starting = true
	m.measure.Loops.Add(1)
	defer m.spend(time.Now())
	return m.Operator.Open(ctx)
}

func (m *measured) Next() (*vector.Batch, error) {
	start := time.Now()
	b, err := m.Operator.Next()
	m.spend(start)
	if m.starting = false; err == nil {
		m.measure.Rows.Add(int64(b.Len()))
	}
	return b, err
}
