package window

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
)

// partitionStart is the number of a partition's first row, and of its first group of peers.
type partitionStart struct{ row, group int32 }

// position is the next row to compute.
type position struct {
	row              int32
	partition, peers builtin.Span
	// group numbers the row's peers among the partition's groups, which are those of starts in the span groups.
	group  int32
	groups builtin.Span
	// starts has the first row of each group of peers that the window holds, and the end of the last.
	starts *operator.PagedColumn
	// later has the partitions to come, and the end of the last.
	later []partitionStart
}

// settle moves on to the partition and the group that row is in.
func (p *position) settle() {
	switch p.row {
	case p.partition.End:
		p.partition, p.groups = builtin.Span{Start: p.row, End: p.later[0].row}, builtin.Span{Start: p.groups.End, End: p.later[0].group}
		p.later, p.group = p.later[1:], 0
	case p.peers.End:
		p.group++
	default:
		return
	}
	p.peers = builtin.Span{Start: p.row, End: p.groupStart(int64(p.group) + 1)}
}

// groupStart returns the first row of one of the partition's groups, or the nearer end of the partition if it has no such group.
func (p *position) groupStart(group int64) int32 {
	return int32(p.starts.Word(p.groups.Start + int32(min(max(group, 0), int64(p.groups.Len())))))
}
