package textsearch

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// term is a query whose And and Or take any number of operands, so that a part is found however it was bracketed.
type term struct {
	*Query // of which Left and Right mean nothing
	// operands starts with the right one.
	operands []*term
	// substituted keeps a rule from applying to its own result.
	substituted bool
}

func termOf(q *Query) *term {
	if q == nil {
		return nil
	}
	t := &term{Query: q}
	for _, operand := range []*Query{q.Right, q.Left} {
		if operand != nil {
			t.operands = append(t.operands, termOf(operand))
		}
	}
	return t
}

func (t *term) commutes() bool { return t.Op == And || t.Op == Or }

// canonical flattens and sorts a term, in place.
func (t *term) canonical() *term {
	if t != nil {
		t.flatten()
		t.sort()
	}
	return t
}

func (t *term) flatten() {
	t.operands, t.substituted = t.appendFlattened(nil), false
}

func (t *term) appendFlattened(flat []*term) []*term {
	for _, operand := range t.operands {
		if t.commutes() && operand.Op == t.Op {
			flat = operand.appendFlattened(flat)
		} else {
			operand.flatten()
			flat = append(flat, operand)
		}
	}
	return flat
}

func (t *term) sort() {
	for _, operand := range t.operands {
		operand.sort()
	}
	if t.commutes() {
		slices.SortStableFunc(t.operands, compareTerms)
	}
}

// compareTerms is the order of Query.AppendKey, which decides how a result is spelled.
func compareTerms(a, b *term) int {
	if order := cmp.Or(cmp.Compare(b.Op, a.Op), len(b.operands)-len(a.operands)); order != 0 {
		return order
	} else if a.Op == Operand {
		return cmp.Or(cmp.Compare(checksum(b.Lexeme), checksum(a.Lexeme)), bytes.Compare(a.Lexeme, b.Lexeme))
	}
	return cmp.Or(slices.CompareFunc(a.operands, b.operands, compareTerms), b.Distance-a.Distance)
}

func (t *term) query() *Query {
	if t == nil {
		return nil
	} else if t.Op == Operand {
		return t.Query
	}
	q := t.operands[0].query()
	if t.Op == Not {
		return q.Negated()
	}
	q = Join(t.Op, t.Distance, t.operands[1].query(), q)
	for _, operand := range slices.Backward(t.operands[2:]) {
		q = Join(t.Op, 0, operand.query(), q)
	}
	return q
}

// Rewriter applies rules to a query, one after another.
type Rewriter struct {
	root *term
	// nodes is at least the size of root.
	nodes int
}

// NewRewriter starts on a query.
func NewRewriter(q *Query) *Rewriter { return &Rewriter{termOf(q), q.Len()} }

// Tidy puts the query in the order in which rules are matched.
func (r *Rewriter) Tidy() { r.root.canonical() }

// Result is the query as it now is.
func (r *Rewriter) Result() *Query { return r.root.query() }

// Replace puts a substitute, which may be empty, wherever a target occurs.
func (r *Rewriter) Replace(ctx context.Context, target, substitute *Query) error {
	if r.root == nil || target == nil {
		return nil
	}
	rule := rule{Rewriter: r, ctx: ctx, target: termOf(target).canonical(), substitute: substitute, growth: substitute.Len() - target.Len()}
	if r.root = rule.apply(r.root.canonical()); r.nodes > maxNodes {
		return errQueryTooLarge
	}
	return context.Cause(ctx)
}

type rule struct {
	*Rewriter
	ctx        context.Context
	target     *term
	substitute *Query
	growth     int
}

func (r rule) replacement() *term {
	r.nodes += r.growth
	t := termOf(r.substitute)
	if t != nil {
		t.substituted = true
	}
	return t
}

func (r rule) apply(t *term) *term {
	switch {
	case t.substituted || r.nodes > maxNodes || r.ctx.Err() != nil:
		return t
	case compareTerms(t, r.target) == 0:
		return r.replacement()
	case t.Op == Operand:
		return t
	case t.Op == r.target.Op && len(t.operands) > len(r.target.operands):
		r.applyToSome(t)
	}
	kept := t.operands[:0]
	for _, operand := range t.operands {
		if operand = r.apply(operand); operand != nil {
			kept = append(kept, operand)
		}
	}
	if t.operands = kept; len(kept) == 0 {
		return nil
	} else if len(kept) == 1 && t.Op != Not {
		return kept[0]
	}
	return t
}

// applyToSome replaces the target's operands if all are among those of a term.
func (r rule) applyToSome(t *term) {
	var others []*term
	wanted := r.target.operands
	for _, operand := range t.operands {
		if len(wanted) > 0 && compareTerms(operand, wanted[0]) == 0 {
			wanted = wanted[1:]
		} else {
			others = append(others, operand)
		}
	}
	if len(wanted) > 0 {
		return
	}
	if substitute := r.replacement(); substitute != nil {
		others = append(others, substitute)
	}
	t.operands = others
	t.sort()
}
