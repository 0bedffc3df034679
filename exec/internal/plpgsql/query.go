package plpgsql

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// query is a statement or an expression within a function. It is the binder's Variables.
type query struct {
	*function
	names *name
	// text is what was parsed, and shown what an error's context calls it.
	text, shown string
	parsed      parser.Statement
	// relies lists the variables whose types may change, with those that it was bound for.
	relies []binder.Variable

	statement routine.Statement
	// compute, if set, gives the value of bound with no plan. They hold for version.
	bound   *expr.Expr
	compute eval.Evaluator
	version routine.Version
	// settled is set if they hold for every version.
	settled bool
	// assigns is the variable that the value is for, if any. inPlace, if set, assigns it by changing that variable's array.
	assigns *variable
	inPlace func() error
	// arrays lists the array variables that the text may name.
	arrays []*variable

	columns []plan.Output
	row     types.Type
}

func (c *compiler) parse(text string) parser.Statement {
	parsed, err := parser.Parse(text)
	c.fail(err)
	if len(parsed) != 1 {
		c.failHere("syntax error")
		return parser.Statement{}
	}
	return parsed[0]
}

func (c *compiler) newQuery(text string) *query {
	q := &query{function: c.function, names: c.names, text: text, shown: `SQL statement "` + text + `"`}
	if text != "" {
		q.parsed = c.parse(text)
		q.arrays = c.arraysIn(q.parsed.Node)
		c.countTables(q.parsed.Node)
	}
	return q
}

func (c *compiler) countTables(statement *pg.Node) {
	if statement == nil {
		return
	}
	syntax.Walk(statement, func(m protoreflect.Message) {
		if _, ok := m.Interface().(*pg.RangeVar); ok {
			c.tableUses++
		}
	})
}

// sql reads a statement, up to one of some words.
func (c *compiler) sql(ends ...string) *query {
	text := c.until(ends...)
	if text == "" {
		c.failHere("missing SQL statement")
	}
	return c.newQuery(text)
}

// expression reads an expression, up to one of some words.
func (c *compiler) expression(ends ...string) *query { return c.expressionOf(c.until(ends...)) }

func (c *compiler) expressionOf(text string) *query {
	if text == "" {
		c.failHere("missing expression")
	}
	q := c.newQuery("SELECT " + text)
	q.shown = `SQL expression "` + text + `"`
	return q
}

// expressions reads a list, up to one of some words.
func (c *compiler) expressions(ends ...string) (list []*query) {
	for more := true; more; more = c.accept(",") {
		list = append(list, c.expression(append(ends, ",")...))
	}
	return list
}

func (q *query) use(v *variable) binder.Variable {
	used := binder.Variable{Index: v.index, Type: q.kinds[v.index]}
	if (v.isRecord() || v.declared.Is(types.Unknown)) && !slices.Contains(q.relies, used) {
		q.relies = append(q.relies, used)
	}
	return used
}

func (q *query) Named(parts []string) (binder.Variable, int) {
	if v, used := q.names.lookup(parts); v != nil {
		return q.use(v), used
	}
	return binder.Variable{}, 0
}

func (q *query) Numbered(n int) (binder.Variable, bool) {
	if n >= 1 && n <= len(q.numbered) {
		return q.use(q.numbered[n-1]), true
	}
	if n == 0 {
		v, used := q.Named([]string{"$0"})
		return v, used > 0
	}
	return binder.Variable{}, false
}

func (q *query) Precedence() binder.Precedence { return q.precedence }

// refresh forgets what was bound for types that variables no longer have.
func (q *query) refresh() {
	for _, v := range q.relies {
		if !routine.SameType(v.Type, q.kinds[v.Index]) {
			q.relies, q.statement, q.version = nil, nil, routine.Version{}
			return
		}
	}
}

