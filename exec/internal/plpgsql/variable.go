package plpgsql

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// variable is a declared variable or a parameter.
type variable struct {
	name     string
	index    int
	declared types.Type
	// source is the table of a %TYPE.
	source            *catalog.Table
	constant, notNull bool
	// cursor is set if it was declared with a query.
	cursor *boundCursor
}

func (v *variable) isRecord() bool { return v.declared.Is(types.Record) }

// label is a block or a loop.
type label struct {
	name   string
	isLoop bool
}

// name is a link in a chain of names, from the newest. It is a variable's, or else the start of a block or a loop.
type name struct {
	outer    *name
	text     string
	variable *variable
	label    *label
}

// inBlock finds a variable between n and the start of its block, which it also returns.
func (n *name) inBlock(text string) (found *variable, start *name) {
	for ; n.label == nil; n = n.outer {
		if n.text == text && found == nil {
			found = n.variable
		}
	}
	return found, n
}

// lookup finds the variable that a dotted name starts with, and says how many parts name it.
func (n *name) lookup(parts []string) (*variable, int) {
	for n != nil && len(parts) > 0 {
		v, start := n.inBlock(parts[0])
		if v != nil && (len(parts) == 1 || v.declared.IsRow()) {
			return v, 1
		}
		if len(parts) > 1 && start.label.name == parts[0] {
			if v, _ := n.inBlock(parts[1]); v != nil {
				return v, 2
			}
		}
		n = start.outer
	}
	return nil, 0
}

// compiler reads a function's text. Its methods return what runs the part that they have read.
type compiler struct {
	*function
	lexer
	binder *binder.Binder
	names  *name
	depth  int
	// tableUses counts the statements so far that name a table, or may.
	tableUses int
}

func (c *compiler) enter(l *label) (leave func()) {
	outer := c.names
	c.names = &name{outer: outer, label: l}
	return func() { c.names = outer }
}

func (c *compiler) bind(text string, v *variable) {
	c.names = &name{outer: c.names, text: text, variable: v}
}

// declare adds a variable. One with no name can be reached only by its number.
func (c *compiler) declare(text string, t types.Type) *variable {
	v := &variable{name: text, index: len(c.variables), declared: t}
	c.variables = append(c.variables, v)
	c.state.Values = append(c.state.Values, vector.Null)
	c.kinds = append(c.kinds, t)
	if text != "" {
		c.bind(text, v)
	}
	return v
}

// resolve is lookup for a name that may start with $n.
func (c *compiler) resolve(parts []string) (*variable, int) {
	if len(parts) > 0 && strings.HasPrefix(parts[0], "$") {
		if n, err := strconv.Atoi(parts[0][1:]); err == nil && n >= 1 && n <= len(c.numbered) {
			return c.numbered[n-1], 1
		}
	}
	return c.names.lookup(parts)
}

// target is what can be assigned to: a variable, or one field of it.
type target struct {
	*variable
	field string
}

func (c *compiler) checkAssignable(v *variable) {
	if v.constant {
		c.fail(errConstant(v))
	}
}

func (c *compiler) target() target {
	parts := c.dotted()
	v, used := c.resolve(parts)
	if v == nil {
		if parts == nil {
			c.failHere("syntax error")
		}
		c.failf(`"%s" is not a known variable`, strings.Join(parts, "."))
		return target{variable: c.found}
	}
	c.checkAssignable(v)
	if used < len(parts) {
		c.skipName(used + 1)
		return target{v, parts[used]}
	}
	c.skipName(used)
	return target{variable: v}
}

func (t target) isRow() bool { return t.field == "" && t.declared.IsRow() }

// wholeArray returns the variable if it is an array that can be changed in place. That of a domain must be checked first.
func (t target) wholeArray() *variable {
	if t.field != "" || t.declared.Elem == nil || t.declared.Domain != nil {
		return nil
	}
	return t.variable
}

// arraysIn lists the array variables in scope that have the name of a column in a statement, or the number of a parameter.
func (c *compiler) arraysIn(statement *pg.Node) (arrays []*variable) {
	if statement == nil || !slices.ContainsFunc(c.variables, func(v *variable) bool { return v.declared.Elem != nil }) {
		return nil
	}
	add := func(v *variable) {
		if v != nil && v.declared.Elem != nil && !slices.Contains(arrays, v) {
			arrays = append(arrays, v)
		}
	}
	named := func(text string) {
		for n := c.names; n != nil; n = n.outer {
			if n.text == text {
				add(n.variable)
			}
		}
	}
	syntax.Walk(statement, func(m protoreflect.Message) {
		switch node := m.Interface().(type) {
		case *pg.ColumnRef:
			for _, part := range node.Fields {
				named(part.GetString_().GetSval())
			}
		case *pg.ParamRef:
			if v, _ := c.resolve([]string{"$" + strconv.Itoa(int(node.Number))}); v != nil {
				add(v)
			}
		}
	})
	return arrays
}

