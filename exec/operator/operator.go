package operator

import (
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/sql/vector"
)

// Operator yields the rows of a plan node, with the node's columns in order.
type Operator interface {
	// Open starts a run, which lasts until Close and stops early if ctx ends.
	Open(ctx context.Context) error
	// Next returns a batch that has at least one row, and is valid until the next call.
	// io.EOF ends the run. After any error, only Close may follow.
	Next() (*vector.Batch, error)
	// Close ends the run, finished or not. It is safe to call at any time, and again.
	Close()
}

// Stopped returns why a run must end, or nil.
func Stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Drain passes every remaining batch of an open operator to consume.
func Drain(op Operator, consume func(*vector.Batch) error) error {
	for {
		b, err := op.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = consume(b)
		}
		if err != nil {
			return err
		}
	}
}

// RunAll opens an operator, passes every batch to consume, and closes it.
func RunAll(ctx context.Context, op Operator, consume func(*vector.Batch) error) error {
	defer op.Close()
	if err := op.Open(ctx); err != nil {
		return err
	}
	return Drain(op, consume)
}

// Unary is embedded by the operators that have one input and nothing of their own to open or close.
type Unary struct{ Input Operator }

func (u Unary) Open(ctx context.Context) error { return u.Input.Open(ctx) }
func (u Unary) Close()                         { u.Input.Close() }

// Leaf is embedded by the operators that have no input.
type Leaf struct{ Ctx context.Context }

func (*Leaf) Close() {}

// LetGo ends a batch's borrowing, so that it does not keep a large heap alive after its run.
func LetGo(b *vector.Batch) { b.Reset(0) }
