package catalog

import (
	"github.com/tributarydb/tributary/sql/types"
)

// Statistics is what CREATE STATISTICS declares. It is recorded only: the planner takes its own samples. Its scope is a schema.
type Statistics struct {
	Header
	Table types.OID
	// Kinds has PostgreSQL's letter for each.
	Kinds string
	// Keys has the plain columns, in the table's order, and then the expressions.
	Keys []Expression
	// Target is -1 for the default.
	Target int32
}

// Class implements Object.
func (*Statistics) Class() Class { return ClassStatistics }

// References implements Object.
func (s *Statistics) References() []types.OID {
	oids := []types.OID{s.Table}
	for _, key := range s.Keys {
		oids = append(oids, key.Objects...)
	}
	return oids
}