// targets reads one row variable, or a list of other targets.
func (c *compiler) targets() []target {
	list := []target{c.target()}
	for c.accept(",") {
		if list = append(list, c.target()); list[0].isRow() {
			c.failf("record variable cannot be part of multiple-item INTO list")
		}
		if last := list[len(list)-1]; last.isRow() {
			c.failf(`"%s" is not a scalar variable`, last.name)
		}
	}
	return list
}

func (f *function) set(v *variable, value vector.Value, from types.Type) (err error) {
	switch {
	case !v.isRecord():
		value, err = f.Convert(value, from, v.declared)
	case from.IsRow():
		value, f.kinds[v.index] = value.Clone(), routine.Described(from.Base(), value)
	case !value.Null:
		err = pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a record variable")
	default:
		f.kinds[v.index] = types.Record
	}
	switch {
	case err != nil:
		return err
	case value.Null && v.notNull:
		return pgerr.New(pgerr.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, v.name)
	}
	f.state.Set(v.index, value)
	return nil
}

func (f *function) assign(t target, value vector.Value, from types.Type) (err error) {
	if t.field == "" {
		return f.set(t.variable, value, from)
	}
	row := f.kinds[t.index]
	i := slices.IndexFunc(row.Fields, func(field types.Field) bool { return field.Name == t.field })
	if row.Fields == nil {
		return binder.ErrUnassigned(t.name)
	} else if i < 0 {
		return binder.ErrNoField(t.name, t.field)
	}
	fields := routine.Fields(make([]vector.Value, 0, len(row.Fields)), row, f.state.Values[t.index])
	if fields[i], err = f.Convert(value, from, row.Fields[i].Type); err != nil {
		return err
	}
	return f.set(t.variable, routine.Row(row, fields), row.Base())
}

// assignRow gives targets the fields of a row of type t. Without values, they are all NULL.
func (f *function) assignRow(targets []target, t types.Type, values []vector.Value) error {
	if values == nil {
		values = routine.Fields(nil, t, vector.Null)
	}
	if targets[0].isRow() {
		return f.set(targets[0].variable, routine.Row(t, values), t)
	}
	for i, target := range targets {
		value, from := vector.Null, types.Unknown
		if i < len(values) {
			value, from = values[i], t.Fields[i].Type
		}
		if err := f.assign(target, value, from); err != nil {
			return err
		}
	}
	return nil
}

// assignment reads a statement that starts with a variable.
func (c *compiler) assignment() step {
	f := c.function
	t := c.target()
	if !c.sees("[", ".") {
		c.assignmentSign()
		value := c.expression(";")
		c.expect(";")
		return f.assignWhole(t, value)
	}
	// The binder knows how to replace a part of a column, so the path is read as that of an UPDATE.
	path := c.until(":=", "=")
	if t.field != "" {
		path = "." + quote.QuoteIdent(t.field) + path
	}
	var steps []*pg.Node
	if update := c.parse("UPDATE t SET c" + path + " = 0"); c.err == nil {
		steps = update.Node.GetUpdateStmt().TargetList[0].GetResTarget().Indirection
	}
	c.assignmentSign()
	value, given, replace := c.expression(";"), c.declare("", types.Unknown), c.newQuery("")
	replace.assigns = t.wholeArray()
	return c.simple(func() error {
		part, from, err := value.value()
		if err != nil {
			return err
		}
		f.state.Set(given.index, part)
		f.kinds[given.index] = from
		if t.isRecord() && f.kinds[t.index].Fields == nil {
			return binder.ErrUnassigned(t.name)
		}
		err = replace.compile(func(b *binder.Binder) (*expr.Expr, error) {
			return b.WithPart(replace.use(t.variable), t.name, steps, replace.use(given))
		})
		if err != nil {
			return err
		} else if replace.inPlace != nil {
			return replace.inPlace()
		}
		v, err := replace.compute.Value()
		if err != nil {
			return err
		}
		return f.set(t.variable, v, replace.bound.Type)
	})
}

// assignWhole returns the step that gives a target the value of an expression.
func (f *function) assignWhole(t target, value *query) step {
	value.assigns = t.wholeArray()
	plain := t.field == "" && !t.notNull
	return func() (flow, error) {
		switch {
		case plain && value.givesWord(t.declared):
			v, err := value.compute(nil, vector.All(1))
			if err == nil {
				kept := &f.state.Values[t.index]
				if kept.Word, kept.Null = v.Words[0], v.IsNull(0); kept.Null {
					kept.Word = 0
				}
			}
			return onward, err
		case value.assigns != nil && value.isSimple() && value.inPlace != nil:
			return onward, value.inPlace()
		}
		v, from, err := value.value()
		if err != nil {
			return onward, err
		}
		return onward, f.assign(t, v, from)
	}
}

func (c *compiler) assignmentSign() {
	if !c.accept(":=", "=") {
		c.failHere("syntax error")
	}
}
