package testbed

// Function is a scalar function that gives NULL if any argument is NULL. Several may share a name.
// It is never sent to a shard.
type Function struct {
	Name   string
	Args   []string
	Result string
	// Volatile says that equal arguments may give different results. Otherwise workers may call it at the same time.
	Volatile bool
	// Kernel sets the given rows of out from the same rows of args.
	Kernel func(out *Vector, args []*Vector, rows []int32) error
}

// Aggregate is an aggregate function that skips the rows where any argument is NULL.
type Aggregate struct {
	Name   string
	Args   []string
	Result string
	// State lists the types of a partial result, which lets workers share the rows. New must then return a Merger.
	State []string
	New   func() Accumulator
}

// Accumulator computes an aggregate for many groups, numbered from 0.
type Accumulator interface {
	// Grow adds empty groups until there are n.
	Grow(n int)
	// Add takes in rows. Row i belongs to group groups[i].
	Add(args []*Vector, rows, groups []int32) error
	// Result appends the results of groups from to to-1, and leaves them as they were.
	Result(out *Vector, from, to int) error
	// Size estimates the memory held, in bytes.
	Size() int
}

// Merger is an Accumulator whose work can be split.
type Merger interface {
	Accumulator
	// State is Result for partial results, with a vector for each of the Aggregate's State.
	State(out []*Vector, from, to int) error
	// Merge is Add for rows that State wrote, those of empty groups included.
	Merge(state []*Vector, rows, groups []int32) error
}
