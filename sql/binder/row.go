package binder

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// rowOf makes a row of some targets, whose types are settled.
func rowOf(targets []target) *expr.Expr {
	fields, values := make([]types.Field, len(targets)), make([]*expr.Expr, len(targets))
	for i, t := range targets {
		fields[i], values[i] = types.Field{Name: t.Name, Type: t.value.Type}, t.value
	}
	return expr.New(expr.Row, types.RecordOf(fields), values...)
}

// row binds ROW(...) as a value.
func (b *Binder) row(n *pg.RowExpr, s *scope) (*expr.Expr, error) {
	values, err := b.expanded(n.Args, s)
	if len(values) > maxTargets {
		return nil, pgerr.New(pgerr.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets)
	}
	targets := make([]target, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		targets[i].Name = fmt.Sprint("f", i+1)
		open := unknown(values[i].Type) && (values[i].Op != expr.Param || unknown(b.Params.Types[values[i].Index]))
		targets[i].value, err = b.settle(values[i])
		if open {
			if b.settledFields == nil {
				b.settledFields = map[*expr.Expr]*expr.Expr{}
			}
			b.settledFields[targets[i].value] = values[i]
		}
	}
	if err != nil {
		return nil, err
	}
	return rowOf(targets), nil
}

// wholeRow binds the name of something in FROM as a value.
func (b *Binder) wholeRow(parts []string, s *scope) (*expr.Expr, error) {
	src, owner, err := b.findSource(parts, s)
	if err != nil {
		return nil, err
	}
	columns := src.columns
	if src.all != nil {
		columns = src.all
	}
	targets := make([]target, len(columns))
	for i, c := range columns {
		c.need.read(c.Column)
		if src.rowType.Def == nil { // a named row type follows its table
			b.view.noteUse(&c)
		}
		targets[i] = target{Output: c.Output, value: b.bring(c.Expr(), owner, s)}
	}
	row := rowOf(targets)
	if t := src.rowType; t.Def != nil && len(t.Fields) == len(targets) {
		row.Type = t
	}
	switch {
	case src.scalar:
		return targets[0].value, nil
	case src.rows == nil && src.kind == "":
		return nil, pgerr.Unsupported("a whole-row reference in %s", s.clause)
	case !src.nullable:
		return row, nil
	case src.rows == nil && src.kind == kindJoin:
		return nil, pgerr.Unsupported("a whole-row reference to a join on the nullable side of an outer join")
	default: // a row that an outer join made up is NULL itself
		found := expr.New(expr.IsNotNull, types.Bool, b.bring(b.presence(src), owner, s))
		return expr.New(expr.Case, row.Type, found, row, expr.NewNull(row.Type)), nil
	}
}

func fieldAt(row *expr.Expr, i int) *expr.Expr {
	if row.Op == expr.Row {
		return row.Args[i]
	}
	e := expr.New(expr.Field, row.Type.Fields[i].Type, row)
	e.Index = i
	return e
}

// fieldNamed binds (row).name. If there is no such field, it is the call name(row).
func (b *Binder) fieldNamed(row *expr.Expr, name string) (*expr.Expr, error) {
	if b.stored != nil && row.Type.Category == types.CategoryComposite {
		if i := slices.IndexFunc(row.Type.Fields, func(f types.Field) bool { return storedName(f.ID) == name }); i >= 0 {
			return fieldAt(row, i), nil
		}
	}
	found := b.view.fields(row.Type, name)
	if _, isCast := types.ByName(name); len(found) == 0 && (!isCast || !row.Type.IsRow()) {
		qualified := catalog.QualifiedName{Name: name}
		call, r, err := b.routineCall(qualified, b.routines(qualified), nil, callArguments{values: []*expr.Expr{row}})
		if call != nil && r.Kind == catalog.Function && !r.ReturnsSet {
			return call, err
		}
		if call, err := b.call(name, row); err == nil && (call.Func == nil || call.Func.Impl != nil) {
			return call, nil
		}
	}
	if !row.Type.IsRow() {
		return nil, pgerr.New(pgerr.WrongObjectType,
			"column notation .%s applied to type %s, which is not a composite type", name, row.Type.Plain())
	}
	switch {
	case len(found) == 0 && row.Type.UserDefined():
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, row.Type)
	case len(found) == 0:
		return nil, pgerr.New(pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	case len(found) > 1:
		return nil, pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
	}
	return fieldAt(row, found[0].index), nil
}

// allFields expands (x).*.
func (b *Binder) allFields(n *pg.A_Indirection, s *scope) (targets []target, err error) {
	row, err := b.indirection(&pg.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]}, s)
	if err != nil {
		return nil, err
	}
	return b.fieldsOf(row)
}

func (b *Binder) fieldsOf(row *expr.Expr) (targets []target, err error) {
	switch {
	case !row.Type.IsRow():
		return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", row.Type.Plain())
	case row.Type.Fields == nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "record type has not been registered")
	}
	for _, field := range b.view.fields(row.Type, "") {
		targets = append(targets, target{Output: plan.Output{Name: field.name}, value: fieldAt(row, field.index)})
	}
	return targets, nil
}

// setValue is what a set-returning call of the select list stands for: its column, or a row if it has several.
func setValue(set plan.SetCall) *expr.Expr {
	if len(set.Vars) == 1 {
		return set.Vars[0].Expr()
	}
	fields := slices.Clone(set.Call.Func.Table.Columns)
	for i, v := range set.Vars {
		fields[i].Type = v.Type
	}
	return expr.New(expr.Row, types.RecordOf(fields), expr.Exprs(set.Vars)...)
}

// setVars makes the columns of such a call.
func (b *Binder) setVars(call *expr.Expr) (vars []expr.Var) {
	if len(call.Func.Table.Columns) < 2 {
		return []expr.Var{b.names.For(call)}
	}
	for _, field := range call.Func.Table.Columns {
		t, _ := typing.ActualIn(call, field.Type) // the arguments have been resolved, so it is known
		vars = append(vars, b.names.New(t, plan.Label{Name: field.Name}))
	}
	return vars
}

// withDefinedColumns applies a column definition list, which may be empty, to a function in FROM.
func (b *Binder) withDefinedColumns(call *expr.Expr, definitions []*pg.Node) (*expr.Expr, error) {
	hasColumns := returnsSet(call) && len(call.Func.Table.Columns) > 0 ||
		call.Op == expr.Call && call.Func.Routine != 0 && call.Type.Is(types.Record) && call.Type.Fields != nil
	switch open := call.Type.Is(types.Record) && !hasColumns; {
	case len(definitions) == 0 && !open:
		return call, nil
	case hasColumns:
		return nil, errSyntax("a column definition list is redundant for a function with OUT parameters")
	case call.Type.Category == types.CategoryComposite:
		return nil, errSyntax("a column definition list is redundant for a function returning a named composite type")
	case !open:
		return nil, errSyntax(`a column definition list is only allowed for functions returning "record"`)
	case len(definitions) == 0 && call.Type.Fields != nil && call.Op != expr.Call:
		return call, nil
	case len(definitions) == 0:
		return nil, errSyntax(`a column definition list is required for functions returning "record"`)
	}
	var fields []types.Field
	for _, node := range definitions {
		def := node.GetColumnDef()
		t, err := b.Type(def.TypeName)
		if err = cmp.Or(err, CheckCollation(def.CollClause.GetCollname())); err != nil {
			return nil, err
		}
		if t.Category == types.CategoryPseudo || unknown(t) {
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
