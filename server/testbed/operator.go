package testbed

import "context"

// Operator yields rows. It may be opened again after it is closed, for another run.
type Operator interface {
	// Open starts a run, which lasts until Close and stops early if ctx ends.
	Open(ctx context.Context) error
	// Next returns a batch that has at least one row, and is valid until the next call.
	// io.EOF ends the run. After any error, only Close may follow.
	Next() (*Batch, error)
	// Close ends the run, finished or not, closes the inputs and waits for any goroutine.
	// It may be called at any time, and again.
	Close()
}

// Rule places operators. Apply is shown each node of a plan, inputs first, once methods have been chosen and
// before workers are added. It returns nil to leave the node as it is.
type Rule struct {
	Name  string
	Apply func(Node) *Placement
}

// Placement replaces a node by an operator that yields the same columns and rows, in any order that the node promised.
type Placement struct {
	// Name is what EXPLAIN shows.
	Name string
	// Inputs are the node's own, or just the node itself.
	Inputs []Node
	// Streams says that it treats each row of its one input apart, so that workers may each run a copy on some of them.
	Streams bool
	// New is called for each copy.
	New func(Builder) Operator
}

// Evaluator computes a vector for some rows, of which there is at least one. The result is valid until its next call.
type Evaluator func(cols []*Vector, rows []int32) (*Vector, error)

// Builder supplies the parts of one copy of an operator.
type Builder interface {
	Resources
	// Inputs has an operator for each of the Placement's.
	Inputs() []Operator
	// NewBatch returns an empty batch with the columns of the node that is replaced.
	NewBatch() *Batch
	// Compile returns the evaluator of an expression over the columns of some inputs, one after another.
	Compile(e Expr, inputs ...int) Evaluator
	// Encode returns an evaluator of byte strings that compare as one input's rows do under some keys.
	Encode(keys []Key, input int) Evaluator
}
