// Package relationkey spells what a plan node computes, so that plans which compute the same rows get the same text.
//   - Inner joins and filters are taken apart into a set of inputs and a set of conditions.
//   - Equalities of columns are closed into classes: a = b AND b = c is spelled as a = c AND b = c is.
//   - Nodes that keep their input's rows, such as sorts and projections, leave no trace.
package relationkey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Of returns the key of a node, and the sorted names of its tables.
func Of(names *plan.Names, node plan.Node) (key string, tables []string) {
	s := &speller{names: names, outer: map[expr.ColumnID]*expr.Expr{}}
	key = s.spell(node)
	slices.Sort(s.tables)
	return key, s.tables
}

type speller struct {
	names  *plan.Names
	tables []string
	// outer has what the parameters of lookups stand for.
	outer map[expr.ColumnID]*expr.Expr
	// finishing counts the aggregates above that finish partial ones, which then leave no trace.
	finishing int
}

// block is some inputs, joined and filtered.
type block struct {
	inputs     []string
	conditions []*expr.Expr
}

func (s *speller) spell(node plan.Node) string {
	var b block
	s.collect(&b, node)
	return s.text(b)
}

func (s *speller) collect(b *block, node plan.Node) {
	add := func(format string, args ...any) { b.inputs = append(b.inputs, fmt.Sprintf(format, args...)) }
	switch n := node.(type) {
	case *plan.Scan:
		s.tables, b.conditions = append(s.tables, n.Relation.Name), append(b.conditions, n.Filter...)
		add("%s", tableName(n))
	case *plan.Filter:
		b.conditions = append(b.conditions, n.Conditions...)
		s.collect(b, n.Input)
	case *plan.Join:
		s.collectJoin(b, n)
	case *plan.ForeignScan:
		s.collect(b, n.Pushed)
	case *plan.With:
		s.collect(b, n.Input)
	case *plan.Project, *plan.Sort, *plan.Gather, *plan.Window:
		s.collect(b, plan.Inputs(n)[0])
	case *plan.Aggregate:
		if n.Phase.YieldsStates() && s.finishing > 0 {
			s.collect(b, n.Input)
			break
		} else if n.Phase == plan.Final {
			s.finishing++
			defer func() { s.finishing-- }()
		}
		kind := map[bool]string{false: "GROUP", true: "PARTIAL GROUP"}[n.Phase.YieldsStates()]
		add("%s (%s) BY (%s)", kind, s.spell(n.Input), strings.Join(s.sorted(n.Keys), ", "))
	case *plan.CTEScan:
		if with := n.CTE.Definition; with != nil {
			add("(%s) %s", s.spell(with.Query), n.Alias)
		} else {
			add("%s", n.Alias)
		}
	default:
		var parts []string
		for _, input := range plan.Inputs(n) {
			parts = append(parts, s.spell(input))
		}
		kind := strings.ToUpper(strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan."))
		add("%s (%s)", kind, strings.Join(append(parts, s.sorted(plan.Exprs(n))...), "; "))
	}
}

func tableName(n *plan.Scan) string {
	name := n.Relation.SchemaName + "." + n.Relation.Name
	for _, shard := range n.Relation.Members() {
		if shard.Owner != nil {
			name += fmt.Sprint("#", shard.Shard)
		}
	}
	if n.Alias != n.Relation.Name {
		name += " " + n.Alias
	}
	return name
}

func (s *speller) collectJoin(b *block, n *plan.Join) {
	for i, param := range n.Params {
		s.outer[param.ID] = n.Args[i]
	}
	kind, left, right := n.Kind, n.Left, n.Right
	if kind == plan.Right || kind == plan.RightSemi || kind == plan.RightAnti {
		kind, left, right = kind.Swapped(), right, left
	}
	if kind == plan.Inner {
		s.collect(b, left)
		s.collect(b, right)
		b.conditions = append(b.conditions, n.Conditions()...)
		return
	}
	own := block{conditions: n.Conditions()}
	if kind == plan.Full {
		own.inputs = []string{"(" + s.spell(left) + ")", "(" + s.spell(right) + ")"}
	} else {
		s.collect(b, left)
		s.collect(&own, right)
	}
	b.inputs = append(b.inputs, fmt.Sprintf("%s JOIN (%s)", strings.ToUpper(kind.String()), s.text(own)))
}

func (s *speller) text(b block) string {
	var conditions []string
	var classes [][]string
	for _, e := range b.conditions {
		if e.Comparison() != builtin.Equal {
			conditions = append(conditions, s.sql(e))
			continue
		}
		sides := s.sorted(e.Args)
		if !isColumn(e.Args[0]) || !isColumn(e.Args[1]) {
			conditions = append(conditions, strings.Join(sides, " = "))
			continue
		}
		met, apart := expr.Partition(classes, func(class []string) bool {
			return slices.ContainsFunc(sides, func(side string) bool { return slices.Contains(class, side) })
		})
		classes = append(apart, slices.Concat(append(met, sides)...))
	}
	for _, class := range classes {
		conditions = append(conditions, strings.Join(distinct(class), " = "))
	}
	slices.Sort(b.inputs)
	if len(conditions) == 0 {
		return strings.Join(b.inputs, ", ")
	}
	return strings.Join(b.inputs, ", ") + " WHERE " + strings.Join(distinct(conditions), " AND ")
}

func isColumn(e *expr.Expr) bool { return e.Bare().Op == expr.Column || e.Bare().Op == expr.Outer }

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (s *speller) sorted(exprs []*expr.Expr) (texts []string) {
	for _, e := range exprs {
		texts = append(texts, s.sql(e))
	}
	slices.Sort(texts)
	return texts
}

func (s *speller) sql(e *expr.Expr) string {
	return expr.Printer{Custom: func(e *expr.Expr) string {
		switch {
		case e.Op == expr.Subquery || e.Op == expr.Nested:
			return "(" + s.spell(e.Plan.(*plan.Subquery).Input) + ")"
		case e.Op == expr.Outer && s.outer[e.ID] != nil:
			return s.sql(s.outer[e.ID])
		case e.Op != expr.Column && e.Op != expr.Outer:
			return ""
		}
		label := s.names.Label(e.ID)
		if label.Expr != nil {
			return s.sql(label.Expr)
		}
		return label.Table + "." + label.Name
	}}.SQL(e)
}
