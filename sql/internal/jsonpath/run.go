package jsonpath

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// run is one run of a path.
type run struct {
	ctx        context.Context
	root, vars jsonb.Value
	strict     bool
	visited    int
	// objects numbers those that keyvalue() has taken apart.
	objects map[*byte]int64
}

// place is what the symbols mean at one point of a run.
type place struct {
	current jsonb.Value
	last    int64
	// lenient lets an item of the wrong shape yield nothing, and not an error.
	lenient bool
}

// sink takes the items that a path yields.
type sink func(jsonb.Value) error

// maxFound bounds the bytes that one run collects.
const maxFound = vector.MaxBytes

func (p *Path) start(ctx context.Context, document, vars jsonb.Value) (*run, place, error) {
	if vars != nil && vars.Kind() != jsonb.Object {
		return nil, place{}, pgerr.New(pgerr.InvalidParameterValue, `"vars" argument is not an object`)
	}
	return &run{ctx: ctx, root: document, vars: vars, strict: p.strict}, place{current: document, lenient: !p.strict}, nil
}

// Query lists the items that the path yields, up to any error. vars is nil, or an object that holds the variables.
func (p *Path) Query(ctx context.Context, document, vars jsonb.Value) ([]jsonb.Value, error) {
	r, at, err := p.start(ctx, document, vars)
	if err != nil {
		return nil, err
	}
	return r.collect(p.root, at, false)
}

// Exists reports whether the path yields any item.
func (p *Path) Exists(ctx context.Context, document, vars jsonb.Value) (bool, error) {
	r, at, err := p.start(ctx, document, vars)
	if err != nil {
		return false, err
	}
	return r.exists(p.root, at)
}

// Suppressible reports whether an error is about the document's shape or numbers, which a predicate takes for unknown.
func Suppressible(err error) bool {
	return err != nil && strings.HasPrefix(string(pgerr.From(err).Code), "22") && !pgerr.Is(err, pgerr.InvalidParameterValue)
}

var errEnough = errors.New("an item has been found")

