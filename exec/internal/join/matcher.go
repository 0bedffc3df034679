package join

import (
	"io"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// chains is the right rows that a join has at hand, with those of each key linked in their order.
type chains struct {
	held operator.Holding
	rows keyed.Store
	keyed.Chains
	// tracks is set if the join yields right rows according to whether they matched.
	tracks  bool
	matched rowBits
}

// rowBits has a bit for each row, which any worker may set. It stays in the processor's cache where a flag for each would not.
type rowBits []atomic.Uint32

func (b rowBits) has(row int32) bool { return b[row>>5].Load()>>(row&31)&1 != 0 }

func (b rowBits) set(row int32) {
	if !b.has(row) {
		b[row>>5].Or(1 << (row & 31))
	}
}

func newChains(b operator.Builder, n *plan.Join) chains {
	return chains{
		held:   b.Holding(),
		rows:   keyed.NewStore(expr.Kinds(n.Right.Columns())),
		tracks: n.Kind.KeepsUnmatchedRight() || n.Kind == plan.RightSemi,
	}
}

func (c *chains) resetMatches() {
	if c.tracks {
		c.matched = make(rowBits, c.rows.Rows/32+1)
	}
}

func (c *chains) clear() {
	c.held.Release()
	c.rows.Clear()
	c.Next, c.matched = nil, nil
}

// matcher does what hash and merge joins share. They find the chain for each left row of a batch;
// it follows the chains, tests the other conditions, and yields what the kind of join asks for.
type matcher struct {
	pairing
	chains *chains
	// unconditional is set if equal keys are all that a match needs.
	unconditional bool

	in      *vector.Batch // nil between batches
	heads   []int32       // for each of its rows, the next right row to try
	stops   []int32       // and the one at which to stop, or nil for the end of each chain
	pending []int32       // its rows that have one
	matched []bool

	lefts, rights []int32
	scratch       vector.Batch
	rest          int32 // the next right row for rightOver to consider, or absent until then
}

func newMatcher(b operator.Builder, n *plan.Join, right *chains) matcher {
	return matcher{pairing: newPairing(b, n, n.On), chains: right, unconditional: len(n.On) == 0}
}

// begin takes a batch of left rows. The caller then sets heads and pending.
func (m *matcher) begin(in *vector.Batch) {
	n := vector.Extent(in.Rows)
	m.in, m.heads, m.matched = in, slices.Grow(m.heads[:0], n)[:n], slices.Grow(m.matched[:0], n)[:n]
	clear(m.matched)
}

// step does some of the work on the batch in hand. It may yield nothing.
func (m *matcher) step() (out *vector.Batch, err error) {
	var passed []int32
	switch {
	case len(m.pending) == 0:
		out, m.in = m.leftOver(m.in, m.matched, &m.scratch), nil
		return out, nil
	case m.unconditional && (m.kind == plan.Semi || m.kind == plan.Anti):
		for _, i := range m.pending {
			m.matched[i] = true
		}
		m.pending = nil
	case m.unconditional && !m.yieldsPairs():
		m.markChains()
	case m.chains.Unique:
		// The left rows stay where they are, and each gets its right row beside it.
		m.shareLeft(m.in.Cols)
		for c, v := range m.right {
			if v != nil {
				v.Lookup(m.chains.rows.Cols[c], m.heads, m.pending)
			}
		}
		passed, err = m.holds(m.cols, m.pending)
		for k := 0; k < len(passed) && m.kind != plan.Inner; k++ {
			m.note(passed[k], m.heads[passed[k]])
		}
		m.pending = nil
	default:
		m.candidates()
		if len(m.lefts) == 0 {
			break
		}
		m.gatherLeft(m.in.Cols, m.lefts)
		gatherSide(m.right, m.chains.rows.Cols, m.rights)
		passed, err = m.holds(m.cols, vector.All(len(m.lefts)))
		for k := 0; k < len(passed) && m.kind != plan.Inner; k++ {
			m.note(m.lefts[passed[k]], m.rights[passed[k]])
		}
	}
	if err != nil || len(passed) == 0 || !m.yieldsPairs() {
		return nil, err
	}
	return m.yield(passed), nil
}

func (m *matcher) note(left, right int32) {
	m.matched[left] = true
	if m.chains.tracks {
		m.chains.matched.set(right)
	}
}

// markChains notes the right rows of each pending chain. Whoever marks the head of a chain marks all of it.
func (m *matcher) markChains() {
	matched, next := m.chains.matched, m.chains.Next
	for _, i := range m.pending {
		if head := m.heads[i]; m.chains.Unique {
			matched.set(head)
		} else if !matched.has(head) {
			for at := head; at != keyed.Absent; at = next[at] {
				matched.set(at)
			}
		}
	}
	m.pending = nil
}

// candidates lists the next batch of pairs whose keys are equal.
func (m *matcher) candidates() {
	lefts, rights, next := m.lefts[:0], m.rights[:0], m.chains.Next
	settles := m.kind == plan.Semi || m.kind == plan.Anti
	for len(m.pending) > 0 && len(lefts) < vector.MaxRows {
		i := m.pending[0]
		at, stop := m.heads[i], keyed.Absent
		if m.stops != nil {
			stop = m.stops[i]
		}
		if settles && m.matched[i] {
			at = stop
		}
		for ; at != stop && len(lefts) < vector.MaxRows; at = next[at] {
			lefts, rights = append(lefts, i), append(rights, at)
		}
		m.heads[i] = at
		if at == stop {
			m.pending = m.pending[1:]
		}
	}
	m.lefts, m.rights = lefts, rights
}

// rightOver yields the right rows that the join wants once all their matching is over, and then io.EOF.
func (m *matcher) rightOver() (*vector.Batch, error) {
	m.rights = m.rights[:0]
	for ; m.rest < m.chains.rows.Rows && len(m.rights) < vector.MaxRows; m.rest++ {
		if m.chains.matched.has(m.rest) == (m.kind == plan.RightSemi) {
			m.rights = append(m.rights, m.rest)
		}
	}
	if len(m.rights) == 0 {
		return nil, io.EOF
	}
	m.shareLeft(m.left)
	nullSide(m.left, len(m.rights))
	gatherSide(m.right, m.chains.rows.Cols, m.rights)
	return m.yield(vector.All(len(m.rights))), nil
}
