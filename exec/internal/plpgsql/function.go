// Package plpgsql compiles and runs PL/pgSQL.
//   - The compiler turns each statement into a closure over one function, which holds the variables of one call at a time.
//   - The variables are the parameters of every embedded statement, so running one copies nothing.
//   - An array variable is changed in place, and flattened only for what reads it whole: see eval.Variables.
package plpgsql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// function is a compiled routine, and the state of the call that it is serving.
type function struct {
	routine.Shape
	routine.Converter
	title string
	body  step

	variables []*variable
	// state and kinds have each variable's value and type. A record's type changes with its value.
	state eval.Variables
	kinds []types.Type
	// numbered are the variables of $1 and so on.
	numbered, arguments, outputs []*variable
	found                        *variable
	trigger                      *triggerVariables
	event, tag                   *variable // of an event trigger
	precedence                   binder.Precedence
	// checked is the catalog in which the declared types were last seen to be current.
	checked *binder.Relations

	call     routine.Call
	result   vector.Value
	rowCount int64
	// leaving is the block or the loop that an EXIT or a CONTINUE is for.
	leaving *label
	// handling is the error of the innermost handler that is running.
	handling *pgerr.Error
	// line and doing say where it is. line is 0 outside any statement.
	line  int
	doing string
}

// flow says how a statement ended.
type flow uint8

const (
	onward flow = iota
	exiting
	continuing
	returning
)

// step is a compiled statement.
type step func() (flow, error)

// Compile returns an instance of a routine. One with no OID is a DO block.
func Compile(s routine.Session, shape routine.Shape) (routine.Instance, error) {
	b := s.Binder()
	f := &function{Shape: shape, Converter: routine.Converter{Session: s}, title: "inline_code_block", checked: b.Relations}
	if shape.OID != 0 {
		f.title = b.Resolver.RoutineSignature(shape.Routine)
	}
	c := &compiler{function: f, lexer: newLexer(shape.Body), binder: b}
	c.names = &name{label: &label{name: shape.Name}}
	c.declareParameters()
	f.found = c.declare("found", types.Bool)
	if shape.Result.Is(types.Trigger) {
		c.declareTrigger()
	} else if shape.Result.Is(types.EventTrigger) {
		c.declareEventTrigger()
	}
	c.options()
	f.body = c.block(c.label())
	c.accept(";")
	if !c.atEnd() {
		c.failHere("syntax error")
	}
	if c.err != nil {
		return nil, routine.Within(c.err,
			fmt.Sprintf(`compilation of PL/pgSQL function "%s" near line %d`, cmp.Or(shape.Name, f.title), c.failedAt))
	}
	return f, nil
}

func (c *compiler) declareParameters() {
	arguments, outputs := 0, 0
	for _, p := range c.Params {
		t, passed := c.Returns, p.IsInput() || c.Kind == catalog.Procedure
		if passed {
			t, arguments = c.Args[arguments], arguments+1
		} else if c.ReturnsOutputRow() {
			t = t.Fields[outputs].Type
		}
		v := c.declare(p.Name, t.Plain())
		c.numbered = append(c.numbered, v)
		if passed {
			c.arguments = append(c.arguments, v)
		}
		if p.IsOutput() {
			c.outputs, outputs = append(c.outputs, v), outputs+1
		}
	}
	if c.Result.Polymorphic() && outputs == 0 {
		c.declare("$0", c.Returns)
	}
}

func (c *compiler) options() {
	if setting, err := c.Session.Setting("plpgsql.variable_conflict"); err == nil {
		c.precedence = precedences[setting]
	}
	for c.accept("#") {
		switch {
		case c.accept("variable_conflict"):
			precedence, known := precedences[c.peek().word]
			c.precedence = precedence
			if !known {
				c.failHere("syntax error")
			}
		case c.accept("print_strict_params"), c.accept("option"): // they only add to messages
		default:
			c.failHere("syntax error")
		}
		c.next()
	}
}

var precedences = map[string]binder.Precedence{
	"error":        binder.Ambiguous,
	"use_column":   binder.ColumnWins,
	"use_variable": binder.VariableWins,
}

func (f *function) Current() bool {
	now := f.Session.Version().Relations
	if now == f.checked {
		return true
	}
	for _, v := range f.variables {
		t, _ := now.Catalog.Type(v.declared.ID())
		if v.declared.UserDefined() && t.Def != v.declared.Def || v.source != nil && now.Catalog.Object(v.source.OID) != v.source {
			return false
		}
	}
	f.checked = now
	return true
}

func (f *function) Where() string {
	if f.line == 0 {
		return strings.TrimSpace("PL/pgSQL function " + f.title + " " + f.doing)
	}
	return fmt.Sprintf("PL/pgSQL function %s line %d %s", f.title, f.line, f.doing)
}

func (f *function) Run(call routine.Call) (vector.Value, error) {
	f.call, f.result, f.rowCount, f.handling = call, vector.Null, 0, nil
	f.state.Clear()
	for i, v := range f.arguments {
		f.state.Values[v.index], f.kinds[v.index] = call.Args[i], routine.Described(f.Args[i], call.Args[i])
	}
	f.setFound(false)
	if call.Trigger != nil {
		f.enterTrigger(call.Trigger)
	} else if call.Event != nil {
		f.state.Values[f.event.index], f.state.Values[f.tag.index] = vector.StringValue(call.Event.Name), vector.StringValue(call.Event.Tag)
	}
	ended, err := f.body()
	if err == nil && ended != returning {
		f.line, f.doing = 0, ""
		if f.ReturnsSet || f.outputs != nil || f.Returns.Is(types.Void) {
			f.result = f.outputValue()
		} else {
			kind := "function"
			if call.Trigger != nil {
				kind = "trigger procedure"
			}
			err = pgerr.New(pgerr.FunctionExecutedNoReturnStatement, "control reached end of %s without RETURN", kind)
		}
	}
	if err != nil {
		return vector.Null, f.located(err)
	}
	return f.result, nil
}

// locatedError is an error that already says where in a function it arose.
type locatedError struct {
	error
	by *function
}

func (e locatedError) Unwrap() error { return e.error }

func (f *function) located(err error) error {
	if e, ok := errors.AsType[locatedError](err); ok && e.by == f {
		return e.error
	}
	return routine.Within(err, f.Where())
}

// outputValue is the result that the output parameters make up. With none, it is void.
func (f *function) outputValue() vector.Value {
	switch {
	case f.ReturnsOutputRow():
		values := make([]vector.Value, len(f.outputs))
		for i, v := range f.outputs {
			values[i] = f.state.Get(v.index)
		}
		return routine.Row(f.Returns, values)
	case f.outputs != nil:
		return f.state.Get(f.outputs[0].index)
	}
	return vector.Value{}
}

func (f *function) setFound(found bool) { f.state.Values[f.found.index] = vector.BoolValue(found) }

func (f *function) stopped() error {
	if ctx := f.Session.Context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}
