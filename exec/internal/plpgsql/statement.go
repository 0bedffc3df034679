package plpgsql

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func sequence(steps []step) step {
	if len(steps) == 1 {
		return steps[0]
	}
	return func() (flow, error) {
		for _, run := range steps {
			if ended, err := run(); ended != onward || err != nil {
				return ended, err
			}
		}
		return onward, nil
	}
}

// placed has a step say where it is.
func (c *compiler) placed(line int, doing string, run step) step {
	f := c.function
	return func() (flow, error) {
		f.line, f.doing = line, doing
		return run()
	}
}

// simple ends a statement that cannot change the flow.
func (c *compiler) simple(run func() error) step {
	c.expect(";")
	return func() (flow, error) { return onward, run() }
}

func (c *compiler) statements() step {
	const maxDepth = 1000
	if c.depth++; c.depth > maxDepth {
		c.fail(pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded"))
	}
	var steps []step
	for !c.atEnd() && !c.sees("end", "else", "elsif", "elseif", "when", "exception") {
		line := c.peek().line
		kind, run := c.statement()
		steps = append(steps, c.placed(line, "at "+kind, run))
	}
	c.depth--
	return sequence(steps)
}

// assigns reports whether the statement at hand is an assignment, even if its variable is named like a keyword.
func (c *compiler) assigns() bool {
	parts := c.dotted()
	return parts != nil && slices.Contains([]string{":=", "=", "["}, c.ahead(2*len(parts)-1).word)
}

// statement also returns what an error's context calls it.
func (c *compiler) statement() (string, step) {
	if c.assigns() {
		return "assignment", c.assignment()
	}
	l := c.label()
	switch word := c.peek().word; {
	case c.sees("declare", "begin"):
		block := c.block(l)
		c.expect(";")
		return "statement block", block
	case c.accept("loop", "while", "for", "foreach"):
		return c.loop(word, l)
	case l.name != "":
		c.failHere("syntax error")
	}
	switch word := c.peek().word; {
	case c.accept("if"):
		return "IF", c.ifStatement()
	case c.accept("case"):
		return "CASE", c.caseStatement()
	case c.accept("exit", "continue"):
		return strings.ToUpper(word), c.exit(word)
	case c.accept("return"):
		return c.returnStatement()
	case c.accept("raise"):
		return "RAISE", c.simple(c.raise())
	case c.accept("assert"):
		return "ASSERT", c.simple(c.assert())
	case c.accept("get"):
		return "GET DIAGNOSTICS", c.simple(c.diagnostics())
	case c.accept("perform"):
		return "PERFORM", c.simple(c.perform())
	case c.accept("execute"):
		return "EXECUTE", c.simple(c.execute())
	case c.accept("open"):
		return "OPEN", c.simple(c.open())
	case c.accept("fetch", "move"):
		return strings.ToUpper(word), c.simple(c.fetch(word == "move"))
	case c.accept("close"):
		return "CLOSE", c.simple(c.closeCursor())
	case c.accept("commit", "rollback"):
		return strings.ToUpper(word), c.simple(c.endTransaction(word == "commit"))
	case c.accept("null"):
		return "NULL", c.simple(func() error { return nil })
	case c.sees("call"):
		return "CALL", c.simple(c.callStatement())
	}
	return "SQL statement", c.simple(c.embedded())
}

// branch is a condition, which is nil for ELSE, and what it guards.
type branch struct {
	test *query
	body step
}

// choose runs the first branch that applies.
func choose(branches []branch, none error) (flow, error) {
	for _, b := range branches {
		if holds, err := b.test.holds(); err != nil {
			return onward, err
		} else if holds {
			return b.body()
		}
	}
	return onward, none
}

func (c *compiler) branches(test func() *query, closing string, another ...string) (all []branch) {
	for more := true; more; more = c.accept(another...) {
		condition := test()
		c.expect("then")
		all = append(all, branch{condition, c.statements()})
	}
	if c.accept("else") {
		all = append(all, branch{nil, c.statements()})
	}
	c.expect("end", closing, ";")
	return all
}

func (c *compiler) ifStatement() step {
	branches := c.branches(func() *query { return c.expression("then") }, "if", "elsif", "elseif")
	return func() (flow, error) { return choose(branches, nil) }
}

var errNoCase = pgerr.New(pgerr.CaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")

func (c *compiler) caseStatement() step {
	if c.accept("when") {
		branches := c.branches(func() *query { return c.expression("then") }, "case", "when")
		return func() (flow, error) { return choose(branches, errNoCase) }
	}
	defer c.enter(&label{})()
	f, subject, held := c.function, c.expression("when"), c.declare("$case", types.Unknown)
	c.expect("when")
	branches := c.branches(func() *query { return c.expressionOf(`"$case" IN (` + c.until("then") + ")") }, "case", "when")
	return func() (flow, error) {
		v, t, err := subject.value()
		if err != nil {
			return onward, err
		}
		if t.Is(types.Unknown) {
			t = types.Text
		}
		f.state.Set(held.index, v.Clone())
		f.kinds[held.index] = t
		return choose(branches, errNoCase)
	}
}

func (c *compiler) exit(word string) step {
	f, ended, wanted := c.function, exiting, ""
	if word == "continue" {
		ended = continuing
	}
	if !c.sees("when", ";") {
		wanted = c.identifier()
	}
	at := c.names
	for at != nil && (at.label == nil || wanted == "" && !at.label.isLoop || wanted != "" && at.label.name != wanted) {
		at = at.outer
	}
	switch {
	case at == nil && wanted != "":
		c.failf(`there is no label "%s" attached to any block or loop enclosing this statement`, wanted)
	case at == nil && ended == exiting:
		c.failf("EXIT cannot be used outside a loop, unless it has a label")
	case at == nil:
		c.failf("CONTINUE cannot be used outside a loop")
	case ended == continuing && !at.label.isLoop:
		c.failf(`block label "%s" cannot be used in CONTINUE`, wanted)
	}
	var condition *query
	if c.accept("when") {
		condition = c.expression(";")
	}
	c.expect(";")
	return func() (flow, error) {
		if holds, err := condition.holds(); !holds || err != nil {
			return onward, err
		}
		f.leaving = at.label
		return ended, nil
	}
}

func (c *compiler) endTransaction(commit bool) func() error {
	f, chain := c.function, false
	if c.accept("and") {
		chain = !c.accept("no")
		c.expect("chain")
	}
	return func() error { return f.Session.EndTransaction(commit, chain) }
}

func (c *compiler) returnStatement() (string, step) {
	f := c.function
	mismatch := func(message string) { c.fail(pgerr.New(pgerr.DatatypeMismatch, "%s", message)) }
	if word := strings.ToUpper(c.peek().word); c.accept("next", "query") {
		switch {
		case !c.ReturnsSet:
			mismatch("cannot use RETURN " + word + " in a non-SETOF function")
		case word == "QUERY":
			return "RETURN QUERY", c.simple(c.returnQuery())
		case c.outputs != nil && !c.sees(";"):
			mismatch("RETURN NEXT cannot have a parameter in function with OUT parameters")
		}
		value := c.returned(c.outputs == nil, "wrong record type supplied in RETURN NEXT")
		return "RETURN NEXT", c.simple(func() error {
			v, err := value()
			if err != nil {
				return err
			}
			return f.call.Set(v)
		})
	}
	switch {
	case c.sees(";"):
	case c.ReturnsSet:
		mismatch("RETURN cannot have a parameter in function returning set")
	case c.Kind == catalog.Procedure:
		c.failf("RETURN cannot have a parameter in a procedure")
	case c.Returns.Is(types.Void):
		mismatch("RETURN cannot have a parameter in function returning void")
	case c.outputs != nil:
		mismatch("RETURN cannot have a parameter in function with OUT parameters")
	}
	refusal := "returned record type does not match expected record type"
	if c.trigger != nil {
		refusal = "returned row structure does not match the structure of the triggering table"
	}
	value := c.returned(!c.ReturnsSet && c.outputs == nil && !c.Returns.Is(types.Void), refusal)
	c.expect(";")
	return "RETURN", func() (_ flow, err error) {
		f.result, err = value()
		return returning, err
	}
}

// returned reads what a RETURN gives, if it must give anything. refusal is the message for a row of the wrong type.
func (c *compiler) returned(given bool, refusal string) func() (vector.Value, error) {
	f := c.function
	if !given {
		return func() (vector.Value, error) { return f.outputValue().Clone(), nil }
	}
	value := c.expression(";")
	return func() (vector.Value, error) {
		v, t, err := value.value()
		switch {
		case err != nil || v.Null || !f.Returns.IsRow() || t.Def == f.Returns.Def:
		case !t.IsRow():
			err = pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
		default:
			err = routine.CheckRow(routine.Described(t, v).Fields, f.Returns.Fields, refusal)
		}
		if err != nil {
			return v, err
		}
		return f.Convert(v, t, f.Returns)
	}
}

func (c *compiler) returnQuery() func() error {
	const refusal = "structure of query does not match function result type"
	f, source, row := c.function, c.rowSource(";"), c.Returns
	if !row.IsRow() {
		row = types.RecordOf([]types.Field{{Type: row}})
	}
	return func() error {
		q, values, err := source.single()
		if err != nil {
			return err
		}
		var fields []vector.Value
		outcome, err := q.prepared().Run(values, func(columns []plan.Output, rows *vector.Batch) (err error) {
			got := q.rowType(columns)
			if err := routine.CheckRow(got.Fields, row.Fields, refusal); err != nil {
				return err
			}
			if row.Fields != nil {
				got = row
			}
			for _, i := range rows.Rows {
				fields = routine.ValuesAt(fields[:0], rows.Cols, i)
				if f.Returns.IsRow() {
					err = f.call.Set(routine.Row(got, fields))
				} else {
					err = f.call.Set(fields[0].Clone())
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return q.within(err)
		}
		if outcome.Columns == nil {
			return pgerr.New(pgerr.SyntaxError, "query does not return tuples")
		}
		f.rowCount = outcome.Count
		f.setFound(outcome.Count > 0)
		return routine.CheckRow(q.rowType(outcome.Columns).Fields, row.Fields, refusal)
	}
}
