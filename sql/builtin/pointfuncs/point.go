// Package pointfuncs declares the functions and operators of point.
// It is not offered as API.
package pointfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

type point struct{ x, y float64 }

func read(v vector.Value) (p point) {
	p.x, p.y = types.ReadPoint(v)
	return p
}

func init() {
	t, float8 := types.Point, types.Float8
	test := func(name, op string, holds func(a, b point) bool) builtin.Function {
		impl := builtin.TestPairs(func(a, b vector.Value) bool { return holds(read(a), read(b)) })
		return builtin.Scalar(name, types.Bool, impl, t, t).WithOp(op).NeverFails()
	}
	compute := func(name, op string, result types.Type, f func(c *checked, a, b point) vector.Value) builtin.Function {
		return builtin.Scalar(name, result, builtin.TryPairs(func(a, b vector.Value) (vector.Value, error) {
			var c checked
			v := f(&c, read(a), read(b))
			return v, c.err
		}), t, t).WithOp(op).WithCost(10)
	}
	above := test("point_above", "|>>", func(a, b point) bool { return a.y > b.y+tolerance })
	below := test("point_below", "<<|", func(a, b point) bool { return a.y+tolerance < b.y })
	vertical := test("point_vert", "?|", func(a, b point) bool { return near(a.x, b.x) })
	horizontal := test("point_horiz", "?-", func(a, b point) bool { return near(a.y, b.y) })
	coordinate := builtin.Scalar("point_coordinate", float8, builtin.MapPairs(coordinateAt), t, types.Int4).NeverFails()
	coordinate.Subscripts = true
	coordinate.SetsPart = new(builtin.Scalar("point_assign", t, builtin.PerRow(withCoordinate), t, types.Int4, float8).NotStrict())
	builtin.Register(
		above, above.Alias("").WithOp(">^"), below, below.Alias("").WithOp("<^"),
		vertical, vertical.Alias("isvertical"), horizontal, horizontal.Alias("ishorizontal"), coordinate,
		test("point_left", "<<", func(a, b point) bool { return a.x+tolerance < b.x }),
		test("point_right", ">>", func(a, b point) bool { return a.x > b.x+tolerance }),
		test("point_eq", "~=", same),
		test("point_ne", "<>", func(a, b point) bool { return !same(a, b) }),
		builtin.Scalar("point", t, builtin.MapPairs(func(x, y vector.Value) vector.Value {
			return types.PointValue(x.Float(), y.Float())
		}), float8, float8).NeverFails(),
		compute("point_add", "+", t, func(c *checked, a, b point) vector.Value {
			return types.PointValue(c.add(a.x, b.x), c.add(a.y, b.y))
		}),
		compute("point_sub", "-", t, func(c *checked, a, b point) vector.Value {
			return types.PointValue(c.add(a.x, -b.x), c.add(a.y, -b.y))
		}),
		compute("point_mul", "*", t, (*checked).product),
		compute("point_div", "/", t, (*checked).quotient),
		compute("point_distance", "<->", float8, (*checked).distance),
		compute("slope", "", float8, (*checked).slope),
	)
}

// tolerance is how far apart two coordinates may be, and still count as the same.
const tolerance = 1e-6

func near(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance }

// same is exact if any coordinate is NaN, which then equals itself.
func same(a, b point) bool {
	if math.IsNaN(a.x) || math.IsNaN(a.y) || math.IsNaN(b.x) || math.IsNaN(b.y) {
		equal := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
		return equal(a.x, b.x) && equal(a.y, b.y)
	}
	return near(a.x, b.x) && near(a.y, b.y)
}

func coordinateAt(v, index vector.Value) vector.Value {
	if p := read(v); index.Word == 0 {
		return vector.FloatValue(p.x)
	} else if index.Word == 1 {
		return vector.FloatValue(p.y)
	}
	return vector.Null
}

func withCoordinate(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	switch v, index, value := args[0], args[1], args[2]; {
	case index.Null:
		return v, pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")
	case v.Null || value.Null:
		return v, nil
	case index.Word == 0:
		return types.PointValue(value.Float(), read(v).y), nil
	case index.Word == 1:
		return types.PointValue(read(v).x, value.Float()), nil
	}
	return vector.Null, builtin.ErrSubscript("array subscript out of range")
}

// checked does arithmetic, and keeps the first overflow or underflow.
type checked struct{ err error }

func (c *checked) check(result, a, b float64, underflows bool) float64 {
	switch {
	case c.err != nil:
	case math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0):
		c.err = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	case result == 0 && underflows:
		c.err = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
	}
	return result
}

func (c *checked) add(a, b float64) float64 { return c.check(a+b, a, b, false) }

// mul rounds its product, which the compiler could otherwise fuse with an addition.
func (c *checked) mul(a, b float64) float64 { return c.check(float64(a*b), a, b, a != 0 && b != 0) }

func (c *checked) div(a, b float64) float64 {
	if b == 0 && !math.IsNaN(a) && c.err == nil {
		c.err = pgerr.New(pgerr.DivisionByZero, "division by zero")
	}
	return c.check(a/b, a, b, a != 0 && !math.IsInf(b, 0))
}

// product and quotient take points as complex numbers.
func (c *checked) product(a, b point) vector.Value {
	return types.PointValue(c.add(c.mul(a.x, b.x), -c.mul(a.y, b.y)), c.add(c.mul(a.x, b.y), c.mul(a.y, b.x)))
}

func (c *checked) quotient(a, b point) vector.Value {
	norm := c.add(c.mul(b.x, b.x), c.mul(b.y, b.y))
	return types.PointValue(c.div(c.add(c.mul(a.x, b.x), c.mul(a.y, b.y)), norm), c.div(c.add(c.mul(a.y, b.x), -c.mul(a.x, b.y)), norm))
}

func (c *checked) distance(a, b point) vector.Value {
	dx, dy := c.add(a.x, -b.x), c.add(a.y, -b.y)
	return vector.FloatValue(c.check(math.Hypot(dx, dy), dx, dy, false))
}

func (c *checked) slope(a, b point) vector.Value {
	switch {
	case near(a.x, b.x):
		return vector.FloatValue(math.Inf(1))
	case near(a.y, b.y):
		return vector.FloatValue(0)
	}
	return vector.FloatValue(c.div(c.add(a.y, -b.y), c.add(a.x, -b.x)))
}
