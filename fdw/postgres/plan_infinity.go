package postgres

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Versions differ in which types have infinite values: numeric from 14 on, as here, and interval from 17 on.
const infiniteNumericsSince = 14

// largestNumeric stands in for Infinity on a server that has none. It compares in the same way with every other value there.
var largestNumeric = sync.OnceValue(func() []byte {
	return []byte(strings.Repeat("9", decimal.MaxIntDigits) + "." + strings.Repeat("9", decimal.MaxScale))
})

// argumentsFor returns a query's encoded arguments as a server can take them.
func (q *query) argumentsFor(c *conn, args [][]byte) ([][]byte, error) {
	if !slices.ContainsFunc(q.args, func(arg *expr.Expr) bool { return shippable.HasNumerics(arg.Type) }) || c.has.version >= infiniteNumericsSince {
		return args, nil
	}
	args = slices.Clone(args)
	for i, arg := range q.args {
		if args[i] == nil || !shippable.HasNumerics(arg.Type) {
			continue
		}
		t := arg.Type.Base().Plain()
		v, err := t.ParseBinary(args[i])
		if err != nil {
			return nil, err
		} else if !shippable.HasInfiniteNumeric(v, t) {
			continue
		}
		if slices.ContainsFunc(q.source.Exprs(), func(e *expr.Expr) bool { return computesWith(e, arg, false) }) {
			return nil, pgerr.Unsupported(`computing with an infinite numeric on server "%s", whose version is %d,`, c.pool.Name, c.has.version)
		}
		text := bytes.ReplaceAll(t.AppendText(nil, v, remoteFormat), []byte("Infinity"), largestNumeric())
		if v, err = t.ParseText(text, remoteFormat); err != nil {
			return nil, err
		}
		args[i] = t.AppendBinary(nil, v)
	}
	return args, nil
}

// computesWith reports whether e does anything with an argument but compare it. compared says that e itself is only compared.
func computesWith(e, arg *expr.Expr, compared bool) bool {
	if e.Fixed() {
		return !compared && e.Equal(arg)
	}
	switch e.Op {
	case expr.Case, expr.Coalesce, expr.Greatest, expr.Least, expr.NullIf, expr.Relabel: // they pass a value on as it is
	default:
		compared = e.Func != nil && e.Func.Compare != 0
	}
	return slices.ContainsFunc(e.Args, func(operand *expr.Expr) bool { return computesWith(operand, arg, compared) })
}

func hasIntervals(t types.Type) bool {
	t = t.Base()
	return t.Is(types.Interval) || t.Elem != nil && hasIntervals(t.Element())
}

// checkFinite refuses an infinite interval, whose binary form is what the largest or smallest finite one has here.
func checkFinite(v vector.Value, t types.Type) error {
	if v.Null {
		return nil
	} else if t = t.Base(); t.Elem != nil {
		for element := range types.Elements(v) {
			if err := checkFinite(element, t.Element()); err != nil {
				return err
			}
		}
		return nil
	}
	switch datetime.DecodeInterval(v.Bytes) {
	case datetime.Interval{Micros: math.MaxInt64, Days: math.MaxInt32, Months: math.MaxInt32},
		datetime.Interval{Micros: math.MinInt64, Days: math.MinInt32, Months: math.MinInt32}:
		return pgerr.Unsupported("an infinite interval")
	}
	return nil
}
