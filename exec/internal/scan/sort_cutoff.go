package scan

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// withCutoffStages adds those that drop the rows past the cutoff of the Sort above: one for its first key, and one for
// all, so that later keys are decoded only where the first is close. An expression waits for the scan's conditions, which may guard it.
func withCutoffStages(b operator.Builder, n *plan.Scan, stages []scanStage) []scanStage {
	stage := func(keys []plan.SortKey) scanStage {
		values, test := ordering.NewKeys(b.Over(n.Vars), keys), &ordering.CutoffTest{Cutoff: b.Cutoff}
		return scanStage{
			reads: columnsIn(n, expr.Columns(plan.KeyExprs(keys)...)), active: b.Cutoff.IsSet,
			holds: func(cols []*vector.Vector, rows []int32) ([]int32, error) {
				columns, err := values.Eval(cols, rows)
				if err != nil {
					return nil, err
				}
				return test.Narrow(columns, rows), nil
			},
		}
	}
	if len(n.CutoffKeys) == 0 {
		return stages
	}
	at := len(stages)
	if e := n.CutoffKeys[0].Expr; e.Bare().Op == expr.Column && ordering.IsNormal(e.Type) {
		at = 0
	}
	if stages = slices.Insert(stages, at, stage(n.CutoffKeys[:1])); len(n.CutoffKeys) > 1 {
		stages = append(stages, stage(n.CutoffKeys))
	}
	return stages
}

// pageCutoff rules out the pages whose bounds are all past the cutoff.
type pageCutoff struct {
	cutoff    *ordering.Cutoff
	column    storage.ColumnID
	direction types.Direction
}

// newPageCutoff returns nil unless the first key is a column that pages have bounds for.
func newPageCutoff(b operator.Builder, n *plan.Scan) *pageCutoff {
	if len(n.CutoffKeys) == 0 {
		return nil
	}
	key := n.CutoffKeys[0].Expr.Bare()
	if key.Op != expr.Column || key.Type.Kind != vector.Int {
		return nil
	}
	position := n.Positions[expr.Position(n.Vars, key.ID)]
	if position < 0 {
		return nil
	}
	return &pageCutoff{b.Cutoff, stored.Column(n.Relation, position).ID, n.CutoffKeys[0].Direction}
}

func (p *pageCutoff) wanted() storage.Range {
	least, greatest, orNull := p.cutoff.Words(p.direction)
	return storage.Range{Column: p.column, Least: least, Greatest: greatest, OrNull: orNull}
}
