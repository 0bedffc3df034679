package builtin

import (
	"github.com/tributarydb/tributary/sql/vector"
)

// WindowFunc computes a window function for one row.
type WindowFunc func(*WindowRow) (vector.Value, error)

// Rank says whether a window function counts what comes before its row, and so grows along a partition and reads no later row.
type Rank uint8

// The kinds of rank.
const (
	NoRank Rank = iota
	// RowRank counts rows, and DenseRank groups of peers.
	RowRank
	DenseRank
)

// Span is the rows from Start to End-1.
type Span struct{ Start, End int32 }

// Len is the number of rows.
func (s Span) Len() int32 { return max(0, s.End-s.Start) }

// WindowColumn is an argument's values for the rows of a window, in memory or on disk.
type WindowColumn interface {
	Value(row int32) vector.Value
}

// WindowRow is the current row of a window. All rows are indexes into Args.
type WindowRow struct {
	Args             []WindowColumn
	Row              int32
	Partition, Peers Span
	// Group counts the groups of peers before Peers in the partition.
	Group int32
	// Frame has gaps where rows are excluded. Some of its spans may be empty.
	Frame [3]Span
}