// exists stops at the first item, unless a later error must be seen.
func (r *run) exists(n *node, at place) (found bool, err error) {
	err = r.evaluate(n, at, func(jsonb.Value) error {
		found = true
		if r.strict {
			return nil
		}
		return errEnough
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return found, err
}

// collect lists what a node yields. unwrap has it replace arrays by their elements, in lax mode.
func (r *run) collect(n *node, at place, unwrap bool) (items []jsonb.Value, err error) {
	const overhead = 24
	size := 0
	keep := func(v jsonb.Value) error {
		items, size = append(items, v), size+overhead+len(v)
		if size > maxFound {
			return pgerr.New(pgerr.ProgramLimitExceeded, "jsonpath result is too large")
		}
		return nil
	}
	err = r.evaluate(n, at, func(v jsonb.Value) error {
		if unwrap {
			return r.unwrapped(v, keep)
		}
		return keep(v)
	})
	return items, err
}

func eachMember(v jsonb.Value, yield sink) error {
	for m := range v.Members() {
		if err := yield(m.Value); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) unwrapped(v jsonb.Value, yield sink) error {
	if r.strict || v.Kind() != jsonb.Array {
		return yield(v)
	}
	return eachMember(v, yield)
}

func (r *run) evaluate(n *node, at place, yield sink) error {
	next := func(v jsonb.Value) error { return r.follow(n.steps, v, at, yield) }
	switch {
	case n.kind == literal:
		return next(n.value)
	case n.kind == variable:
		if r.vars == nil || r.vars.Field([]byte(n.text)) == nil {
			return pgerr.New(pgerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.text)
		}
		return next(r.vars.Field([]byte(n.text)))
	case n.tests():
		t, err := r.test(n, at)
		if err != nil {
			return err
		}
		return next(t.value())
	case n.kind == operator:
		return r.compute(n, at, next)
	case n.text == "$":
		return next(r.root)
	case n.text == "@":
		return next(at.current)
	}
	return next(jsonb.NewNumber(decimal.FromInt64(at.last)))
}

// misfit is the error for an item of the wrong shape, or nil if that is to be passed over.
func (at place) misfit(code pgerr.Code, format string, args ...any) error {
	if at.lenient {
		return nil
	}
	return pgerr.New(code, format, args...)
}

// follow takes an item through some steps.
func (r *run) follow(steps []*node, v jsonb.Value, at place, yield sink) error {
	const checkEvery = 1024
	if r.visited++; r.visited%checkEvery == 0 && r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	if len(steps) == 0 {
		return yield(v)
	}
	step := steps[0]
	next := func(v jsonb.Value) error { return r.follow(steps[1:], v, at, yield) }
	switch step.kind {
	case descendants:
		at.lenient = true
		return step.descend(v, 0, next)
	case anyElement, elements:
		return r.subscript(step, v, at, next)
	case method:
		return r.call(step, v, at, next)
	}
	return r.unwrapped(v, func(v jsonb.Value) error {
		switch {
		case step.kind == filter:
			t, err := r.test(step.args[0], place{v, at.last, at.lenient})
			if t != yes {
				return err
			}
			return next(v)
		case v.Kind() != jsonb.Object && step.kind == anyMember:
			return at.misfit(pgerr.SQLJSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
		case v.Kind() != jsonb.Object:
			return at.misfit(pgerr.SQLJSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
		case step.kind == anyMember:
			return eachMember(v, next)
		}
		if found := v.Field(vector.ViewString(step.text)); found != nil {
			return next(found)
		}
		return at.misfit(pgerr.SQLJSONMemberNotFound, `JSON object does not contain key "%s"`, step.text)
	})
}

// descend yields an item that is at the given level, and those below it, as far as they are within the step's levels.
func (n *node) descend(v jsonb.Value, level int, yield sink) error {
	if level >= n.from || n.from == lastLevel && n.to == lastLevel && level > 0 && v.Kind().Scalar() {
		if err := yield(v); err != nil {
			return err
		}
	}
	if level >= n.to {
		return nil
	}
	return eachMember(v, func(part jsonb.Value) error { return n.descend(part, level+1, yield) })
}

func (r *run) subscript(step *node, v jsonb.Value, at place, yield sink) error {
	switch {
	case v.Kind() == jsonb.Array:
	case !r.strict:
		v = jsonb.Build(jsonb.Array, []jsonb.Member[jsonb.Value]{{Value: v}})
	case step.kind == anyElement:
		return at.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath wildcard array accessor can only be applied to an array")
	default:
		return at.misfit(pgerr.SQLJSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	}
	if step.kind == anyElement {
		return eachMember(v, yield)
	}
	at.last = int64(v.Len() - 1)
	for bounds := step.args; len(bounds) > 0; bounds = bounds[2:] {
		from, err := r.index(bounds[0], at)
		to := from
		if err == nil && bounds[0] != bounds[1] {
			to, err = r.index(bounds[1], at)
		}
		if err == nil && (from < 0 || from > to || to > at.last) {
			err = at.misfit(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		for i := max(from, 0); i <= min(to, at.last) && err == nil; i++ {
			err = yield(v.Index(int(i)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func oneNumber(items []jsonb.Value) bool { return len(items) == 1 && items[0].Kind() == jsonb.Number }

func (r *run) index(n *node, at place) (int64, error) {
	items, err := r.collect(n, at, false)
	if err != nil {
		return 0, err
	}
	if !oneNumber(items) {
		return 0, pgerr.New(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is not a single numeric value")
	}
	whole, err := decimal.Trunc(items[0].Decimal(), 0)
	if i, fits := decimal.ToInt64(whole); err == nil && fits && math.MinInt32 <= i && i <= math.MaxInt32 {
		return i, nil
	}
	return 0, pgerr.New(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of integer range")
}
