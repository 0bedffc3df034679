package plancache

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/optimizer/distribute"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// planVariants keeps a statement's plans by the partitions that its parameters reach. So a lookup in a partitioned
// table is planned once for each partition, as if the others did not exist, rather than once for each run.
// It keeps them likewise by the classes of their estimates, so a short range has one plan and a long one another.
type planVariants struct {
	root  *variant
	count int
	// some is any of the plans. looksUp is set if any depends on where a global key is.
	some    *Plan
	looksUp bool
	params  []vector.Value
	key     []byte
}

// variant is a plan, or else a question whose answer leads to one. Planning is deterministic,
// so two plans of one statement make the same assumptions up to the first that comes out differently.
type variant struct {
	plan *Plan
	// custom is set if the parameters that lead here need a plan for each run. plan then only says for how long that holds.
	custom bool
	asks   plan.Assumption
	values func(int) (vector.Value, bool)
	next   map[string]*variant
}

var maxVariants = threshold.Of(512, 2)

func (v *planVariants) keyOf(a plan.Assumption) []byte {
	v.key = append(v.key[:0], a.Class)
	for i, may := range a.Reached {
		if may {
			v.key = append(v.key, byte(i), byte(i>>8), byte(i>>16))
		}
	}
	return v.key
}

// find returns the plan for some parameters, or nil.
func (v *planVariants) find(params []vector.Value) (_ *Plan, custom bool) {
	at := v.root
	for v.params = params; at != nil && at.plan == nil; {
		at = at.next[string(v.keyOf(at.asks.For(at.values)))]
	}
	if at == nil {
		return nil, false
	}
	return at.plan, at.custom
}

// add keeps a plan. It first drops the others, if they are too many or were made under other conditions.
func (v *planVariants) add(pl *Planner, c *Plan, custom bool) {
	if v.count == maxVariants || !v.fits(pl, c) {
		v.root, v.count = nil, 0
	}
	attach, at := func(first *variant) { v.root = first }, v.root
	for _, assumed := range c.Assumptions {
		if at == nil {
			values := eval.Env{Session: pl.session, Params: &v.params}.Over(nil).Known(assumed.Inputs(), distribute.KnownWhenBound)
			if assumed.Lookup != nil {
				values = func(int) (vector.Value, bool) {
					value, err := pl.session.LookUp(assumed.Lookup, v.params)
					return value, err == nil
				}
			}
			at = &variant{asks: assumed, values: values, next: map[string]*variant{}}
			attach(at)
		}
		next, key := at.next, string(v.keyOf(assumed))
		attach, at = func(child *variant) { next[key] = child }, next[key]
	}
	attach(&variant{plan: c, custom: custom})
	v.count, v.some, v.looksUp = v.count+1, c, v.looksUp || c.LooksUpKeys()
}

// fits reports whether the plans at hand are still good, and ask the same questions as a new one.
func (v *planVariants) fits(pl *Planner, c *Plan) bool {
	if !pl.current(v.some) {
		return false
	}
	at := v.root
	for _, assumed := range c.Assumptions {
		if at.plan != nil || !at.asks.Asks(assumed) {
			return false
		} else if at = at.next[string(v.keyOf(assumed))]; at == nil {
			return true
		}
	}
	return at.plan != nil
}