// compile makes sure that compute is current. It stays nil if bind returns nil.
func (q *query) compile(bind func(*binder.Binder) (*expr.Expr, error)) (err error) {
	q.refresh()
	now := q.Session.Version()
	if now == q.version {
		return nil
	}
	b := q.Session.Binder()
	b.Params.Variables = q
	if q.bound, err = bind(b); err != nil {
		return err
	}
	q.compute = q.state.Compile(q.Session, q.bound)
	q.settled = q.bound != nil && q.relies == nil && b.Called == nil && !q.bound.Has(mayChangeMeaning)
	if q.assigns != nil {
		q.inPlace = q.state.CompileInPlace(q.Session, q.bound, q.assigns.index)
	}
	if !b.HoldsCurrentTime {
		q.version = now
	}
	return nil
}

// mayChangeMeaning is false for numbers and booleans and their operators, which no change to the catalog or the settings affects.
func mayChangeMeaning(e *expr.Expr) bool {
	plain := []types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric}
	return e.Type.Domain != nil || !slices.ContainsFunc(plain, e.Type.Is) ||
		e.Op == expr.Call && e.Func.Op == "" && e.Func.Cast == builtin.NotACast
}

// flatten brings up to date the values of the arrays that a statement may read, which it gets as plain parameters.
func (q *query) flatten() {
	for _, v := range q.arrays {
		q.state.Get(v.index)
	}
}

func (q *query) prepared() routine.Statement {
	q.refresh()
	q.flatten()
	if q.statement == nil {
		q.statement = q.Session.Prepare(q.parsed, q.text, q)
	}
	return q.statement
}

// within adds the statement to an error's context, unless the error points into it.
func (q *query) within(err error) error {
	if err == nil || pgerr.From(err).Offset != 0 {
		return err
	}
	return routine.Within(err, q.shown)
}

// rowType keeps the type of the rows while the columns stay the same.
func (q *query) rowType(columns []plan.Output) types.Type {
	if q.row.Def == nil || !slices.Equal(q.columns, columns) {
		q.columns, q.row = columns, routine.RowType(columns)
	}
	return q.row
}

// first runs a statement for its first row, which is nil if there is none. It reads on until it has counted enough.
func (q *query) first(values []vector.Value, enough int) (row []vector.Value, outcome routine.Outcome, err error) {
	seen := 0
	outcome, err = q.prepared().Run(values, func(_ []plan.Output, rows *vector.Batch) error {
		seen += rows.Len()
		if row == nil {
			row = routine.ValuesAt([]vector.Value{}, rows.Cols, rows.Rows[0])
			for i := range row {
				row[i] = row[i].Clone()
			}
		}
		if seen >= enough {
			return routine.ErrEnough
		}
		return nil
	})
	return row, outcome, q.within(err)
}

// value computes an expression. The result lasts until it is next computed.
func (q *query) value() (vector.Value, types.Type, error) {
	if !q.isSimple() {
		return q.selected()
	}
	v, err := q.compute.Value()
	return v, q.bound.Type, err
}

// isSimple compiles an expression if need be, and reports whether it can be computed with no plan.
func (q *query) isSimple() bool { return q.settled || q.bindSimple() }

func (q *query) bindSimple() bool {
	return q.compile(func(b *binder.Binder) (*expr.Expr, error) { return b.Simple(q.parsed.Node), nil }) == nil && q.compute != nil
}

// selected computes an expression by running it as a query.
func (q *query) selected() (vector.Value, types.Type, error) {
	row, outcome, err := q.first(q.state.Values, 2)
	switch {
	case err != nil:
	case len(outcome.Columns) != 1:
		err = pgerr.New(pgerr.SyntaxError, "query returned %d columns", len(outcome.Columns))
	case outcome.Count > 1:
		err = pgerr.New(pgerr.CardinalityViolation, "query returned more than one row")
	case row == nil:
		return vector.Null, outcome.Columns[0].Type, nil
	default:
		return row[0], outcome.Columns[0].Type, nil
	}
	return vector.Null, types.Unknown, err
}

// givesWord reports whether compute gives a value of type t that is all in its word. The conditions and the assignments
// of a loop read such a word from the vector, since passing on a Value and converting it would cost more than computing it.
func (q *query) givesWord(t types.Type) bool {
	return (t.Kind == vector.Int || t.Kind == vector.Float) && q.isSimple() && q.bound.Type == t
}

