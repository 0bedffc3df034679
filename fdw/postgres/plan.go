package postgres

import (
	"context"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// maxExpressionArgs leaves room in a Bind for the arguments of a query's other expressions.
const maxExpressionArgs = sqlgen.MaxParameters / 4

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

// CanEvaluate implements plan.Pushdown.
func (p planner) CanEvaluate(server *catalog.Server, e *expr.Expr) bool {
	needs, ok := shippable.Expr(e)
	return ok && sqlgen.Parameters(e) <= maxExpressionArgs && p.meets(server, needs)
}

// Plan implements plan.Pushdown.
func (p planner) Plan(server *catalog.Server, tree plan.Node, columns []expr.Var) (*plan.ForeignScan, error) {
	needs, ok := shippable.Plan(tree)
	if !ok {
		return nil, nil
	}
	source := sqlgen.Build(tree, columns)
	if source == nil || len(source.Scans()) == 0 || !p.meets(server, needs) {
		return nil, nil
	}
	text := source.Print(sqlgen.Variant{})
	if text == nil {
		return nil, nil
	}
	q := newQuery(source, text, needs)
	if needs.TimeFormat {
		q.zone = zoneOf(p.statement.Settings)
	}
	// Rows are locked one partition after another, as on one server. At once, two statements could each get a shard first.
	q.async = !source.ForWrite()
	for _, scan := range source.Scans() {
		q.async = q.async && option.Enabled("async_capable", scan.Relation.Options, server.Options)
	}
	if write, ok := tree.(*plan.Modify); ok {
		if err := checkUpdatable(server, source.Scans()[text.Target].Relation, write.Command); err != nil {
			return nil, err
		}
	}
	return &plan.ForeignScan{Server: server, Pushed: tree, Vars: columns, Remote: q, Args: text.Args}, nil
}

func checkUpdatable(server *catalog.Server, table *plan.Relation, command plan.Command) error {
	if option.Enabled("updatable", table.Options, server.Options) {
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
		`foreign table "%s" does not allow %ss`, table.Name, strings.ToLower(command.String()))
}
