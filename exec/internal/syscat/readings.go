package syscat

import (
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/sql/types"
)

// Readings is what one statement has read of the statistics, so that its rows agree and each server is asked once.
type Readings struct {
	Own *counters.Database
	// OnShards has nil for a relation of which some server has not told.
	OnShards map[types.OID]*ShardCounts
	// Unreachable has the servers that could not be asked for sizes.
	Unreachable map[types.OID]bool
}

// ShardCounts is what servers have counted of a relation.
type ShardCounts struct {
	Scans      counters.Relation
	Live, Dead int64
}
