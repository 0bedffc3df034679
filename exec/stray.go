package exec

import (
	"context"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// wholeScan returns a scan of all the columns of a local table.
func wholeScan(run *Run, table *plan.Relation) Operator {
	scan := &plan.Scan{Relation: table, Vars: table.Vars}
	for position := range table.Vars {
		scan.Positions = append(scan.Positions, position)
	}
	return builder{run: run, env: eval.Env{Session: run.Host}}.seqScan(scan)
}

// FindStray reports whether any row of a local table is within the bound of the given partition, or with
// inside unset, is not. That bound includes those of the partition's ancestors.
func FindStray(ctx context.Context, run *Run, table, partition *plan.Relation, inside bool) (found bool, err error) {
	bound, err := standalone(ctx, run, partition)
	if err != nil {
		return false, err
	}
	cols := make([]*vector.Vector, len(table.Vars))
	err = runAll(ctx, wholeScan(run, table), func(b *vector.Batch) error {
		for c, position := range partition.PositionsIn(table) {
			cols[c] = b.Cols[position]
		}
		strays, err := bound.strays(cols, b.Rows)
		found = found || inside && len(strays) < b.Len() || !inside && len(strays) > 0
		return err
	})
	return found, err
}
