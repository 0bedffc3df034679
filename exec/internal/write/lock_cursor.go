package write

import (
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/vector"
)

// cursorRows is the input of a lockRows in a cursor. It can be read ahead while the rows are still locked only as they are fetched.
type cursorRows struct {
	operator.RowAtATime
	run  *operator.Run
	open bool
	// ahead is nil until it has been read ahead. next is the row of it to yield.
	ahead  *operator.TupleStore
	reader operator.TupleReader
	next   int64
}

// LocksOnFetch reports whether the statement is a cursor that locks rows.
func (r *Writes) LocksOnFetch() bool { return r.cursorRows != nil }

// ReadAhead has such a cursor read the rows that it is yet to lock, and start its other scans, so that none meets a later write.
// One that cannot start yet fails if it would.
func (r *Writes) ReadAhead() error {
	for _, c := range r.cursorRows {
		if c.open && c.ahead == nil {
			if err := c.readAhead(); err != nil {
				return err
			}
		}
	}
	r.scans.StartEvery()
	return nil
}

func (c *cursorRows) readAhead() error {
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

func (c *cursorRows) Open(ctx context.Context) error {
	c.forget()
	c.open = true
	return c.RowAtATime.Open(ctx)
}

func (c *cursorRows) Next() (*vector.Batch, error) {
	if c.ahead == nil {
		b, err := c.RowAtATime.Next()
		c.open = err == nil
		return b, err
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
	c.Input.Close()
	c.forget()
}

func (c *cursorRows) forget() {
	if c.ahead != nil {
		c.ahead.Clear()
	}
	c.open, c.ahead, c.reader, c.next = false, nil, operator.TupleReader{}, 0
}
