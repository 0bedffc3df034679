package window

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
)

// partitionStart is the number of a partition's first row, and of its first group of peers.
type partitionStart struct{ row, group int32 }

// position is where a row stands.
type position struct {
	partition, peers builtin.Span
	// groups is the partition's groups of peers, among all that the window holds. group numbers the row's within the partition.
	groups builtin.Span
	group  int32
}

// stretch is the rows that the calls are working on: at most a batch of those that the window holds.
type stretch struct {
	builtin.Span
	// positions has that of each row.
	positions []position
	// starts has the first row of each group of peers that the window holds, and the end of the last.
	starts *operator.PagedColumn
	// later has the partitions to come, and the end of the last.
	later []partitionStart
}

// advance moves on to the rows from its end up to another.
func (s *stretch) advance(end int32) {
	var at position
	if len(s.positions) > 0 {
		at = s.positions[len(s.positions)-1]
	}
	s.Start, s.End, s.positions = s.End, end, s.positions[:0]
	for row := s.Start; row < end; row++ {
		if row == at.peers.End {
			if at.group++; row == at.partition.End {
				next := s.later[0]
				at.partition, at.groups = builtin.Span{Start: row, End: next.row}, builtin.Span{Start: at.groups.End, End: next.group}
				s.later, at.group = s.later[1:], 0
			}
			at.peers = builtin.Span{Start: row, End: int32(s.starts.Word(at.groups.Start + at.group + 1))}
		}
		s.positions = append(s.positions, at)
	}
}

// groupStart returns the first row of the group some steps from a row's, or the nearer end of the partition if it has no such group.
func (s *stretch) groupStart(at *position, steps int64) int32 {
	return int32(s.starts.Word(at.groups.Start + int32(min(max(int64(at.group)+steps, 0), int64(at.groups.Len())))))
}