// as computes an expression as a value of one type.
func (q *query) as(t types.Type) (vector.Value, error) {
	v, from, err := q.value()
	if err != nil {
		return v, err
	}
	return q.Convert(v, from, t)
}

// holds computes a condition. One that is absent holds.
func (q *query) holds() (bool, error) {
	if q == nil {
		return true, nil
	} else if q.givesWord(types.Bool) {
		v, err := q.compute(nil, vector.All(1))
		return err == nil && v.Words[0] != 0 && !v.IsNull(0), err
	}
	v, err := q.as(types.Bool)
	return v.True(), err
}

// spelled computes an expression as its type prints it.
func (q *query) spelled() (text string, null bool, err error) {
	v, t, err := q.value()
	if err != nil || v.Null {
		return "<NULL>", true, err
	}
	return string(t.AppendText(nil, v, q.Session.Format())), false, nil
}

// source gives the statements to run, and the values of their parameters.
type source func() ([]*query, []vector.Value, error)

func (q *query) source() source {
	alone := []*query{q}
	return func() ([]*query, []vector.Value, error) { return alone, q.state.Values, nil }
}

// dynamic is the text of an EXECUTE, and its USING list.
type dynamic struct {
	text  *query
	using []*query
	// last serves the next run, if that has the same text and types.
	last       *function
	statements []*query
}

// dynamic reads what follows EXECUTE, up to one of some words.
func (c *compiler) dynamic(ends ...string) *dynamic {
	c.tableUses++
	d := &dynamic{text: c.expression(append(ends, "using")...)}
	if c.accept("using") {
		d.using = c.expressions(ends...)
	}
	return d
}

// source runs the statements in a function of their own, whose only variables are the USING list and the transition tables.
func (d *dynamic) source() ([]*query, []vector.Value, error) {
	text, null, err := d.text.spelled()
	if null {
		return nil, nil, cmp.Or[error](err, pgerr.New(pgerr.NullValueNotAllowed, "query string argument of EXECUTE is null"))
	}
	outer := d.text.function
	c := &compiler{function: &function{Converter: routine.Converter{Session: outer.Session}, call: outer.call}}
	for _, argument := range d.using {
		v, t, err := argument.value()
		if err != nil {
			return nil, nil, err
		}
		if t.Is(types.Unknown) {
			t = types.Text
		}
		c.numbered = append(c.numbered, c.declare("", t))
		c.state.Values[len(c.state.Values)-1] = v.Clone()
	}
	if outer.trigger != nil {
		c.trigger = &triggerVariables{}
		for i, rows := range outer.trigger.tables {
			c.trigger.tables[i] = c.declare("", rows.declared)
			c.state.Values[len(c.state.Values)-1] = outer.state.Values[rows.index]
		}
	}
	if len(d.statements) > 0 && d.statements[0].text == text && slices.EqualFunc(d.last.kinds, c.kinds, routine.SameType) {
		return d.statements, c.state.Values, nil
	}
	parsed, err := parser.Parse(text)
	d.last, d.statements = c.function, nil
	for _, statement := range parsed {
		if statement.Node.GetTransactionStmt() != nil {
			err = pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of transaction commands is not implemented")
		}
		d.statements = append(d.statements,
			&query{function: c.function, text: text, shown: `SQL statement "` + text + `"`, parsed: statement})
	}
	if err != nil {
		d.statements = nil
	}
	return d.statements, c.state.Values, err
}

// single returns the one statement that a cursor or a loop reads.
func (s source) single() (*query, []vector.Value, error) {
	statements, values, err := s()
	if err != nil || len(statements) != 1 {
		return nil, nil, cmp.Or[error](err, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor"))
	}
	return statements[0], values, nil
}

// rowSource reads a query, or EXECUTE and what follows it.
func (c *compiler) rowSource(end string) source {
	if c.accept("execute") {
		return c.dynamic(end).source
	}
	return c.sql(end).source()
}
