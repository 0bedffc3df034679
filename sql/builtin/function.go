package builtin

import (
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Volatility says when two calls with equal arguments agree.
type Volatility uint8

// The volatilities, from least to most.
const (
	Immutable Volatility = iota // always
	Stable                      // within one statement
	Volatile                    // never
)

// CastContext says where a cast is applied.
type CastContext uint8

// The contexts. A cast is allowed in its own and in every later one.
const (
	NotACast CastContext = iota
	Implicit
	Assignment
	Explicit
)

// Types is the argument list of a signature.
type Types = []types.Type

// Function is one row of the table. At most one of Impl, Aggregate, Table and Window is set.
type Function struct {
	Name string // PostgreSQL's own: shards are sent this name
	Op   string // the operator that calls it, if any
	Args Types
	// Variadic lets the last argument repeat. The kernel gets each as an argument of its own.
	Variadic bool
	// Spreads marks the form that takes the repeated arguments as one array.
	Spreads    bool
	Result     types.Type
	Volatility Volatility
	// Infallible marks a function that raises no error, whatever its arguments. The planner may call it for rows that a query would not.
	// A cancelled statement, a lack of memory and a result past the 1 GB limit do not count.
	Infallible bool
	// OnlyOverflows marks arithmetic on numeric that fails only past 131,072 digits, which a few steps from columns of a stated precision cannot reach.
	OnlyOverflows bool
	// Divides marks such arithmetic that also fails if its second argument is zero.
	Divides bool
	// Cost is that of a call, where adding two integers costs 1. 0 stands for 1.
	// It is a rough guide, for short values: about 10 for a pass over a string, and 100 for a regular expression.
	Cost float32
	// Memoryless marks a volatile function that neither reads nor leaves anything that another call could see.
	Memoryless bool
	// OnSequence marks a volatile function that reads and leaves only the state of the sequence that its first argument names.
	OnSequence bool
	// Shippable marks a function that a shard may compute: every PostgreSQL gives our answers, on every platform.
	// That rules out powers and logarithms, whose last digits vary.
	// If it is stable, it reads no more of the session than the time zone and DateStyle. If it is volatile, it reads none of it.
	// Comparisons and immutable casts are marked when they are registered.
	Shippable bool
	// Prints marks a Shippable function that is stable only because it writes its arguments as text. A shard agrees with us on that for some types.
	Prints bool
	// Unsettled has the values of its first argument, in lower case, for which versions of PostgreSQL give different answers.
	Unsettled []string
	// ZoneArgument, unless 0, is the argument that names a time zone, counted from 1. A shard must have our rules for that zone.
	ZoneArgument uint8
	// Since is the first version of PostgreSQL that has it and gives our answers, if a shard may be older.
	Since uint8
	// SessionOnly marks a stable function that reads more of the session than a worker is given.
	SessionOnly bool
	// Configures marks a volatile function that changes the session's settings.
	Configures bool
	// Populates marks a function that fills a row of its site's Result type from text, and leaves domains unchecked.
	Populates bool
	// Elements marks the function whose rows are the elements of its argument.
	Elements bool
	// ReadsShape marks a function that reads only the dimensions of the array that is its first argument.
	ReadsShape bool
	// InPlace, if set, turns the array that is the first argument into the result, given the other arguments.
	// It may decline, and leave the array as it was.
	InPlace func(array *types.ExpandedArray, others []vector.Value) (done bool)
	// CalledOnNull passes NULL arguments to the kernel. Otherwise they make the result NULL.
	CalledOnNull bool
	// Cast makes this the cast from Args[0] to Result. Without an Impl, the value is unchanged.
	Cast CastContext
	// Compare is set on the comparisons of two types that share one order and one key encoding.
	// Indexes, hash joins, pruning and page skipping rely on that.
	Compare Comparison

	// TakesModifier marks a cast that makes a value of its site's Result, modifier and all.
	TakesModifier bool
	// Subscripts marks the function that x[i] calls, where x is no array. SetsPart takes x, i and a value to the changed x.
	Subscripts bool
	SetsPart   *Function

	// Extension names the one that it is a member of. Its name then means something only where that is installed.
	Extension string
	// Ctypes is set if it depends on which characters are letters, and on their case. It has the row for each ctype.
	Ctypes *[locale.Turkic + 1]*Function
	Ctype  locale.Ctype
	// MatchesText marks a function that looks for one string in another, which a nondeterministic collation cannot.
	MatchesText bool

	// Routine is set for a user's function, which only the session's own goroutine can run.
	Routine types.OID
	// Operator is the user's operator that one call of it was written as, if any.
	Operator types.OID
	// Omitted counts the last arguments of one call of it that were left to their defaults.
	Omitted int

	Impl      Impl
	Aggregate *Aggregate
	Table     *Table
	Window    WindowFunc
	Ranks     Rank
}

// Site is one place where a function is called.
type Site struct {
	Args    Types // as they are there, with no polymorphic type
	Result  types.Type
	Session Session
	// Ctype is set for a function that is declared WithCtypes.
	Ctype locale.Ctype
}

// Impl makes the kernel for a site. One goroutine uses it, so it may keep state, such as a
// compiled pattern. It may serve many statements, so it reads the session when called.
type Impl func(site *Site) Kernel

// Kernel sets the given rows of out from the same rows of args.
// out has just been reset, to a length that holds them. rows is not empty.
type Kernel func(out *vector.Vector, args []*vector.Vector, rows []int32) error

// Table is the implementation of a set-returning function.
type Table struct {
	// Columns lists the OUT parameters. Without them, there is one column of the type Result.
	Columns []types.Field
	New     func(site *Site) RowSource
}

// RowSource yields the rows of one call after another.
type RowSource interface {
	// Start begins a call. args stay valid until the next Start.
	Start(args []vector.Value) error
	// Next appends up to limit rows to out, and returns how many. 0 ends the call.
	Next(out []*vector.Vector, limit int) (int, error)
}

// Holder is a RowSource that has all the rows of a call in memory once it has started.
type Holder interface {
	// Size estimates that memory, in bytes.
	Size() int64
}

// Aggregate is the implementation of an aggregate function.
type Aggregate struct {
	// State lists the columns of a partial result, and may use the signature's polymorphic types.
	// An aggregate without them cannot be split between workers.
	State Types
	// Partial has, for each column of State, the SQL with which a shard computes it. Without it, shards compute only whole results.
	Partial []StatePart
	// WithinGroup marks an ordered-set aggregate. Its last argument is the one in WITHIN GROUP, and arrives sorted.
	WithinGroup bool
	// OnNoRows is its result for an empty group, or nil if only running it tells.
	OnNoRows *vector.Value
	// Extreme is Less for an aggregate that gives the least of its arguments, and Greater for the greatest.
	Extreme Comparison
	// Total is set if its State is the count of its rows, after their sum unless it is Count.
	Total Total
	New   func(site *Site) Accumulator
	// NewUnsorted, if set, stands in for New where the argument in WITHIN GROUP is not of kind Bytes, and takes rows in any order.
	NewUnsorted func(site *Site, descending bool) Accumulator
}

// Total is what an aggregate makes of the sum and the count of its rows.
type Total uint8

// The totals.
const (
	NoTotal Total = iota
	Count
	Sum
	Mean
)

// StatePart is a column of an aggregate's state, as a call of one of PostgreSQL's aggregates over the same rows.
type StatePart struct {
	Aggregate string
	// Arguments, if set, is the format that makes the call's arguments of the original one.
	Arguments string
	// Result, if set, is the format that makes the column of the call.
	Result string
}

// ZeroIfNull is the Result of a sum that is 0 for no rows.
const ZeroIfNull = "COALESCE(%s, 0)"

// Accumulator computes one aggregate for many groups, numbered from 0.
// In Add and Merge, row i belongs to group groups[i], or to group 0 if groups is nil.
// State and Result may be called at any time, and leave the groups as they were.
type Accumulator interface {
	// Grow adds empty groups until there are n.
	Grow(n int)
	// Add takes in rows. Unless the function is CalledOnNull, none has a NULL argument.
	Add(args []*vector.Vector, rows, groups []int32) error
	// Merge takes in rows that State wrote, those of empty groups included.
	Merge(state []*vector.Vector, rows, groups []int32) error
	// State appends the partial results of groups from to to-1.
	State(out []*vector.Vector, from, to int) error
	// Result appends the final results of groups from to to-1.
	Result(out *vector.Vector, from, to int) error
	// Size estimates the memory held, in bytes, in constant time.
	Size() int
}
