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

// Kind is what a Node does.
type Kind string

// The kinds. Other stands for all the rest.
const (
	Scan     Kind = "Scan"
	Filter   Kind = "Filter"
	Sort     Kind = "Sort"
	Grouping Kind = "Grouping"
	Join     Kind = "Join"
	Append   Kind = "Append"
	Limit    Kind = "Limit"
	Other    Kind = "Other"
)

// Node is a step of a plan.
type Node interface {
	Kind() Kind
	// Columns lists what it yields. A Grouping yields its keys, and then its aggregates.
	Columns() []Column
	// Rows is the planner's estimate.
	Rows() float64
	// Inputs is nil if the node has none, or if they cannot run without it.
	Inputs() []Node
	// Keys are those by which a Sort orders, a Grouping groups, or a Join matches one of its inputs.
	Keys(input int) []Key
	// Conditions are what the rows of a Filter must meet, or the pairs of a Join beside equal keys.
	Conditions() []Expr
	// JoinType is a Join's, as EXPLAIN shows it: "Inner", "Left", "Semi", "Right Anti" and so on.
	JoinType() string
}

// Key is one term of an ordering, a grouping or a match.
type Key struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Expr is an expression of a Node.
type Expr interface {
	Type() string
}

// Evaluator computes a vector for some rows, of which there is at least one. The result is valid until its next call.
type Evaluator func(cols []*Vector, rows []int32) (*Vector, error)

// Builder supplies the parts of one copy of an operator.
type Builder interface {
	// Inputs has an operator for each of the Placement's.
	Inputs() []Operator
	// NewBatch returns an empty batch with the columns of the node that is replaced.
	NewBatch() *Batch
	// Compile returns the evaluator of an expression over the columns of some inputs, one after another.
	Compile(e Expr, inputs ...int) Evaluator
	// Encode returns an evaluator of byte strings that compare as one input's rows do under some keys.
	Encode(keys []Key, input int) Evaluator
}
