package testbed

// Kind is what a Node does.
type Kind string

// The kinds. Other stands for all the rest.
const (
	Scan        Kind = "Scan"
	ForeignScan Kind = "ForeignScan"
	Filter      Kind = "Filter"
	Project     Kind = "Project"
	Sort        Kind = "Sort"
	Grouping    Kind = "Grouping"
	Join        Kind = "Join"
	Append      Kind = "Append"
	Limit       Kind = "Limit"
	Other       Kind = "Other"
)

// Node is a step of a plan. It is valid while its statement is being planned. A method gives nothing for a Kind that it does not name.
type Node interface {
	Kind() Kind
	// Columns lists what it yields. A Grouping yields its keys, and then its aggregates.
	Columns() []Column
	// Inputs is nil if the node has none, or if they cannot run without it.
	Inputs() []Node
	// Table names what a Scan reads.
	Table() string
	// Keys are those by which a Sort orders, a Grouping groups, or a Join matches one of its inputs. A Join has none before its method is chosen.
	Keys(input int) []Key
	// Conditions are what the rows of a Filter or a Scan must meet, or the pairs of a Join beside equal keys.
	Conditions() []Expr
	// JoinType is a Join's, as EXPLAIN shows it: "Inner", "Left", "Semi", "Right Anti" and so on.
	JoinType() string
	// Values has what a Project computes for each column.
	Values() []Expr
	// Aggregates has the calls of a Grouping. plain is false, and there are none, if one has DISTINCT, ORDER BY or FILTER,
	// or if the node does only a phase of the work.
	Aggregates() (calls []Expr, plain bool)
	// Bounds are those of a Limit. Either may be nil. withTies says that it also yields the rows that tie with its last.
	Bounds() (count, offset Expr, withTies bool)

	// Rows is the planner's estimate.
	Rows() float64
	// Groups estimates how many distinct values some expressions have among its rows.
	Groups(keys ...Expr) float64
	// Unique reports whether no two rows are known to agree on some columns, unless one of those is NULL.
	Unique(columns ...Column) bool
	// NotNull reports whether an expression over its columns is known never to be NULL.
	NotNull(e Expr) bool
	// Ordering has the keys that its rows are known to be sorted by.
	Ordering() []Key
	// Provides reports whether it yields every column that some expressions read.
	Provides(exprs ...Expr) bool
	// Volatile reports whether two runs of it, with the nodes below it, may differ or leave a trace.
	Volatile() bool
	// Remote reports whether it, or a node below it, reads another server.
	Remote() bool
	// String is the plan as EXPLAIN shows it.
	String() string
}

// Key is one term of an ordering, a grouping or a match.
type Key struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Expr is an expression of a Node: a column, a constant, a call, or something else that can only be moved whole.
type Expr interface {
	Type() string
	// Column returns the column that it only reads, if it does.
	Column() (c Column, ok bool)
	// Constant returns its value, if it is one. A literal of a cached statement may have become a parameter, which is not.
	Constant() (v Value, ok bool)
	// Op is the name by which Planner.Call would make it, such as "<", "sum" or "AND", or else "".
	Op() string
	// Args are those of its Op.
	Args() []Expr
	// Columns lists all that it reads.
	Columns() []Column
	Equal(other Expr) bool
	// Volatile reports whether two evaluations for one row may differ. It must then be computed just as often as it was.
	Volatile() bool
	// CanFail reports whether it may raise an error. It must then not be computed for a row that the query would have skipped.
	CanFail() bool
	// String is its SQL.
	String() string
}
