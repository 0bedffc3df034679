package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// functionScan is the functions of one FROM item, while they are bound.
type functionScan struct {
	name string
	node *plan.ProjectSet
	// fields takes apart the one column of each function that returns rows.
	fields  *plan.Project
	columns []column
	// expands is set once a function needs fields.
	expands bool
}

func (b *Binder) functionItem(n *pg.RangeFunction, s *scope) (*fromItem, error) {
	name := cmp.Or(n.Alias.GetAliasname(), syntax.ColumnName(n.Functions[0].GetList().Items[0]))
	node := &plan.ProjectSet{Input: plan.OneRow(), Alias: name}
	scan := &functionScan{name: name, node: node, fields: &plan.Project{Input: node}}
	functions := splitUnnests(n.Functions)
	for _, function := range functions {
		written, defined := function.GetList().Items[0], function.GetList().Items[1].GetList()
		if len(n.Coldeflist) > 0 && (len(functions) > 1 || n.Ordinality || defined != nil) {
			return nil, errSyntax("this column definition list must be inside ROWS FROM()")
		}
		call, err := b.fromCall(written, s.child().in("functions in FROM", subqueries))
		if err == nil {
			call, err = b.withDefinedColumns(call, slices.Concat(n.Coldeflist, defined.GetItems()))
		}
		if err != nil {
			return nil, err
		}
		columnName := name
		if len(functions) > 1 {
			columnName = syntax.ColumnName(written)
		}
		if err := b.addFunction(scan, call, columnName); err != nil {
			return nil, err
		}
	}
	if n.Ordinality {
		node.Ordinality = b.addScanColumn(scan, "ordinality", types.Int8)
	}
	item, err := b.derivedItem(scan.relation(), name, n.Alias, kindFunction)
	src, result := item.sources[0], node.Calls[0].Call.Type
	src.scalar = len(scan.columns) == 1 && !result.IsRow()
	if result.Category == types.CategoryComposite {
		src.rowType = result
	}
	return item, err
}

// addFunction adds a call and its columns. columnName is for a plain result that has no name of its own.
func (b *Binder) addFunction(scan *functionScan, call *expr.Expr, columnName string) (err error) {
	var fields []types.Field
	switch {
	case returnsSet(call) && len(call.Func.Table.Columns) > 0:
		fields = call.Func.Table.Columns
	case call.Type.IsRow():
		return b.addRowFunction(scan, call)
	default:
		fields = []types.Field{{Name: cmp.Or(b.outputName(call), columnName), Type: call.Type}}
	}
	set := plan.SetCall{Call: call}
	for _, field := range fields {
		if field.Type.Polymorphic() {
			if field.Type, err = typing.ActualIn(call, field.Type); err != nil {
				return err
			}
		}
		set.Vars = append(set.Vars, b.addScanColumn(scan, field.Name, field.Type))
	}
	scan.node.Calls = append(scan.node.Calls, set)
	return nil
}

func (b *Binder) addRowFunction(scan *functionScan, call *expr.Expr) error {
	whole := b.names.For(call)
	row, err := checkedCall(whole.Expr(), call)
	if err != nil {
		return err
	}
	fields := make([]column, len(call.Type.Fields))
	for i, field := range call.Type.Fields {
		fields[i].Name, fields[i].Column = field.Name, catalog.ColumnID(field.ID)
	}
	used := b.view.fields(call.Type, "")
	for _, field := range slotsOf(fields, b.view.rowOf(call.Type.Base())) {
		if isPlaceholder(field) {
			scan.columns = append(scan.columns, field)
			continue
		}
		v := b.addScanColumn(scan, used[0].name, call.Type.Fields[used[0].index].Type)
		scan.fields.Add(v, fieldAt(row, used[0].index))
		used = used[1:]
	}
	scan.expands = true
	scan.node.Calls = append(scan.node.Calls, plan.SetCall{Call: call, Vars: []expr.Var{whole}})
	return nil
}

func (b *Binder) addScanColumn(scan *functionScan, name string, t types.Type) expr.Var {
	c := b.newColumn(scan.name, name, t)
	scan.columns = append(scan.columns, c)
	return c.Var
}

func (scan *functionScan) relation() *relation {
	if !scan.expands {
		return &relation{node: scan.node, columns: scan.columns}
	}
	for _, v := range scan.node.Columns() {
		scan.fields.Add(v, v.Expr())
	}
	return &relation{node: scan.fields, columns: scan.columns}
}

// fromCall binds a function in FROM, which alone may return a set.
func (b *Binder) fromCall(node *pg.Node, s *scope) (*expr.Expr, error) {
	n := node.GetFuncCall()
	if n == nil || n.Over != nil {
		return b.settled(node, s)
	}
	call, err := b.plainCall(n, s)
	if err == nil && call.Op == expr.Call && call.Func.Aggregate != nil {
		err = errGrouping("aggregate functions are not allowed in %s", s.clause)
	}
	return call, at(err, n.Location)
}

// splitUnnests turns unnest(a, b) among the functions of a FROM item into unnest(a), unnest(b).
func splitUnnests(functions []*pg.Node) (split []*pg.Node) {
	for _, function := range functions {
		parts := function.GetList().Items
		n := parts[0].GetFuncCall()
		if len(n.GetArgs()) < 2 || !slices.Equal(syntax.Strings(n.Funcname), []string{"unnest"}) ||
			n.FuncVariadic || n.AggDistinct || n.AggOrder != nil || n.AggFilter != nil || n.Over != nil {
			split = append(split, function)
			continue
		}
		for _, arg := range n.Args {
			split = append(split, pg.MakeListNode([]*pg.Node{pg.MakeFuncCallNode(n.Funcname, []*pg.Node{arg}, n.Location), parts[1]}))
		}
	}
	return split
}
