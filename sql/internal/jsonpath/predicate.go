package jsonpath

import (
	"bytes"
	"context"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
)

// truth is the value of a predicate. In this order, && is the least of two and || the greatest.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) value() jsonb.Value {
	if t == unknown {
		return jsonb.NewNull()
	}
	return jsonb.NewBool(t == yes)
}

// undecided is the outcome of a predicate whose operand failed.
func undecided(err error) (truth, error) {
	if Suppressible(err) {
		err = nil
	}
	return unknown, err
}

func (r *run) test(n *node, at place) (truth, error) {
	if n.text == "exists" {
		found, err := r.exists(n.args[0], at)
		if err != nil {
			return undecided(err)
		}
		return truthOf(found), nil
	}
	if n.priority() == comparing || n.pattern != nil {
		return r.testPairs(n, at)
	}
	left, err := r.test(n.args[0], at)
	switch {
	case err != nil:
		return unknown, err
	case n.text == "!":
		return -left, nil
	case n.text == "is unknown":
		return truthOf(left == unknown), nil
	case left == truthOf(n.text == "||"):
		return left, nil
	}
	right, err := r.test(n.args[1], at)
	if n.text == "||" {
		return max(left, right), err
	}
	return min(left, right), err
}

// testPairs holds if it does of any pair of its operands' items. In strict mode, no pair may be unknown.
func (r *run) testPairs(n *node, at place) (truth, error) {
	left, err := r.collect(n.args[0], at, true)
	if err != nil {
		return undecided(err)
	}
	right, err := r.collect(n.args[1], at, n.text != "starts with")
	if err != nil {
		return undecided(err)
	}
	if n.pattern != nil {
		n.pattern.Heed(r.ctx)
	}
	result := no
	for _, a := range left {
		for _, b := range right {
			t := n.testPair(a, b)
			if n.pattern != nil && n.pattern.Err() != nil {
				return unknown, n.pattern.Err()
			}
			result = max(result, t)
			if t == unknown && r.strict || t == yes && !r.strict {
				return t, nil
			}
		}
		if len(right) > 1 && r.ctx.Err() != nil {
			return unknown, context.Cause(r.ctx)
		}
	}
	return result, nil
}

func (n *node) testPair(a, b jsonb.Value) truth {
	var order int
	switch texts := a.Kind() == jsonb.String && b.Kind() == jsonb.String; {
	case texts && n.pattern != nil:
		return truthOf(n.pattern.Matches(a[1:]))
	case texts && n.text == "starts with":
		return truthOf(bytes.HasPrefix(a, b))
	case n.pattern != nil || n.text == "starts with":
		return unknown
	case a.Kind() != b.Kind() && (a.Kind() == jsonb.Null || b.Kind() == jsonb.Null):
		return truthOf(n.text == "!=")
	case a.Kind() != b.Kind() || !a.Kind().Scalar():
		return unknown
	case a.Kind() == jsonb.Number:
		order = decimal.Compare(a.Decimal(), b.Decimal())
	default:
		order = bytes.Compare(a, b)
	}
	if n.text == "!=" {
		return truthOf(order != 0)
	}
	return truthOf(strings.IndexByte(n.text, "<=>"[order+1]) >= 0)
}
