package testbed

// JoinMethod is another way to run an Inner, Left, Semi or Anti join that has equal keys. It proposes pairs of rows,
// and the server tests them. The server also gives it workers, and gives the scans on its left their runtime filters.
type JoinMethod struct {
	// Name is what EXPLAIN shows, and what disabled_rules takes.
	Name string
	// Cost prices a join, or returns +Inf to decline it. The cheapest method is used; see HashJoinCost.
	Cost func(s Settings, join Node) float64
	// Build reads the right input to its end. It is called once for each run, whatever the number of workers.
	Build func(right JoinInput) (JoinTable, error)
}

// HashJoinCost is the cost of the built-in hash join, in rows of a sequential scan.
func HashJoinCost(join Node) float64 {
	inputs := join.Inputs()
	return 2*inputs[0].Rows() + 10*inputs[1].Rows()
}

// JoinTable is what a JoinMethod has built.
type JoinTable interface {
	// Probe reads one worker's share of the left input to its end, and proposes every pair that matches, once.
	// Workers call it at the same time. It must return any error that it gets: that is also how it is stopped early.
	Probe(left JoinInput, out JoinOutput) error
}

// JoinInput is one side of a join. What its methods return is valid until their next call.
// The Resources of the right side last until all probes have ended.
type JoinInput interface {
	Resources
	// Next is that of an Operator. Its batches have one more column, at the end: an int8 hash of the keys, alike on both sides.
	Next() (*Batch, error)
	// NewBatch returns an empty batch with those columns.
	NewBatch() *Batch
	// Keys computes the join keys of a batch with those columns.
	Keys(*Batch) ([]*Vector, error)
}

// JoinOutput yields a join's rows. Its calls return once those have been read.
type JoinOutput interface {
	// Pairs proposes row lefts[i] of left with row rights[i] of right, for each i. There may be any number, and they need not match.
	// It sets matched[row] for each left row that has a match. An Inner join may pass nil.
	Pairs(left []*Vector, lefts []int32, right []*Vector, rights []int32, matched []bool) error
	// Finish takes left rows that have had all their pairs. A join that is not Inner must pass it each left row, once.
	Finish(left *Batch, matched []bool) error
}
