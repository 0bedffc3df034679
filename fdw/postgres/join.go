package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// source is an item of FROM: a table, or else a join.
type source struct {
	scan *plan.Scan

	kind        plan.JoinKind
	left, right *source
	on          []condition
}

// condition is an expression, or else EXISTS of a query.
type condition struct {
	test *expr.Expr

	from    *source
	where   []condition
	negated bool
}

// join takes in a join of two trees that have only FROM and WHERE clauses.
func (s *selection) join(n *plan.Join) bool {
	kind, left, right := n.Kind, *s, *s
	if len(n.Params) > 0 || !left.fold(n.Left) || !right.fold(n.Right) || !left.plain() || !right.plain() {
		return false
	}
	if kind == plan.Right || kind == plan.RightSemi || kind == plan.RightAnti {
		kind, left, right = kind.Swapped(), right, left
	}
	var on []condition
	if !s.restrict(&on, n.Conditions()) {
		return false
	}
	s.from = &source{kind: kind, left: left.from, right: right.from, on: on}
	s.where = left.where
	s.extended = left.extended || right.extended
	switch kind {
	case plan.Inner:
		s.where = slices.Concat(left.where, right.where)
	case plan.Left:
		s.from.on = append(on, right.where...)
		return !right.extended
	case plan.Full: // the server needs an equality that it can hash or sort by
		return !s.extended && len(left.where)+len(right.where) == 0 && slices.ContainsFunc(n.Keyed, func(e *expr.Expr) bool {
			return e.Op == expr.Call && e.Args[0].Type.Is(e.Args[1].Type) && s.expand(e).Args[0].Bare().Op == expr.Column
		})
	default:
		s.from, s.where = left.from, append(s.where, condition{
			from:    right.from,
			where:   append(on, right.where...),
			negated: kind == plan.Anti,
		})
	}
	return true
}

// scansOf lists the tables of a FROM item and of some conditions.
func scansOf(from *source, where []condition) (scans []*plan.Scan) {
	scans = []*plan.Scan{from.scan}
	if from.scan == nil {
		scans = append(scansOf(from.left, nil), scansOf(from.right, from.on)...)
	}
	for _, c := range where {
		if c.from != nil {
			scans = append(scans, scansOf(c.from, c.where)...)
		}
	}
	return scans
}

func (d *deparser) source(from *source) string {
	if from.scan != nil {
		return d.tables[slices.Index(d.scans, from.scan)].item()
	}
	left, right := d.source(from.left), d.source(from.right)
	return fmt.Sprintf("(%s %s JOIN %s ON %s)", left, strings.ToUpper(from.kind.String()), right, cmp.Or(d.conditions(from.on), "true"))
}

func (d *deparser) conditions(list []condition) string {
	var parts []string
	for _, c := range list {
		if c.test == nil {
			query := d.source(c.from) + clause("WHERE", d.conditions(c.where))
			parts = append(parts, choose(c.negated, "NOT ", "")+"EXISTS (SELECT FROM "+query+")")
			continue
		}
		if lookup := d.lookup(c.test); lookup != "" {
			parts = append(parts, lookup)
		}
		parts = append(parts, d.printer.SQL(c.test))
	}
	return strings.Join(parts, " AND ")
}
