package plpgsql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// pass runs a loop's body once, and reports whether the loop goes on.
type pass func() bool

// driver makes the passes of a loop.
type driver func(pass) error

// loop reads what follows the first word of a loop.
func (c *compiler) loop(word string, l *label) (string, step) {
	l.isLoop = true
	defer c.enter(l)()
	f, line, kind := c.function, c.peek().line, strings.ToUpper(word)
	var drive driver
	switch word {
	case "for":
		kind, drive = c.forLoop()
	case "foreach":
		kind, drive = "FOREACH over array", c.foreach()
	case "while":
		drive = while(c.expression("loop"))
	default:
		drive = while(nil)
	}
	if word != "loop" {
		c.expect("loop")
	}
	body, doing := c.statements(), "at "+kind
	c.expect("end", "loop")
	c.endLabel(l)
	c.expect(";")
	return kind, func() (ended flow, failure error) {
		passed := false
		err := drive(func() bool {
			passed, failure = true, f.stopped()
			if failure == nil {
				ended, failure = body()
			}
			if failure != nil {
				return false
			}
			f.line, f.doing = line, doing
			goesOn := ended == onward || ended == continuing && f.leaving == l
			if ended != returning && f.leaving == l {
				ended = onward
			}
			return goesOn
		})
		if word == "for" || word == "foreach" {
			f.setFound(passed)
		}
		return ended, cmp.Or(failure, err)
	}
}

func while(condition *query) driver {
	return func(run pass) error {
		for {
			if holds, err := condition.holds(); !holds || err != nil || !run() {
				return err
			}
		}
	}
}

func (c *compiler) forLoop() (string, driver) {
	start := c.at
	c.until("in")
	c.expect("in")
	if v, used := c.resolve(c.dotted()); v != nil && used == 1 && v.declared.Is(types.Refcursor) && c.err == nil {
		return "FOR over cursor", c.cursorLoop(c.tokens[start].name)
	}
	c.until("loop", "..")
	counts := c.sees("..")
	c.at = min(start, len(c.tokens))
	if counts {
		return "FOR with integer loop variable", c.countingLoop()
	}
	if v, _ := c.resolve(c.dotted()); v == nil {
		c.failf("loop variable of loop over rows must be a record variable or list of scalar variables")
	}
	f, targets, kind := c.function, c.targets(), "FOR over SELECT rows"
	c.expect("in")
	if c.sees("execute") {
		kind = "FOR over EXECUTE statement"
	}
	source := c.rowSource("loop")
	return kind, func(run pass) error {
		q, values, err := source.single()
		if err != nil {
			return err
		}
		cursor, err := q.prepared().Loop(values)
		if err != nil {
			return q.within(err)
		}
		return cmp.Or(f.eachRow(cursor, q.rowType(cursor.Columns()), targets, run), cursor.Close())
	}
}

func (f *function) eachRow(cursor routine.Cursor, row types.Type, targets []target, run pass) error {
	var values []vector.Value
	take := func(b *vector.Batch) error {
		values = routine.ValuesAt(values[:0], b.Cols, b.Rows[0])
		return f.assignRow(targets, row, values)
	}
	for first := true; ; first = false {
		switch count, err := cursor.Fetch(pg.FetchDirection_FETCH_FORWARD, 1, take); {
		case err == nil && count == 0 && first:
			return f.assignRow(targets, row, nil)
		case err != nil || count == 0 || !run():
			return err
		}
	}
}

func (c *compiler) countingLoop() driver {
	f, text := c.function, c.identifier()
	c.expect("in")
	reverse := c.accept("reverse")
	limits := []*query{c.expression("..")}
	c.expect("..")
	limits = append(limits, c.expression("loop", "by"))
	if c.accept("by") {
		limits = append(limits, c.expression("loop"))
	}
	counter := c.declare(text, types.Int4)
	return func(run pass) error {
		numbers := [3]int64{2: 1}
		for i, limit := range limits {
			v, err := limit.as(types.Int4)
			numbers[i] = v.Word
			if err != nil {
				return err
			} else if v.Null {
				return pgerr.New(pgerr.NullValueNotAllowed,
					"%s of FOR loop cannot be null", [...]string{"lower bound", "upper bound", "BY value"}[i])
			}
		}
		i, last, by := numbers[0], numbers[1], numbers[2]
		if by <= 0 {
			return pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		}
		if reverse {
			by = -by
		}
		for ; reverse && i >= last || !reverse && i <= last; i += by {
			kept := &f.state.Values[counter.index]
			kept.Word, kept.Null = i, false
			if !run() {
				break
			}
		}
		return nil
	}
}

func (c *compiler) foreach() driver {
	f, targets, slice := c.function, c.targets(), 0
	if c.accept("slice") {
		var err error
		if slice, err = strconv.Atoi(c.peek().word); err != nil {
			c.failHere("syntax error")
		}
		c.next()
	}
	c.expect("in", "array")
	operand := c.expression("loop")
	return func(run pass) error {
		v, t, err := operand.value()
		switch {
		case err != nil:
			return err
		case v.Null:
			return pgerr.New(pgerr.NullValueNotAllowed, "FOREACH expression must not be null")
		case t.Elem == nil:
			return pgerr.New(pgerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", t)
		}
		array := types.ReadArray(v.Clone())
		switch takesArray := targets[0].declared.Elem != nil; {
		case slice > len(array.Dimensions):
			return pgerr.New(pgerr.ArraySubscriptError,
				"slice dimension (%d) is out of the valid range 0..%d", slice, len(array.Dimensions))
		case slice > 0 && !takesArray:
			return pgerr.New(pgerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
		case slice == 0 && takesArray:
			return pgerr.New(pgerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
		}
		inner, size := array.Dimensions[len(array.Dimensions)-slice:], 1
		for _, d := range inner {
			size *= int(d.Length)
		}
		for part := range slices.Chunk(array.Elements, size) {
			switch {
			case slice > 0:
				err = f.assign(targets[0], types.Array{Dimensions: inner, Elements: part}.Value(), t)
			case len(targets) == 1:
				err = f.assign(targets[0], part[0], t.Element())
			case !t.Element().IsRow():
				err = pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a row variable")
			default:
				row := routine.Described(t.Element(), part[0])
				err = f.assignRow(targets, row, routine.Fields(nil, row, part[0]))
			}
			if err != nil || !run() {
				break
			}
		}
		return err
	}
}
