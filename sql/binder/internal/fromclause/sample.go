package fromclause

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/extension/tsmsystemrows"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// sampleRuns has, for each method, how many neighbouring rows are taken or left together. For SYSTEM that is about a page of PostgreSQL's.
var sampleRuns = map[string]int64{"bernoulli": 1, "system": 64}

// sampledItem binds a table with TABLESAMPLE, which is a filter on the IDs of its rows.
func (b *Binder) sampledItem(n *pg.RangeTableSample, s, lateral *scope.Scope) (*Item, error) {
	item, err := b.Item(n.Relation, s, lateral)
	if err != nil {
		return nil, err
	}
	rows, method := item.Sources[0].Rows, strings.TrimPrefix(strings.Join(syntax.Strings(n.Method), "."), "pg_catalog.")
	name, _ := syntax.DottedName(syntax.Strings(n.Method)) // a bad name means no method
	counted := name.Name == tsmsystemrows.Method && b.Names.Members(name) != nil
	switch {
	case rows == nil || rows.Relation.Kind != catalog.Sharded && rows.Relation.Kind != catalog.Heap && rows.Relation.Kind != catalog.Partitioned:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views").
			At(syntax.Location(n.Relation))
	case sampleRuns[method] == 0 && !counted:
		return nil, pgerr.New(pgerr.UndefinedObject, "tablesample method %s does not exist", method).At(n.Location)
	case len(n.Args) != 1:
		return nil, pgerr.New(pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args)).At(n.Location)
	case !b.Names.IsLocal(rows.Relation) && !rows.Relation.IsDistributed():
		return nil, pgerr.Unsupported("TABLESAMPLE on a table with foreign partitions or children")
	case counted && n.Repeatable != nil:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "tablesample method %s does not support REPEATABLE", method).At(n.Location)
	case counted:
		return item, b.takeRows(item, name, n.Args[0], s)
	}
	id := rows.RowID.Expr()
	if rows.Relation.IsDistributed() { // the ID of a shard's row does not last, so its values stand in
		text := expr.New(expr.ViaText, types.Text, expr.New(expr.Row, rows.Relation.Row, expr.Exprs(rows.Vars)...))
		if id, err = b.Coercer.Call("hashtextextended", text, expr.NewInt8(0)); err != nil {
			return nil, err
		}
	}
	percent, err := b.sampleArgument(n.Args[0], s, types.Float4, "TABLESAMPLE")
	if err != nil {
		return nil, err
	}
	seed, err := b.sampleArgument(n.Repeatable, s, types.Float8, "REPEATABLE")
	taken := expr.NewCall(sessionfuncs.InSample, id, rows.TableOID.Expr(), expr.NewInt8(sampleRuns[method]), percent, seed)
	item.Node = plan.NewFilter(item.Node, []*expr.Expr{taken})
	return item, err
}

// takeRows keeps a number of an item's rows: the first of them, once their runs are shuffled.
func (b *Binder) takeRows(item *Item, method catalog.QualifiedName, size *pg.Node, s *scope.Scope) error {
	count, err := b.sampleArgument(size, s, types.Int8, "TABLESAMPLE")
	if err != nil {
		return err
	}
	seed, err := b.sampleArgument(nil, s, types.Float8, "")
	if err != nil {
		return err
	}
	rows, checked := item.Sources[0].Rows, b.Names.Members(method)[0]
	order := expr.NewCall(sessionfuncs.SampleOrder, rows.RowID.Expr(), rows.TableOID.Expr(), expr.NewInt8(sampleRuns["system"]), seed)
	item.Node = &plan.Limit{Input: &plan.Sort{Input: item.Node, Keys: []plan.SortKey{{Expr: order}}}, Count: expr.NewCall(checked, count)}
	return b.Names.NoteCall(method, checked)
}

// sampleArgument binds a value that is computed once for a scan. A missing one is random.
func (b *Binder) sampleArgument(node *pg.Node, s *scope.Scope, t types.Type, construct string) (e *expr.Expr, err error) {
	if node == nil {
		e, err = b.Coercer.Call("random")
	} else {
		e, err = b.Scalar.Typed(node, s.Child().In("functions in FROM", scope.AllowSubqueries), t, construct)
	}
	if err != nil || !e.Volatile() || e.HasOp(expr.Outer) {
		return e, err
	}
	value := b.Vars.For(e)
	once := expr.New(expr.Subquery, t)
	once.Plan = &plan.Subquery{Result: value, Input: &plan.Project{Input: plan.OneRow(), Vars: []expr.Var{value}, Exprs: []*expr.Expr{e}}}
	return once, nil
}
