package jsonpath

import (
	"math"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

var arithmetic = map[string]func(a, b vector.Value) (vector.Value, error){
	"+": decimal.Add, "-": decimal.Sub, "*": decimal.Mul, "/": decimal.Div, "%": decimal.Mod,
}

func yieldNumber(yield sink, v vector.Value, err error) error {
	if err != nil {
		return err
	}
	return yield(jsonb.NewNumber(v))
}

// compute runs an arithmetic operator.
func (r *run) compute(n *node, at place, yield sink) error {
	left, err := r.collect(n.args[0], at, true)
	if err != nil {
		return err
	}
	if len(n.args) == 2 {
		switch right, err := r.collect(n.args[1], at, true); {
		case err != nil:
			return err
		case !oneNumber(left):
			return pgerr.New(pgerr.SingletonSQLJSONItemRequired,
				"left operand of jsonpath operator %s is not a single numeric value", n.text)
		case !oneNumber(right):
			return pgerr.New(pgerr.SingletonSQLJSONItemRequired,
				"right operand of jsonpath operator %s is not a single numeric value", n.text)
		default:
			v, err := arithmetic[n.text](left[0].Decimal(), right[0].Decimal())
			return yieldNumber(yield, v, err)
		}
	}
	for i := 0; i < len(left) && err == nil; i++ {
		switch v := left[i]; {
		case v.Kind() != jsonb.Number:
			err = pgerr.New(pgerr.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.text)
		case n.text == "-":
			err = yield(jsonb.NewNumber(decimal.Neg(v.Decimal())))
		default:
			err = yield(v)
		}
	}
	return err
}

var numericMethods = map[string]func(vector.Value) (vector.Value, error){
	"floor": decimal.Floor, "ceiling": decimal.Ceil, "abs": func(v vector.Value) (vector.Value, error) { return decimal.Abs(v), nil },
}

// call runs a method.
func (r *run) call(step *node, v jsonb.Value, at place, yield sink) error {
	switch {
	case step.text == "type":
		return yield(jsonb.NewString(v.Kind().String()))
	case step.text == "datetime":
		return pgerr.Unsupported("jsonpath item method .datetime()")
	case step.text == "size" && v.Kind() == jsonb.Array:
		return yieldNumber(yield, decimal.FromInt64(int64(v.Len())), nil)
	case step.text == "size" && !r.strict:
		return yieldNumber(yield, decimal.FromInt64(1), nil)
	case step.text == "size":
		return at.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
	}
	return r.unwrapped(v, func(v jsonb.Value) error {
		switch {
		case step.text == "keyvalue":
			return r.keyValues(v, yield)
		case step.text == "double":
			return double(v, yield)
		case v.Kind() != jsonb.Number:
			return pgerr.New(pgerr.NonNumericSQLJSONItem, "jsonpath item method .%s() can only be applied to a numeric value", step.text)
		}
		result, err := numericMethods[step.text](v.Decimal())
		return yieldNumber(yield, result, err)
	})
}

func double(v jsonb.Value, yield sink) error {
	if v.Kind() != jsonb.Number && v.Kind() != jsonb.String {
		return pgerr.New(pgerr.NonNumericSQLJSONItem, "jsonpath item method .double() can only be applied to a string or numeric value")
	}
	text, _ := v.AppendUnquoted(nil) // it never fails
	switch f, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); {
	case err != nil && v.Kind() == jsonb.Number:
		return pgerr.New(pgerr.NonNumericSQLJSONItem,
			"numeric argument of jsonpath item method .double() is out of range for type double precision")
	case err != nil || math.IsNaN(f) || math.IsInf(f, 0):
		return pgerr.New(pgerr.NonNumericSQLJSONItem,
			"string argument of jsonpath item method .double() is not a valid representation of a double precision number")
	case v.Kind() == jsonb.String:
		const significant = 15
		number, err := decimal.FromFloat64(f, significant)
		return yieldNumber(yield, number, err)
	}
	return yield(v)
}

// keyValues yields an object for each member of one. Their id tells one object from another, and is 0 for the document.
func (r *run) keyValues(v jsonb.Value, yield sink) error {
	if v.Kind() != jsonb.Object {
		return pgerr.New(pgerr.SQLJSONObjectNotFound, "jsonpath item method .keyvalue() can only be applied to an object")
	}
	if r.objects == nil {
		r.objects = map[*byte]int64{&r.root[0]: 0}
	}
	if _, seen := r.objects[&v[0]]; !seen {
		r.objects[&v[0]] = int64(len(r.objects))
	}
	id := jsonb.NewNumber(decimal.FromInt64(r.objects[&v[0]]))
	for m := range v.Members() {
		if err := yield(jsonb.Build(jsonb.Object, []jsonb.Member[jsonb.Value]{
			{Key: []byte("id"), Value: id}, {Key: []byte("key"), Value: jsonb.NewString(string(m.Key))},
			{Key: []byte("value"), Value: m.Value},
		})); err != nil {
			return err
		}
	}
	return nil
}
