package plpgsql

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (c *compiler) label() *label {
	l := &label{}
	if c.accept("<<") {
		l.name = c.identifier()
		c.expect(">>")
	}
	return l
}

func (c *compiler) endLabel(l *label) {
	if t := c.peek(); t.name != "" && !t.reserved {
		c.next()
		if l.name == "" {
			c.failf(`end label "%s" specified for unlabeled block`, t.name)
		} else if t.name != l.name {
			c.failf(`end label "%s" differs from block's label "%s"`, t.name, l.name)
		}
	}
}

func (c *compiler) block(l *label) step {
	defer c.enter(l)()
	f := c.function
	var starts []step
	for declaring := c.sees("declare"); declaring && !c.sees("begin") && !c.atEnd(); {
		if line := c.peek().line; !c.accept("declare") {
			starts = append(starts, c.placed(line, "during statement block local variable initialization", c.declaration()))
		}
	}
	c.expect("begin")
	before := c.tableUses
	body := c.statements()
	if c.accept("exception") {
		body = c.handlers(body, c.tableUses > before)
	}
	c.expect("end")
	c.endLabel(l)
	run := sequence(append(starts, body))
	return func() (flow, error) {
		ended, err := run()
		if ended == exiting && f.leaving == l {
			ended = onward
		}
		return ended, err
	}
}

// declaration returns what gives the variable its first value.
func (c *compiler) declaration() step {
	if v, _ := c.names.inBlock(c.peek().name); v != nil {
		c.failHere("duplicate declaration")
	}
	f, text := c.function, c.identifier()
	if c.accept("alias") {
		c.expect("for")
		parts := c.dotted()
		v, used := c.resolve(parts)
		if v == nil || used < len(parts) {
			c.fail(pgerr.New(pgerr.UndefinedObject, `variable "%s" does not exist`, strings.Join(parts, ".")))
		} else {
			c.bind(text, v)
		}
		c.skipName(used)
		return c.simple(func() error { return nil })
	}
	var v *variable
	var initial *query
	if c.sees("cursor", "scroll", "no") {
		cursor := c.boundCursor()
		v = c.declare(text, types.Refcursor)
		v.cursor = cursor
	} else {
		constant := c.accept("constant")
		t, table := c.dataType("not", "collate", ":=", "=", "default")
		if c.accept("collate") {
			t = c.collated(t, c.expressionOf("''::text COLLATE "+c.until(";", "not", ":=", "=", "default")))
		} else if i := slices.IndexFunc(c.Args, types.Type.Collatable); i >= 0 && t.Collatable() && t.Collation == nil {
			t.Collation = c.Args[i].Collation // that of the call
		}
		notNull := c.accept("not")
		if notNull {
			c.expect("null")
		}
		if c.accept(":=", "=", "default") {
			initial = c.expression(";")
		} else if notNull {
			c.fail(pgerr.New(pgerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, text))
		}
		v = c.declare(text, t)
		v.constant, v.notNull, v.source = constant, notNull, table
	}
	return c.simple(func() (err error) {
		value, from := vector.Null, types.Unknown
		f.state.Set(v.index, value)
		if initial != nil {
			if value, from, err = initial.value(); err != nil {
				return err
			}
		}
		return f.set(v, value, from)
	})
}

// collated gives a type the collation that a query's COLLATE clause names.
func (c *compiler) collated(t types.Type, q *query) types.Type {
	if c.err != nil {
		return t
	}
	t, err := c.binder.Collated(t, q.parsed.Node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetCollateClause().GetCollname())
	c.fail(err)
	return t
}

// dataType reads a type, and returns also the table that a %TYPE took it from.
func (c *compiler) dataType(ends ...string) (t types.Type, table *catalog.Table) {
	var err error
	parts := c.dotted()
	if len(parts) == 0 || c.ahead(2*len(parts)-1).word != "%" {
		text := c.until(append([]string{";"}, ends...)...)
		if text == "" {
			c.failHere("missing data type declaration")
		}
		t, err = c.binder.TypeSpelled(text)
	} else {
		c.skipName(len(parts))
		c.expect("%")
		v, used := c.resolve(parts)
		switch {
		case c.accept("rowtype"):
			if table, err = c.binder.TableNamed(parts); err == nil {
				var named bool
				if t, named = c.binder.Resolver.Type(table.RowType); !named {
					t = types.NewComposite(table.OID, 0, table.Name, table.Fields())
				}
			}
		case !c.accept("type"):
			c.failHere("syntax error")
		case v != nil && used == len(parts):
			return v.declared, nil // which is polymorphic while such a function is only being checked
		default:
			t, table, err = c.binder.ColumnType(parts)
		}
	}
	c.fail(err)
	if c.err != nil {
		return types.Text, nil
	}
	if t.Category == types.CategoryPseudo && !t.Is(types.Record) {
		c.fail(pgerr.New(pgerr.FeatureNotSupported, "variable has pseudo-type %s", t))
	}
	return t, table
}

// handler is a WHEN clause of an EXCEPTION section. An empty code stands for OTHERS.
type handler struct {
	codes []pgerr.Code
	body  step
}

func (h handler) catches(code pgerr.Code) bool {
	return slices.ContainsFunc(h.codes, func(wanted pgerr.Code) bool {
		if wanted == "" {
			return code != pgerr.QueryCanceled && code != pgerr.AssertFailure
		}
		return wanted == code || wanted[2:] == "000" && wanted[:2] == code[:2]
	})
}

func isSQLState(text string) bool {
	return len(text) == 5 && strings.Trim(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func conditionCode(text string) (pgerr.Code, error) {
	code, known := pgerr.Condition(text)
	if !known {
		return code, pgerr.New(pgerr.UndefinedObject, `unrecognized exception condition "%s"`, text)
	}
	return code, nil
}

// condition reads a condition's name or SQLSTATE, and also returns it as it was written.
func (c *compiler) condition() (pgerr.Code, string) {
	if c.accept("sqlstate") {
		text := c.literal()
		if !isSQLState(text) {
			c.failf(`invalid SQLSTATE code at or near "'%s'"`, text)
		}
		return pgerr.Code(text), text
	}
	text := c.identifier()
	code, err := conditionCode(text)
	c.fail(err)
	return code, text
}

func (c *compiler) handlers(body step, usesTables bool) step {
	f := c.function
	state := c.declare("sqlstate", types.Text)
	message := c.declare("sqlerrm", types.Text)
	state.constant, message.constant = true, true
	var handlers []handler
	for c.expect("when"); c.err == nil; {
		var h handler
		for more := true; more; more = c.accept("or") {
			var code pgerr.Code
			if !c.accept("others") {
				code, _ = c.condition()
			}
			h.codes = append(h.codes, code)
		}
		c.expect("then")
		h.body = c.statements()
		handlers = append(handlers, h)
		if !c.accept("when") {
			break
		}
	}
	return func() (ended flow, err error) {
		if usesTables { // others are spared the round trip
			if err := f.Session.SendCallersWrites(); err != nil {
				return ended, err
			}
		}
		err = f.Session.Atomically(func() (err error) {
			ended, err = body()
			return err
		})
		if err == nil || f.stopped() != nil {
			return ended, err
		}
		caught := pgerr.From(f.located(err))
		i := slices.IndexFunc(handlers, func(h handler) bool { return h.catches(caught.Code) })
		if i < 0 {
			return ended, err
		}
		f.state.Values[state.index], f.state.Values[message.index] = vector.StringValue(string(caught.Code)), vector.StringValue(caught.Message)
		outer := f.handling
		f.handling = caught
		ended, err = handlers[i].body()
		f.handling = outer
		return ended, err
	}
}
