package plpgsql

import (
	"cmp"
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The options of DECLARE, as the parser has them.
const (
	scroll   = 0x2
	noScroll = 0x4
)

// boundCursor is the query that a cursor variable was declared with.
type boundCursor struct {
	query      *query
	options    int32
	parameters []*variable
}

func (c *compiler) scrolling() int32 {
	if c.accept("no") {
		c.expect("scroll")
		return noScroll
	} else if c.accept("scroll") {
		return scroll
	}
	return 0
}

func (c *compiler) boundCursor() *boundCursor {
	defer c.enter(&label{})()
	cursor := &boundCursor{options: c.scrolling()}
	c.expect("cursor")
	if c.accept("(") {
		for more := true; more; more = c.accept(",") {
			text := c.identifier()
			t, _ := c.dataType(",", ")")
			cursor.parameters = append(cursor.parameters, c.declare(text, t))
		}
		c.expect(")")
	}
	if !c.accept("is") {
		c.expect("for")
	}
	cursor.query = c.sql(";")
	return cursor
}

func (c *compiler) cursorVariable() *variable {
	parts := c.dotted()
	v, used := c.resolve(parts)
	if v == nil {
		c.failf(`"%s" is not a known variable`, strings.Join(parts, "."))
		return c.found
	}
	c.skipName(used)
	if !v.declared.Is(types.Refcursor) {
		c.fail(pgerr.New(pgerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, v.name))
	}
	return v
}

// cursorArguments reads the arguments of a bound cursor. Its source gives them to the parameters.
func (c *compiler) cursorArguments(v *variable) source {
	f, parameters := c.function, v.cursor.parameters
	arguments := make([]*query, len(parameters))
	switch given := c.accept("("); {
	case given && len(parameters) == 0:
		c.failf(`cursor "%s" has no arguments`, v.name)
	case !given && len(parameters) > 0:
		c.failf(`cursor "%s" has arguments`, v.name)
	}
	for i := 0; i < len(parameters) && c.err == nil; i++ {
		place := i
		if c.ahead(1).word == ":=" {
			text := c.identifier()
			if place = slices.IndexFunc(parameters, func(p *variable) bool { return p.name == text }); place < 0 {
				c.failf(`cursor "%s" has no argument named "%s"`, v.name, text)
				break
			}
			c.next()
		}
		if arguments[place] != nil {
			c.failf(`value for parameter "%s" of cursor "%s" specified more than once`, parameters[place].name, v.name)
		}
		arguments[place] = c.expression(")", ",")
		if closed, last := c.next().word == ")", i == len(parameters)-1; closed && !last {
			c.failf(`not enough arguments for cursor "%s"`, v.name)
		} else if last && !closed {
			c.failf(`too many arguments for cursor "%s"`, v.name)
		}
	}
	return func() ([]*query, []vector.Value, error) {
		for i, argument := range arguments {
			value, err := argument.as(parameters[i].declared)
			f.state.Set(parameters[i].index, value)
			if err != nil {
				return nil, nil, err
			}
		}
		return []*query{v.cursor.query}, f.state.Values, nil
	}
}

func (f *function) openCursor(v *variable, options int32, from source) (routine.Cursor, error) {
	name := f.state.Values[v.index]
	if name.Null && v.constant {
		return nil, errConstant(v)
	}
	if _, err := f.cursorOf(v); err == nil {
		return nil, pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already in use`, name.Text())
	}
	q, values, err := from.single()
	if err != nil {
		return nil, err
	}
	cursor, err := q.prepared().Declare(string(name.Bytes), options, values)
	if err == nil {
		f.state.Values[v.index] = vector.StringValue(cursor.Name())
	}
	return cursor, q.within(err)
}

func (f *function) cursorOf(v *variable) (routine.Cursor, error) {
	if f.state.Values[v.index].Null {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, v.name)
	}
	return f.Session.Cursor(string(f.state.Values[v.index].Bytes))
}

func (c *compiler) open() func() error {
	f, v := c.function, c.cursorVariable()
	var options int32
	var from source
	if v.cursor != nil {
		options, from = v.cursor.options, c.cursorArguments(v)
	} else {
		options = c.scrolling()
		c.expect("for")
		from = c.rowSource(";")
	}
	return func() error {
		_, err := f.openCursor(v, options, from)
		return err
	}
}

func (c *compiler) closeCursor() func() error {
	f, v := c.function, c.cursorVariable()
	return func() error {
		cursor, err := f.cursorOf(v)
		if err == nil {
			err = cursor.Close()
		}
		return err
	}
}

func (c *compiler) cursorLoop(rowName string) driver {
	f, v := c.function, c.cursorVariable()
	if v.cursor == nil {
		c.failf("cursor FOR loop must use a bound cursor variable")
		return nil
	}
	from, targets := c.cursorArguments(v), []target{{variable: c.declare(rowName, types.Record)}}
	return func(run pass) error {
		name := f.state.Values[v.index]
		cursor, err := f.openCursor(v, v.cursor.options, from)
		if err != nil {
			return err
		}
		cursor.Pin()
		err = cmp.Or(f.eachRow(cursor, routine.RowType(cursor.Columns()), targets, run), cursor.Close())
		f.state.Values[v.index] = name
		return err
	}
}

// movement is where a FETCH goes. distance, if set, takes the place of count.
type movement struct {
	direction pg.FetchDirection
	count     int64
	distance  *query
	// many is set if it may pass over several rows.
	many bool
}

func (c *compiler) movement() movement {
	m := movement{direction: pg.FetchDirection_FETCH_FORWARD, count: 1}
	if c.ahead(1).word == ";" || c.ahead(1).word == "into" || c.ahead(1).word == "." || c.accept("from", "in") {
		return m
	}
	switch word := c.peek().word; {
	case c.accept("next"):
	case c.accept("prior"):
		m.direction = pg.FetchDirection_FETCH_BACKWARD
	case c.accept("first"):
		m.direction = pg.FetchDirection_FETCH_ABSOLUTE
	case c.accept("last"):
		m.direction, m.count = pg.FetchDirection_FETCH_ABSOLUTE, -1
	case c.accept("absolute"):
		m.direction, m.distance = pg.FetchDirection_FETCH_ABSOLUTE, c.expression("from", "in")
	case c.accept("relative"):
		m.direction, m.distance = pg.FetchDirection_FETCH_RELATIVE, c.expression("from", "in")
	default:
		c.accept("forward", "backward")
		if word == "backward" {
			m.direction = pg.FetchDirection_FETCH_BACKWARD
		}
		m.many = !c.sees("from", "in")
		if c.accept("all") {
			m.count = math.MaxInt64
		} else if m.many {
			m.distance = c.expression("from", "in")
		}
	}
	if !c.accept("from", "in") {
		c.failHere("expected FROM or IN")
	}
	return m
}

func (c *compiler) fetch(moves bool) func() error {
	f, m := c.function, c.movement()
	v := c.cursorVariable()
	var targets []target
	if !moves {
		c.expect("into")
		targets = c.targets()
		if m.many {
			c.fail(pgerr.New(pgerr.FeatureNotSupported, "FETCH statement cannot return multiple rows"))
		}
	}
	return func() error {
		cursor, err := f.cursorOf(v)
		count := vector.IntValue(m.count)
		if err == nil && m.distance != nil {
			count, err = m.distance.as(types.Int4)
		}
		if err != nil || count.Null {
			return cmp.Or[error](err, pgerr.New(pgerr.NullValueNotAllowed, "relative or absolute cursor position is null"))
		}
		var row []vector.Value
		f.rowCount, err = cursor.Fetch(m.direction, count.Word, func(b *vector.Batch) error {
			row = routine.ValuesAt(row[:0], b.Cols, b.Rows[0])
			return nil
		})
		f.setFound(f.rowCount > 0)
		if err != nil || moves {
			return err
		}
		return f.assignRow(targets, routine.RowType(cursor.Columns()), row)
	}
}
