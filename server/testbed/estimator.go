package testbed

// Estimator replaces the planner's estimates. While one with Rows is chosen, a statement is planned each time that it runs.
// Either function may be nil. Sessions call them at the same time.
type Estimator struct {
	// Rows is asked about each scan, filter, join and grouping, and about each join that the search for an order considers.
	Rows func(s Settings, r Relation) float64
	// Observe is told, after EXPLAIN ANALYZE, the true count of each such node. It is not told of one that might have
	// yielded more: under a LIMIT, or below a join's runtime filter.
	Observe func(s Settings, r Relation, rows float64)
}

// Relation is a set of rows that a plan might compute.
type Relation struct {
	// Key spells its tables and conditions. It is the same whatever the order and the methods of its joins.
	Key string
	// Tables names those that it reads, in alphabetical order.
	Tables []string
	// Rows is the built-in estimate, given those for its inputs.
	Rows float64
}

// JoinOrder returns a join of all the leaves of a graph. Methods, and which side is hashed, are chosen afterwards.
type JoinOrder func(g JoinGraph) JoinTree

// JoinGraph is a group of joins, taken apart.
type JoinGraph interface {
	Settings
	// Leaves has a tree for each input, in the order that the query has them.
	Leaves() []JoinTree
	// Join returns nil if the trees overlap, or if joining them now would change the answer, as it can with outer, semi and anti joins.
	Join(a, b JoinTree) JoinTree
	// Linked reports whether Join gives a join with a condition, and not a cross product or nil.
	Linked(a, b JoinTree) bool
	// Cheapest is the built-in search. It returns nil if the trees cannot be joined without others.
	Cheapest(trees ...JoinTree) JoinTree
}

// JoinTree is one way to join some leaves.
type JoinTree interface {
	Rows() float64
	// Cost is the built-in model's, in rows of a sequential scan.
	Cost() float64
	Node() Node
}
