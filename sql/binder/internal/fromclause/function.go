package fromclause

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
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
	columns []scope.Column
	// expands is set once a function needs fields.
	expands bool
}

func (b *Binder) functionItem(n *pg.RangeFunction, s *scope.Scope) (*Item, error) {
	name := cmp.Or(n.Alias.GetAliasname(), syntax.ColumnName(n.Functions[0].GetList().Items[0]))
	node := &plan.ProjectSet{Input: plan.OneRow(), Alias: name}
	scan := &functionScan{name: name, node: node, fields: &plan.Project{Input: node}}
	functions := splitUnnests(n.Functions)
	for _, function := range functions {
		written, defined := function.GetList().Items[0], function.GetList().Items[1].GetList()
		if len(n.Coldeflist) > 0 && (len(functions) > 1 || n.Ordinality || defined != nil) {
			return nil, pgerr.Syntax("this column definition list must be inside ROWS FROM()")
		}
		call, err := b.fromCall(written, s.Child().In("functions in FROM", scope.AllowSubqueries))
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
	item, err := b.derivedItem(scan.relation(), name, n.Alias, scope.KindFunction)
	src, result := item.Sources[0], node.Calls[0].Call.Type
	src.Scalar = len(scan.columns) == 1 && !result.IsRow()
	if result.Category == types.CategoryComposite {
		src.RowType = result
	}
	return item, err
}

// transitionItem reads a trigger's transition table, by a call that yields its rows.
func (b *Binder) transitionItem(rows *expr.Expr, n *pg.RangeVar) (*Item, error) {
	name := cmp.Or(n.Alias.GetAliasname(), n.Relname)
	node := &plan.ProjectSet{Input: plan.OneRow(), Alias: name}
	scan := &functionScan{name: name, node: node, fields: &plan.Project{Input: node}}
	if err := b.addRowFunction(scan, rows); err != nil {
		return nil, err
	}
	item, err := b.derivedItem(scan.relation(), name, n.Alias, scope.KindFunction)
	item.Sources[0].RowType = rows.Type
	return item, err
}

// addFunction adds a call and its columns. columnName is for a plain result that has no name of its own.
func (b *Binder) addFunction(scan *functionScan, call *expr.Expr, columnName string) (err error) {
	var fields []types.Field
	switch {
	case scalar.ReturnsSet(call) && len(call.Func.Table.Columns) > 0:
		fields = call.Func.Table.Columns
	case call.Type.IsRow():
		return b.addRowFunction(scan, call)
	default:
		fields = []types.Field{{Name: cmp.Or(b.Scalar.Routines.OutputName(call), columnName), Type: call.Type}}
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
	whole := b.Vars.For(call)
	row, err := b.Coercer.CheckedCall(whole.Expr(), call)
	if err != nil {
		return err
	}
	fields := make([]scope.Column, len(call.Type.Fields))
	for i, field := range call.Type.Fields {
		fields[i].Name, fields[i].Column = field.Name, catalog.ColumnID(field.ID)
	}
	used := b.Names.Stored.Fields(call.Type, "")
	for _, field := range scope.SlotsOf(fields, b.Names.Stored.RowOf(call.Type.Base())) {
		if scope.IsPlaceholder(field) {
			scan.columns = append(scan.columns, field)
			continue
		}
		v := b.addScanColumn(scan, used[0].Name, call.Type.Fields[used[0].Index].Type)
		scan.fields.Add(v, coerce.FieldAt(row, used[0].Index))
		used = used[1:]
	}
	scan.expands = true
	scan.node.Calls = append(scan.node.Calls, plan.SetCall{Call: call, Vars: []expr.Var{whole}})
	return nil
}

func (b *Binder) addScanColumn(scan *functionScan, name string, t types.Type) expr.Var {
	c := b.Vars.NewColumn(scan.name, name, t)
	scan.columns = append(scan.columns, c)
	return c.Var
}

func (scan *functionScan) relation() *scope.Relation {
	if !scan.expands {
		return &scope.Relation{Node: scan.node, Columns: scan.columns}
	}
	for _, v := range scan.node.Columns() {
		scan.fields.Add(v, v.Expr())
	}
	return &scope.Relation{Node: scan.fields, Columns: scan.columns}
}

// fromCall binds a function in FROM, which alone may return a set.
func (b *Binder) fromCall(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	n := node.GetFuncCall()
	if n == nil || n.Over != nil {
		return b.Scalar.Settled(node, s)
	}
	call, err := b.Scalar.PlainCall(n, s)
	if err == nil && call.Op == expr.Call && call.Func.Aggregate != nil {
		err = pgerr.New(pgerr.GroupingError, "aggregate functions are not allowed in %s", s.Clause)
	}
	return call, pgerr.At(err, n.Location)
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

// withDefinedColumns applies a column definition list, which may be empty, to a function in FROM.
func (b *Binder) withDefinedColumns(call *expr.Expr, definitions []*pg.Node) (*expr.Expr, error) {
	hasColumns := scalar.ReturnsSet(call) && len(call.Func.Table.Columns) > 0 ||
		call.Op == expr.Call && call.Func.Routine != 0 && call.Type.Is(types.Record) && call.Type.Fields != nil
	switch open := call.Type.Is(types.Record) && !hasColumns; {
	case len(definitions) == 0 && !open:
		return call, nil
	case hasColumns:
		return nil, pgerr.Syntax("a column definition list is redundant for a function with OUT parameters")
	case call.Type.Category == types.CategoryComposite:
		return nil, pgerr.Syntax("a column definition list is redundant for a function returning a named composite type")
	case !open:
		return nil, pgerr.Syntax(`a column definition list is only allowed for functions returning "record"`)
	case len(definitions) == 0 && call.Type.Fields != nil && call.Op != expr.Call:
		return call, nil
	case len(definitions) == 0:
		return nil, pgerr.Syntax(`a column definition list is required for functions returning "record"`)
	}
	var fields []types.Field
	for _, node := range definitions {
		def := node.GetColumnDef()
		t, err := b.Names.Type(def.TypeName)
		if err == nil {
			t, err = b.Names.Collated(t, def.CollClause.GetCollname())
		}
		if err != nil {
			return nil, err
		}
		if t.Category == types.CategoryPseudo || t.Is(types.Unknown) {
			return nil, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, def.Colname, t)
		}
		if slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == def.Colname }) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column name "%s" specified more than once`, def.Colname)
		}
		fields = append(fields, types.Field{Name: def.Colname, Type: t})
	}
	defined := types.RecordOf(fields)
	known := call.Type.Fields
	if known != nil && !slices.EqualFunc(known, fields, func(a, b types.Field) bool { return a.Type.Is(b.Type) }) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	return call.WithType(defined), nil
}
