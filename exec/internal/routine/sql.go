package routine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// sqlFunction is a routine written in SQL. Its result is that of its last statement.
type sqlFunction struct {
	Shape
	Converter
	statements []Statement
	running    int
	// row is the type of the last statement's rows, and whole says that their one column is the result.
	columns []plan.Output
	row     types.Type
	whole   bool
	values  []vector.Value
}

// NewSQL returns an instance of a routine written in SQL.
func NewSQL(s Session, shape Shape) (Instance, error) {
	parsed, err := binder.Body(shape.Routine)
	if err != nil {
		return nil, Within(err, fmt.Sprintf(`SQL function "%s" during startup`, shape.Name))
	}
	f := &sqlFunction{Shape: shape, Converter: Converter{Session: s}}
	for i, statement := range parsed {
		if statement.Node.GetTransactionStmt() != nil {
			return nil, pgerr.New(pgerr.FeatureNotSupported,
				"%s is not allowed in an SQL function", strings.ToUpper(strings.Fields(statement.Text)[0]))
		}
		if i == len(parsed)-1 && !shape.ReturnsSet && !shape.Returns.Is(types.Void) {
			statement = FirstRows(statement, 1)
		}
		f.statements = append(f.statements, s.Prepare(statement, shape.Body, binder.Arguments{Routine: shape.Routine, Types: shape.Args, Statement: i}))
	}
	return f, nil
}

// CheckResult compares the columns of a function's last statement with its result type. It reports
// whether the one column is the result, rather than the result's one field.
func CheckResult(shape Shape, columns []plan.Output) (whole bool, err error) {
	want := shape.Returns
	mismatch := func(format string, args ...any) (bool, error) {
		return false, pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", want).
			WithDetail(format, args...)
	}
	switch {
	case want.Is(types.Void):
		return true, nil
	case columns == nil:
		return mismatch("Function's final statement must be SELECT or INSERT/UPDATE/DELETE RETURNING.")
	case len(columns) == 1 && shape.Kind != catalog.Procedure && binder.Assignable(columns[0].Type, want):
		return true, nil
	case !want.IsRow() && len(columns) != 1:
		return mismatch("Final statement must return exactly one column.")
	case !want.IsRow():
		return mismatch("Actual return type is %s.", columns[0].Type.Plain())
	}
	for i, field := range want.Fields {
		if i == len(columns) {
			return mismatch("Final statement returns too few columns.")
		}
		if !binder.Assignable(columns[i].Type, field.Type) {
			return mismatch("Final statement returns %s instead of %s at column %d.", columns[i].Type.Plain(), field.Type.Plain(), i+1)
		}
	}
	if want.Fields != nil && len(columns) > len(want.Fields) {
		return mismatch("Final statement returns too many columns.")
	}
	return false, nil
}

// CheckRow refuses to return a row whose fields are not those that the caller expects.
func CheckRow(got, want []types.Field, message string) error {
	mismatch := pgerr.New(pgerr.DatatypeMismatch, "%s", message)
	for i := range min(len(got), len(want)) {
		if got[i].Type.ID() != want[i].Type.ID() || want[i].Type.Mod != types.NoMod && got[i].Type.Mod != want[i].Type.Mod {
			return mismatch.WithDetail("Returned type %s does not match expected type %s in column %d.", got[i].Type, want[i].Type, i+1)
		}
	}
	if want != nil && len(got) != len(want) {
		return mismatch.WithDetail("Number of returned columns (%d) does not match expected column count (%d).", len(got), len(want))
	}
	return nil
}

func (*sqlFunction) Current() bool { return true }

func (f *sqlFunction) Where() string {
	return fmt.Sprintf(`SQL function "%s" statement %d`, f.Name, f.running+1)
}

func (f *sqlFunction) Run(call Call) (result vector.Value, err error) {
	var outcome Outcome
	result = vector.Null
	for i, statement := range f.statements {
		f.running = i
		outcome, err = statement.Run(call.Args, func(columns []plan.Output, rows *vector.Batch) (err error) {
			if i < len(f.statements)-1 || f.Returns.Is(types.Void) {
				return nil
			}
			for _, row := range rows.Rows {
				if result, err = f.resultAt(columns, rows, row); err != nil || call.Set == nil {
					return cmp.Or(err, ErrEnough)
				}
				if err := call.Set(result); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return result, Within(err, f.Where())
		}
	}
	if outcome.Count == 0 {
		_, err = CheckResult(f.Shape, outcome.Columns)
	}
	if result.Null && f.Returns.Domain != nil && call.Set == nil && err == nil {
		return f.Convert(result, f.Returns.Base(), f.Returns)
	}
	return result, err
}

func (f *sqlFunction) resultAt(columns []plan.Output, rows *vector.Batch, row int32) (_ vector.Value, err error) {
	if f.columns == nil || !slices.Equal(f.columns, columns) {
		if f.whole, err = CheckResult(f.Shape, columns); err != nil {
			return vector.Null, err
		}
		f.columns, f.row = columns, RowType(columns)
	}
	f.values = ValuesAt(f.values[:0], rows.Cols, row)
	if !f.whole {
		return f.Convert(Row(f.row, f.values), f.row, f.Returns)
	}
	got := Described(columns[0].Type, f.values[0])
	if got.Fields != nil && f.Returns.Fields != nil && len(got.Fields) != len(f.Returns.Fields) {
		return vector.Null, CheckRow(got.Fields, f.Returns.Fields, "function return row and query-specified return row do not match")
	}
	return f.Convert(f.values[0], got, f.Returns)
}
