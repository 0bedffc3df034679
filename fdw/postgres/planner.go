package postgres

import (
	"context"
	"fmt"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// maxTargets is the most entries of a select list, counting those that GROUP BY and ORDER BY add to it.
const maxTargets = 1664

// planner decides what servers do of one statement.
type planner struct {
	*wrapper
	ctx       context.Context
	statement *fdw.Statement
}

// Pushdown implements fdw.Wrapper.
func (w *wrapper) Pushdown(ctx context.Context, statement *fdw.Statement) plan.Pushdown {
	return planner{w, ctx, statement}
}

func (p planner) newSelection(server *catalog.Server) *selection {
	return &selection{
		computed: map[expr.ColumnID]*expr.Expr{}, aggregates: map[expr.ColumnID]aggregate{}, accepted: new([]*expr.Expr),
		isUTF8: func() bool { return p.isUTF8(server) },
	}
}

// CanEvaluate implements plan.Pushdown.
func (p planner) CanEvaluate(server *catalog.Server, e *expr.Expr) bool {
	_, ok := p.newSelection(server).accept(e)
	return ok
}

// Plan implements plan.Pushdown.
func (p planner) Plan(server *catalog.Server, tree plan.Node, columns []expr.Var) (*plan.ForeignScan, error) {
	s := p.newSelection(server)
	if !s.fold(tree) || len(columns)+len(s.groupBy)+len(s.orderBy) > maxTargets {
		return nil, nil
	}
	d := newDeparser(s)
	q := d.query(columns)
	// In a join, one table's rows could not be locked apart from the others'.
	if d.computesRowID || q.findsRows && len(d.scans) > 1 || len(d.args) > maxParameters || len(q.columns) > maxTargets {
		return nil, nil
	}
	// Rows are locked one partition after another, as on one server. At once, two statements could each get a shard first.
	q.async = s.lock == nil && s.modify == nil
	for _, scan := range d.scans {
		q.async = q.async && enabled("async_capable", scan.Relation.Options, server.Options)
	}
	if s.modify != nil {
		if err := checkUpdatable(server, d.scans[0].Relation, s.modify.Command); err != nil {
			return nil, err
		}
	}
	for _, arg := range d.args {
		q.parameterTypes = append(q.parameterTypes, uint32(arg.Type.OID))
	}
	if len(d.args) > 0 {
		q.parameterKey = fmt.Sprint(q.parameterTypes)
	}
	q.selection, q.vars, q.args = s, columns, d.args
	s.isUTF8 = nil // the plan outlives the statement
	return &plan.ForeignScan{Server: server, Pushed: tree, Vars: columns, Remote: q, Args: d.args}, nil
}
