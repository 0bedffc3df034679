package operator

import "time"

// AppendPolicy schedules the children of an Append that has asynchronous ones. Only the Append's reader calls it.
type AppendPolicy interface {
	// Choose returns the child to read next, which is started if need be, or Wait. It is called when the Append opens,
	// for each batch that is wanted, and while none is to be had, whenever a child has yielded a batch or has ended.
	Choose(Schedule) int
}

// Wait is the choice of no child.
const Wait = -1

// Schedule is one run of an Append, as its policy sees it.
type Schedule interface {
	// Children leaves out those that this run has pruned.
	Children() []Child
	// Wanted is how many more rows the Limit above can take, or math.MaxInt64.
	Wanted() int64
	Start(child int)
	// Cancel makes a child Waiting again, and reports whether it could. It cannot once any of its rows has been read.
	Cancel(child int) bool
	// WakeAfter has the policy called again by then, if it is still waiting.
	WakeAfter(time.Duration)
	Count(label string, n int64)
}

// ChildState is how far a child has got.
type ChildState uint8

// The states. A Fetched child has yielded all of its rows, and a Done one has also had them read.
const (
	Waiting ChildState = iota
	Running
	Fetched
	Done
)

// Child has the figures of one input, as of a call of the policy.
type Child struct {
	Table, Server string
	// Local is set if it runs on the reader's goroutine, and so only while it is being read.
	Local    bool
	Estimate float64
	State    ChildState
	// Rows counts those that it has yielded, and Read those of them that have been read.
	Rows, Read int64
	// FirstRow is the time to its first row, or to its end if it had none. It is 0 until then.
	Elapsed, FirstRow time.Duration
}
