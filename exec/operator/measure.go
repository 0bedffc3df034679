package operator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Measures receives what each node does. Without one, no operator reads a clock.
type Measures struct {
	// Timing reads the clock around each call, and Timeline also keeps each call.
	Timing, Timeline bool

	mu     sync.Mutex
	start  time.Time
	byNode map[plan.Node]*explain.Actual
	lanes  []explain.Lane
	spans  int
	// remoteLanes numbers those of foreign scans, as they are built.
	remoteLanes int
}

// maxSpans bounds the memory of a timeline. Past it, only calls that are long enough to be seen are kept.
const maxSpans = 200_000

// Of returns what a node did.
func (m *Measures) Of(node plan.Node) explain.Actual {
	if actual := m.byNode[node]; actual != nil {
		return *actual
	}
	return explain.Actual{}
}

// Lanes returns the timeline.
func (m *Measures) Lanes() []explain.Lane { return m.lanes }

// Update changes a node's figures, if there are Measures.
func (m *Measures) Update(node plan.Node, change func(*explain.Actual)) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byNode == nil {
		m.byNode, m.start = map[plan.Node]*explain.Actual{}, time.Now()
	}
	if m.byNode[node] == nil {
		m.byNode[node] = &explain.Actual{}
	}
	change(m.byNode[node])
}

// Count adds to one of a node's own figures, if there are Measures.
func (m *Measures) Count(node plan.Node, label string, n int64) {
	m.Update(node, func(a *explain.Actual) {
		i := slices.IndexFunc(a.Counters, func(c explain.Counter) bool { return c.Label == label })
		if i < 0 {
			i, a.Counters = len(a.Counters), append(a.Counters, explain.Counter{Label: label})
		}
		a.Counters[i].Sum += n
	})
}

// Now is the time, if that is measured.
func (m *Measures) Now() (t time.Time) {
	if m != nil && m.Timing {
		t = time.Now()
	}
	return t
}

func (m *Measures) record(lane string, span explain.Span) {
	const visible = 1000 // parts of the run so far
	if m.spans >= maxSpans && (m.spans >= 2*maxSpans || span.End-span.Start < span.End/visible) {
		return
	}
	i := slices.IndexFunc(m.lanes, func(l explain.Lane) bool { return l.Name == lane })
	if i < 0 {
		i = len(m.lanes)
		m.lanes = append(m.lanes, explain.Lane{Name: lane})
	}
	m.lanes[i].Spans = append(m.lanes[i].Spans, span)
	m.spans++
}

// InBackground returns the builder for an input that has a goroutine of its own, and so a lane named for its server.
func (b Builder) InBackground(input plan.Node) Builder {
	if b.Run.Measures != nil {
		plan.Any(input, func(node plan.Node) bool {
			scan, ok := node.(*plan.ForeignScan)
			if ok {
				b.Run.Measures.remoteLanes++
				b.Lane = fmt.Sprintf("%s (scan %d)", scan.Server.Name, b.Run.Measures.remoteLanes)
			}
			return ok
		})
	}
	b.openedAhead = true
	return b.Aside()
}

// measured times an operator. It is in the tree only under EXPLAIN ANALYZE.
type measured struct {
	Operator
	*Measures
	node     plan.Node
	lane     string
	starting bool
	// openedAhead makes a loop count from the first call of Next, which may never come.
	openedAhead bool
}

func (m *measured) spend(since time.Time, loops bool, rows int) {
	now := m.Now()
	m.Update(m.node, func(a *explain.Actual) {
		a.Rows, a.Total = a.Rows+int64(rows), a.Total+now.Sub(since)
		if loops {
			a.Loops++
		}
		if m.starting {
			a.Startup += now.Sub(since)
		}
		if m.Timeline {
			m.record(m.lane, explain.Span{Node: m.node, Start: max(0, since.Sub(m.start)), End: now.Sub(m.start), Rows: rows})
		}
	})
}

func (m *measured) Open(ctx context.Context) error {
	m.starting = true
	m.Update(m.node, func(*explain.Actual) {}) // the first of all starts the clock
	defer m.spend(m.Now(), !m.openedAhead, 0)
	return m.Operator.Open(ctx)
}

func (m *measured) Next() (*vector.Batch, error) {
	start, rows := m.Now(), 0
	b, err := m.Operator.Next()
	if err == nil {
		rows = b.Len()
	} else if errors.Is(err, io.EOF) {
		m.Update(m.node, func(a *explain.Actual) { a.Ends++ })
	}
	m.spend(start, m.starting && m.openedAhead, rows)
	m.starting = false
	return b, err
}
