package plpgsql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// errorFields has the text fields of an error, under the names that RAISE ... USING gives them.
var errorFields = map[string]func(*pgerr.Error) *string{
	"message":    func(e *pgerr.Error) *string { return &e.Message },
	"detail":     func(e *pgerr.Error) *string { return &e.Detail },
	"hint":       func(e *pgerr.Error) *string { return &e.Hint },
	"column":     func(e *pgerr.Error) *string { return &e.Column },
	"constraint": func(e *pgerr.Error) *string { return &e.Constraint },
	"datatype":   func(e *pgerr.Error) *string { return &e.DataType },
	"table":      func(e *pgerr.Error) *string { return &e.Table },
	"schema":     func(e *pgerr.Error) *string { return &e.Schema },
}

// stackedItems has the same fields under the names that GET STACKED DIAGNOSTICS gives them.
var stackedItems = map[string]string{
	"message_text": "message", "pg_exception_detail": "detail", "pg_exception_hint": "hint", "column_name": "column",
	"constraint_name": "constraint", "pg_datatype_name": "datatype", "table_name": "table", "schema_name": "schema",
}

func errNoHandler(what string) error {
	return pgerr.New(pgerr.StackedDiagnosticsAccessedWithoutActiveHandler, "%s cannot be used outside an exception handler", what)
}

// raising is a RAISE statement.
type raising struct {
	// base has the severity and any condition, and condition is that as it was written.
	base      pgerr.Error
	condition string
	// pieces are the parts of the format around its arguments.
	pieces    []string
	arguments []*query
	options   []option
}

type option struct {
	name  string
	value *query
}

func splitFormat(format string) []string {
	pieces := []string{""}
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && !strings.HasPrefix(format[i+1:], "%") {
			pieces = append(pieces, "")
			continue
		} else if format[i] == '%' {
			i++
		}
		pieces[len(pieces)-1] += format[i : i+1]
	}
	return pieces
}

func (c *compiler) raise() func() error {
	f := c.function
	if c.sees(";") {
		return func() error {
			if f.handling == nil {
				return errNoHandler("RAISE without parameters")
			}
			return locatedError{f.handling, f}
		}
	}
	r := &raising{base: pgerr.Error{Severity: pgerr.SeverityError}}
	if level := c.peek().word; c.accept("debug", "log", "info", "notice", "warning") {
		r.base.Severity = pgerr.Severity(strings.ToUpper(level))
	} else {
		c.accept("exception")
	}
	if c.peek().kind == pg.Token_SCONST {
		r.pieces = splitFormat(c.literal())
		if c.accept(",") {
			r.arguments = c.expressions(";", "using")
		}
		if len(r.arguments) >= len(r.pieces) {
			c.failf("too many parameters specified for RAISE")
		} else if len(r.arguments) < len(r.pieces)-1 {
			c.failf("too few parameters specified for RAISE")
		}
	} else if !c.sees("using") {
		r.base.Code, r.condition = c.condition()
	}
	for more := c.accept("using"); more; more = c.accept(",") {
		if word := c.peek().word; errorFields[word] == nil && word != "errcode" {
			c.failHere("unrecognized RAISE statement option")
		}
		name := c.next().word
		c.assignmentSign()
		r.options = append(r.options, option{name, c.expression(";", ",")})
	}
	return func() error {
		e, err := r.build()
		if err != nil {
			return err
		} else if e.Severity == pgerr.SeverityError {
			return e
		}
		e.Where = f.Session.Stack()
		f.Session.Notice(e)
		return nil
	}
}

func (r *raising) build() (*pgerr.Error, error) {
	e, condition, given := r.base, r.condition, map[string]bool{"message": r.pieces != nil, "errcode": r.condition != ""}
	for i, piece := range r.pieces {
		e.Message += piece
		if i < len(r.arguments) {
			text, _, err := r.arguments[i].spelled()
			e.Message += text
			if err != nil {
				return nil, err
			}
		}
	}
	for _, o := range r.options {
		text, null, err := o.value.spelled()
		switch {
		case err != nil:
		case null:
			err = pgerr.New(pgerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case given[o.name]:
			err = pgerr.New(pgerr.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(o.name))
		case o.name != "errcode":
			*errorFields[o.name](&e) = text
		case isSQLState(text):
			e.Code, condition = pgerr.Code(text), text
		default:
			condition = text
			e.Code, err = conditionCode(text)
		}
		given[o.name] = true
		if err != nil {
			return nil, err
		}
	}
	switch {
	case e.Code != "" && e.Code != pgerr.SuccessfulCompletion:
	case e.Severity == pgerr.SeverityError:
		e.Code = pgerr.RaiseException
	case e.Severity == pgerr.SeverityWarning:
		e.Code = pgerr.Warning
	default:
		e.Code = pgerr.SuccessfulCompletion
	}
	if !given["message"] {
		e.Message = cmp.Or(condition, string(e.Code))
	}
	return &e, nil
}

func (c *compiler) assert() func() error {
	f, condition := c.function, c.expression(";", ",")
	var message *query
	if c.accept(",") {
		message = c.expression(";")
	}
	return func() error {
		if setting, err := f.Session.Setting("plpgsql.check_asserts"); err == nil && setting == "off" {
			return nil
		}
		if holds, err := condition.holds(); holds || err != nil {
			return err
		}
		if message != nil {
			if text, null, err := message.spelled(); err != nil {
				return err
			} else if !null {
				return pgerr.New(pgerr.AssertFailure, "%s", text)
			}
		}
		return pgerr.New(pgerr.AssertFailure, "assertion failed")
	}
}

// diagnostic reads the name of an item, and returns what spells its value.
func (c *compiler) diagnostic(stacked bool) func() string {
	f, item := c.function, c.peek().word
	var read func() string
	ofError := true
	switch item {
	case "row_count":
		read, ofError = func() string { return strconv.FormatInt(f.rowCount, 10) }, false
	case "pg_routine_oid":
		read, ofError = func() string { return fmt.Sprint(f.OID) }, false
	case "pg_context":
		read, ofError = f.Session.Stack, stacked
	case "returned_sqlstate":
		read = func() string { return string(f.handling.Code) }
	case "pg_exception_context":
		read = func() string { return f.handling.Where }
	default:
		read = func() string { return *errorFields[stackedItems[item]](f.handling) }
		if stackedItems[item] == "" {
			c.failHere("unrecognized GET DIAGNOSTICS item")
		}
	}
	c.next()
	if ofError && !stacked {
		c.failf("diagnostics item %s is not allowed in GET CURRENT DIAGNOSTICS", strings.ToUpper(item))
	} else if stacked && !ofError {
		c.failf("diagnostics item %s is not allowed in GET STACKED DIAGNOSTICS", strings.ToUpper(item))
	}
	return read
}

func (c *compiler) diagnostics() func() error {
	f, stacked := c.function, c.sees("stacked")
	c.accept("stacked", "current")
	c.expect("diagnostics")
	var targets []target
	var items []func() string
	for more := true; more; more = c.accept(",") {
		if targets = append(targets, c.target()); targets[len(items)].isRow() {
			c.failf(`"%s" is not a scalar variable`, targets[len(items)].name)
		}
		c.assignmentSign()
		items = append(items, c.diagnostic(stacked))
	}
	return func() (err error) {
		if stacked && f.handling == nil {
			return errNoHandler("GET STACKED DIAGNOSTICS")
		}
		for i := 0; i < len(items) && err == nil; i++ {
			err = f.assign(targets[i], vector.StringValue(items[i]()), types.Text)
		}
		return err
	}
}
