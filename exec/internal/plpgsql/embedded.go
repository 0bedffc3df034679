package plpgsql

import (
	"strings"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// into is an INTO clause.
type into struct {
	targets []target
	strict  bool
}

func (c *compiler) into(earlier *into) *into {
	if earlier != nil {
		c.failHere("INTO specified more than once")
	}
	strict := c.accept("strict")
	return &into{c.targets(), strict}
}

func ignore([]plan.Output, *vector.Batch) error { return nil }

// runInto runs a statement, and gives its first row to the targets, if there are any. With single, a second row is an error.
func (f *function) runInto(q *query, values []vector.Value, to *into, single bool) (outcome routine.Outcome, err error) {
	if to == nil {
		outcome, err = q.prepared().Run(values, ignore)
		f.rowCount = outcome.Count
		return outcome, q.within(err)
	}
	enough := 1
	if single = single || to.strict; single {
		enough = 2
	}
	row, outcome, err := q.first(values, enough)
	f.rowCount = min(outcome.Count, 1)
	switch {
	case err != nil:
		return outcome, err
	case outcome.Columns == nil:
		return outcome, pgerr.New(pgerr.SyntaxError, "INTO used with a command that cannot return data")
	case row == nil && to.strict:
		return outcome, pgerr.New(pgerr.NoDataFound, "query returned no rows")
	case outcome.Count > 1 && single:
		return outcome, pgerr.New(pgerr.TooManyRows, "query returned more than one row").
			WithHint("Make sure the query returns a single row, or use LIMIT 1.")
	}
	return outcome, f.assignRow(to.targets, q.rowType(outcome.Columns), row)
}

// embedded reads an SQL statement, and blanks out its INTO clause.
func (c *compiler) embedded() func() error {
	f, first, previous := c.function, c.peek(), ""
	var text strings.Builder
	var to *into
	// A routine's standard body has semicolons of its own, up to the END of its BEGIN.
	from, brackets, blocks, defines := first.start, 0, 0, false
	for !c.atEnd() && (!c.sees(";") || brackets+blocks > 0) {
		switch t := c.next(); {
		case t.word == "(":
			brackets++
		case t.word == ")" && brackets > 0:
			brackets--
		case first.word == "create" && (t.word == "function" || t.word == "procedure"):
			defines = true
		case defines && (t.word == "begin" || t.word == "case"):
			blocks++
		case t.word == "end" && blocks > 0:
			blocks--
		case t.word == "into" && previous != "insert" && previous != "merge" && first.word != "import":
			to = c.into(to)
			text.WriteString(c.source[from:t.start] + strings.Repeat(" ", c.peek().start-t.start))
			from = c.peek().start
		default:
			previous = t.word
		}
	}
	if c.atEnd() {
		c.failHere("unexpected end of function definition")
	}
	q := c.newQuery(strings.TrimSpace(text.String() + c.source[from:c.peek().start]))
	if q.text == "" {
		c.failHere("syntax error")
	}
	if to != nil && to.strict { // a second row is an error
		q.parsed = routine.FirstRows(q.parsed, 2)
	} else if to != nil {
		q.parsed = routine.FirstRows(q.parsed, 1)
	}
	node := q.parsed.Node
	return func() error {
		if node.GetTransactionStmt() != nil {
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported transaction command in PL/pgSQL")
		}
		writes := node.GetInsertStmt() != nil || node.GetUpdateStmt() != nil || node.GetDeleteStmt() != nil
		outcome, err := f.runInto(q, f.state.Values, to, writes)
		if err == nil && to == nil && outcome.Columns != nil {
			homeless := pgerr.New(pgerr.SyntaxError, "query has no destination for result data")
			if node.GetSelectStmt() != nil {
				return homeless.WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
			}
			return homeless
		}
		if err == nil && outcome.Planned {
			f.setFound(outcome.Count > 0)
		}
		return err
	}
}

func (c *compiler) perform() func() error {
	f, q := c.function, c.newQuery("SELECT "+c.until(";"))
	return func() error {
		outcome, err := f.runInto(q, f.state.Values, nil, false)
		f.setFound(outcome.Count > 0)
		return err
	}
}

func (c *compiler) execute() func() error {
	f, d := c.function, c.dynamic(";", "into")
	var to *into
	for c.accept("into") {
		to = c.into(to)
		if d.using == nil && c.accept("using") {
			d.using = c.expressions(";", "into")
		}
	}
	return func() error {
		statements, values, err := d.source()
		for i := 0; i < len(statements) && err == nil; i++ {
			switch {
			case statements[i].parsed.Node.GetSelectStmt().GetIntoClause() != nil:
				err = pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
					WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
			case i == len(statements)-1:
				_, err = f.runInto(statements[i], values, to, false)
			default:
				_, err = f.runInto(statements[i], values, nil, false)
			}
		}
		return err
	}
}

func (c *compiler) callStatement() func() error {
	f, q := c.function, c.sql(";")
	var targets []target
	return func() error {
		err := q.compile(func(b *binder.Binder) (*expr.Expr, error) {
			call, err := b.Procedure(q.parsed.Node.GetCallStmt().Funccall)
			if err == nil {
				targets, err = f.outputTargets(call, catalog.Get[*catalog.Routine](b.Resolver.Catalog, call.Func.Routine))
			}
			return call, err
		})
		if err != nil {
			return err
		}
		q.flatten()
		row, err := f.Session.CallProcedure(q.bound, f.state.Values)
		for i, v := range routine.Fields(nil, q.bound.Type, vector.Value{Bytes: row.Bytes, Null: err != nil || targets == nil}) {
			if err == nil {
				err = f.assign(targets[i], v, q.bound.Type.Fields[i].Type)
			}
		}
		return q.within(err)
	}
}

// outputTargets finds the variables that a call passes for a procedure's output parameters.
func (f *function) outputTargets(call *expr.Expr, procedure *catalog.Routine) (targets []target, err error) {
	for i, p := range procedure.Params {
		if !p.IsOutput() {
			continue
		}
		arg := call.Args[i]
		for len(arg.Args) == 1 && arg.Op != expr.Field && (arg.Op != expr.Call || arg.Func.Cast != builtin.NotACast) {
			arg = arg.Args[0]
		}
		if arg.Op != expr.Param {
			return nil, pgerr.New(pgerr.SyntaxError,
				`procedure parameter "%s" is an output parameter but corresponding argument is not writable`, p.Name)
		}
		v := f.variables[arg.Index]
		if v.constant {
			return nil, errConstant(v)
		}
		targets = append(targets, target{variable: v})
	}
	return targets, nil
}

func errConstant(v *variable) error {
	return pgerr.New(pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, v.name)
}
