package testbed

import "time"

// AppendPolicy schedules the children of an Append that reads other servers. One is made for each run.
// The server owns the goroutines and the queues, so no policy can lose a row. It calls a policy from one goroutine at a time.
type AppendPolicy interface {
	// Choose returns the child to read next, which is started if it is Waiting, or else Wait. It may not return one that is Done.
	// It is called when the Append opens, and for each batch that is wanted. If the choice has no rows to read,
	// it is called again as soon as any child has yielded a batch or has ended.
	Choose(Schedule) int
}

// Wait is the choice of no child. Waiting when no child can make progress fails the statement.
const Wait = -1

// Schedule is one run of an Append. It is valid during a call of Choose.
type Schedule interface {
	Counters
	// Children lists those that have not been pruned. Each keeps its number throughout the run.
	Children() []Child
	// Wanted is how many more rows the LIMIT above can take, or math.MaxInt64 if there is none. A filter or a join between may drop some.
	Wanted() int64
	// Start runs a Waiting child in the background, until it is prefetch_depth batches ahead of the reader.
	Start(child int)
	// Cancel stops a child, drops its rows and makes it Waiting again. It reports false, and does nothing, if the child is Waiting or Done or has been read from.
	Cancel(child int) bool
	// WakeAfter has Choose called again by then, if the Append is still waiting.
	WakeAfter(time.Duration)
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

// Child has the live figures of one input of an Append.
type Child struct {
	// Table is the first that it reads, and Server is where, or "".
	Table, Server string
	// Local is set if it cannot run in the background. It works only while it is chosen, and can be chosen at any time.
	Local bool
	// Estimate is the planner's guess at its rows.
	Estimate float64
	State    ChildState
	// Rows counts those that it has yielded, and Read those of them that have been read.
	Rows, Read int64
	// Elapsed is how long it has been Running. FirstRow is the time to its first row, or to its end if it had none, and is 0 until then.
	Elapsed, FirstRow time.Duration
}

// Ready reports whether choosing the child would not wait for another server.
func (c Child) Ready() bool { return c.Rows > c.Read || c.Local && c.State != Done }
