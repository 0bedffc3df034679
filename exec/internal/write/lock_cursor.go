package write

import (
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/vector"
)

// cursorRows is the input of a cursor's lockRows. It can be read ahead while the rows are still locked only as they are fetched.
type cursorRows struct {
	operator.RowAtATime
	run *operator.Run
	// ahead is nil until it has been read ahead. next is the row of it to yield.
	ahead  *operator.TupleStore
	reader operator.TupleReader
	next   int64
}

// ReadAhead reads the rest of the rows that a cursor is to lock. It needs a CursorLock.
func (r *Writes) ReadAhead() error {
	c := r.cursor
	if c.ahead != nil {
		return nil
	}
	c.ahead = operator.NewTupleStore(c.run.Host, c.run.Settings)
	for {
		b, err := c.Rest()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if err := c.ahead.Add(b); err != nil {
			return err
		}
	}
}

func (c *cursorRows) Next() (*vector.Batch, error) {
	if c.ahead == nil {
		return c.RowAtATime.Next()
	} else if c.next == c.ahead.Rows() {
		return nil, io.EOF
	}
	b, err := c.reader.From(c.ahead, c.next)
	if c.next++; err == nil {
		b.Rows = b.Rows[:1]
	}
	return b, err
}

func (c *cursorRows) Close() {
	if c.Input.Close(); c.ahead != nil {
		c.ahead.Clear()
	}
}

// CursorLock returns the node that locks a cursor's rows as they are fetched, if nothing above it reads other servers, or else nil.
func CursorLock(root plan.Node) *plan.LockRows {
	switch n := root.(type) {
	case *plan.LockRows:
		if n.OnFetch {
			return n
		}
	case *plan.Project, *plan.Limit:
		if !slices.ContainsFunc(plan.Subqueries(n), func(s *plan.Subquery) bool { return props.ReadsServers(s.Input) }) {
			return CursorLock(plan.Inputs(n)[0])
		}
	}
	return nil
}
