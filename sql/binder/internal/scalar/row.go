package scalar

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// row binds ROW(...) as a value.
func (b *Binder) row(n *pg.RowExpr, s *scope.Scope) (*expr.Expr, error) {
	values, err := b.Expanded(n.Args, s)
	if len(values) > scope.MaxTargets {
		return nil, pgerr.New(pgerr.TooManyColumns, "ROW expressions can have at most %d entries", scope.MaxTargets)
	}
	targets := make([]scope.Target, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		targets[i].Name = fmt.Sprint("f", i+1)
		targets[i].Value, err = b.Coercer.SettleField(values[i])
	}
	if err != nil {
		return nil, err
	}
	return scope.RowOf(targets), nil
}

// wholeRow binds the name of something in FROM as a value.
func (b *Binder) wholeRow(parts []string, s *scope.Scope) (*expr.Expr, error) {
	src, owner, err := b.Names.FindSource(parts, s)
	if err != nil {
		return nil, err
	}
	row, err := b.rowOfSource(src, owner, s)
	if err == nil && !src.Scalar && b.Trace.Active() {
		b.Trace.NoteWholeRow(row, src)
	}
	return row, err
}

func (b *Binder) rowOfSource(src *scope.Source, owner, s *scope.Scope) (*expr.Expr, error) {
	columns := src.Columns
	if src.All != nil {
		columns = src.All
	}
	targets := make([]scope.Target, len(columns))
	for i, c := range columns {
		c.Need.Read(c.Column)
		if src.RowType.Def == nil { // a named row type follows its table
			b.Names.Stored.NoteUse(&c)
		}
		targets[i] = scope.Target{Output: c.Output, Value: b.Vars.Bring(c.Expr(), owner, s)}
		if b.Trace.Active() { // a field that is picked from the row is printed as the column, and so needs a node of its own
			value := *targets[i].Value
			targets[i].Value = &value
			b.Trace.NoteColumn(&value, c.ID, src)
		}
	}
	row := scope.RowOf(targets)
	if t := src.RowType; t.Def != nil && len(t.Fields) == len(targets) {
		row.Type = t
	}
	switch {
	case src.Scalar:
		return targets[0].Value, nil
	case src.Rows == nil && src.Kind == "":
		return nil, pgerr.Unsupported("a whole-row reference in %s", s.Clause)
	case !src.Nullable:
		return row, nil
	case src.Rows == nil && src.Kind == scope.KindJoin:
		return nil, pgerr.Unsupported("a whole-row reference to a join on the nullable side of an outer join")
	default: // a row that an outer join made up is NULL itself
		found := expr.New(expr.IsNotNull, types.Bool, b.Vars.Bring(b.Vars.Presence(src), owner, s))
		return expr.New(expr.Case, row.Type, found, row, expr.NewNull(row.Type)), nil
	}
}

// fieldNamed binds (row).name. If there is no such field, it is the call name(row).
func (b *Binder) fieldNamed(row *expr.Expr, name string) (*expr.Expr, error) {
	if b.stored != nil && row.Type.Category == types.CategoryComposite {
		if i := slices.IndexFunc(row.Type.Fields, func(f types.Field) bool { return resolve.StoredName(f.ID) == name }); i >= 0 {
			return coerce.FieldAt(row, i), nil
		}
	}
	found := b.Names.Stored.Fields(row.Type, name)
	if _, isCast := types.ByName(name); len(found) == 0 && (!isCast || !row.Type.IsRow()) {
		qualified := catalog.QualifiedName{Name: name}
		call, r, err := b.Routines.RoutineCall(qualified, b.Names.Routines(qualified), nil, routine.CallArguments{Values: []*expr.Expr{row}})
		if call != nil && r.Kind == catalog.Function && !r.ReturnsSet {
			return call, err
		}
		if call, err := b.Coercer.Call(name, row); err == nil && (call.Func == nil || call.Func.Impl != nil) {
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
	return b.field(row, found[0].Index), nil
}

// field is coerce.FieldAt, except that it keeps the row if the field alone cannot be printed, as with (json_each(j)).key.
func (b *Binder) field(row *expr.Expr, i int) *expr.Expr {
	e := coerce.FieldAt(row, i)
	if row.Op == expr.Row && b.Trace.Active() && !b.Trace.Knows(e) {
		e = expr.New(expr.Field, e.Type, row)
		e.Index = i
	}
	return e
}

// allFields expands (x).*.
func (b *Binder) allFields(n *pg.A_Indirection, s *scope.Scope) (targets []scope.Target, err error) {
	row, err := b.indirection(&pg.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]}, s)
	if err != nil {
		return nil, err
	}
	return b.fieldsOf(row)
}

func (b *Binder) fieldsOf(row *expr.Expr) (targets []scope.Target, err error) {
	switch {
	case !row.Type.IsRow():
		return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", row.Type.Plain())
	case row.Type.Fields == nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "record type has not been registered")
	}
	for _, field := range b.Names.Stored.Fields(row.Type, "") {
		targets = append(targets, scope.Target{Output: plan.Output{Name: field.Name}, Value: b.field(row, field.Index)})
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
