// Package testbed declares what a program can add to a server: Append policies, join methods, estimators, join orders,
// rewrite rules, operators, page allocators, functions, foreign-data wrappers and settings. Give them to server.Open or to launch.Main.
//
// Types go by PostgreSQL's internal names, such as "int4", "int8", "float8", "bool", "text" and "date".
// The interfaces that the server implements, such as Node, Planner and Schedule, may gain methods.
// A panic in an extension fails one statement, unless it is on a goroutine that the extension started itself.
package testbed

import (
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Extensions lists the additions. A name may not be one that is built in.
type Extensions struct {
	// Allocators are chosen by the setting page_allocator.
	Allocators map[string]func(Allocation) PageAllocator
	// Rules run in order. The setting disabled_rules switches one off.
	Rules      []Rule
	Functions  []Function
	Aggregates []Aggregate
	// Wrappers become available in a database with CREATE EXTENSION and their name.
	Wrappers map[string]Wrapper
	// AppendPolicies, Estimators and JoinOrders are chosen by the settings append_policy, estimator and join_order.
	AppendPolicies map[string]func(Settings) AppendPolicy
	Estimators     map[string]Estimator
	JoinOrders     map[string]JoinOrder
	// Rewrites run in order within their phases. The setting disabled_rules switches off one of these, or of JoinMethods.
	Rewrites    []Rewrite
	JoinMethods []JoinMethod
	Settings    []Setting
}

// Batch is up to MaxRows rows: those of the vectors Cols that the ascending list Rows selects.
// Whoever receives one may read it, but not write it.
//
// Offered are Cols, Rows, Len, Size, Reset, AppendRow, AppendRows and Clone.
type Batch = vector.Batch

// Vector is a column. Words has the integers, booleans (0 or 1), dates (days) and timestamps (microseconds)
// themselves. The word of a NULL, or of a row that is not selected, means nothing.
//
// Offered are Words, Size, Floats, Bytes, SetBytes, IsNull, SetNull, Value, Set, Append and AppendRows.
type Vector = vector.Vector

// Value is one value. One that comes from a Vector shares its memory, unless it is cloned.
//
// Offered are Word, Bytes, Null, Float and Clone.
type Value = vector.Value

// MaxRows is the most rows in a Batch.
const MaxRows = vector.MaxRows

// FloatValue returns a float4 or a float8.
func FloatValue(f float64) Value { return vector.FloatValue(f) }

// Errorf returns an error that the client gets with the given SQLSTATE. Any other error has XX000.
func Errorf(sqlstate, format string, args ...any) error {
	return pgerr.New(pgerr.Code(sqlstate), format, args...)
}

// Column is a column of a plan node or of a foreign table.
type Column struct {
	Name, Type string
	// ID is the same wherever a plan has the column. In a foreign table it is the position, from 0.
	ID int
}

// PageAllocator shares out the pages of one scan. Over all calls it returns each number from 0 to Pages-1 exactly once.
// Workers call it at the same time, but each from one goroutine. Any worker but number 0 may never call,
// and one that does goes on until it gets false, or the query stops.
type PageAllocator interface {
	Claim(worker int) (page int, ok bool)
}

// Allocation describes a scan to the maker of its PageAllocator.
type Allocation struct {
	Pages int
	// Workers is one more than the greatest number that a worker may have.
	Workers int
	// Chunk is the setting page_allocator_chunk.
	Chunk int
}
