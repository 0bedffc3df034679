package testbed

// Rewrite changes what a plan computes, and not its answer.
type Rewrite struct {
	// Name is what EXPLAIN (RULES) shows, and what disabled_rules takes.
	Name  string
	Phase Phase
	// Apply is shown each node once, inputs first. It returns nil, or a node with the same rows, in any order that n promised.
	// That has all of n's columns by their IDs, or else as many columns of the same types, in the same order.
	// It is not shown the nodes that find rows to lock or to change.
	Apply func(p Planner, n Node) Node
}

// Phase says when a Rewrite runs.
type Phase uint8

// The phases. The zero value is the one that most rules want.
const (
	// BeforeJoinOrder has filters in their scans, and subqueries turned into joins. A partitioned table is one Scan.
	BeforeJoinOrder Phase = iota
	// AfterBinding has the query as it was written, with constants folded.
	AfterBinding
	// AfterJoinOrder has the final order of joins, and an Append for each partitioned table.
	AfterJoinOrder
	// AfterMethods has join methods and indexes, and so the Keys of joins.
	AfterMethods
	// AfterPushdown has a ForeignScan for the work that each shard does. It is skipped in a statement that writes.
	AfterPushdown
)

// Planner builds plans and expressions. Neither is ever changed in place. What has no meaning, such as a call of
// an unknown function or a column that the input lacks, fails the statement with an error that names the rule.
type Planner interface {
	Settings

	// Ref reads a column.
	Ref(c Column) Expr
	// Const parses a value of a type.
	Const(typeName, text string) Expr
	// Call applies a built-in operator, function or aggregate, or one of "AND", "OR", "NOT", "IS NULL", "IS NOT NULL" and "COALESCE".
	Call(name string, args ...Expr) Expr
	// Cast converts to a built-in type.
	Cast(e Expr, typeName string) Expr
	// Replace copies an expression. Where with returns non-nil for a part, that stands in for it.
	Replace(e Expr, with func(Expr) Expr) Expr

	Filter(input Node, conditions ...Expr) Node
	// Project and Group yield a column for each expression, keys before aggregates. One that only reads a column keeps its ID.
	Project(input Node, values ...Expr) Node
	Group(input Node, keys, aggregates []Expr) Node
	// Join takes a JoinType. It yields the left columns and then the right ones, or only one side's for a semi or an anti join.
	Join(joinType string, left, right Node, conditions ...Expr) Node
	Sort(input Node, keys ...Key) Node
	// Limit takes expressions of type int8, or nil.
	Limit(input Node, count, offset Expr) Node
	// Append takes inputs with the same types in the same order, and yields the first one's columns.
	Append(inputs ...Node) Node
	// WithInputs returns a node like n, over other inputs that have the columns which it reads.
	WithInputs(n Node, inputs ...Node) Node
	// Copy returns a tree that has columns of its own, since no node may stand in a plan twice. It is for the phases before AfterMethods.
	Copy(n Node) Node
}
