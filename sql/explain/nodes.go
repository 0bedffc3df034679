package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

func prefixed(prefix string, present bool, title string) string {
	if present {
		return prefix + " " + title
	}
	return title
}

// newStep returns a step whose title is its type.
func newStep(nodeType string, details ...property) *step {
	return &step{title: nodeType, identity: []property{{label: "Node Type", text: nodeType}}, details: details}
}

// with adds to a step's identity.
func (s *step) with(label, text string) *step {
	s.identity = append(s.identity, property{label: label, text: text})
	return s
}

// flagged adds a truth to a step's identity, and a prefix to its title if that holds.
func (s *step) flagged(label, prefix string, holds bool) *step {
	s.title, s.identity = prefixed(prefix, holds, s.title), append(s.identity, literal(label, fmt.Sprint(holds)))
	return s
}

func (s *step) parallel(is bool) *step { return s.flagged("Parallel Aware", "Parallel", is) }

// on names what a step reads.
func (s *step) on(label, name string) *step {
	s.title += " on " + quote.QuoteIdent(name)
	return s.with(label, name)
}

func (w *writer) describe(node plan.Node) *step {
	switch n := node.(type) {
	case *plan.Scan:
		return w.scan(n)
	case *plan.ForeignScan:
		return w.foreignScan(n)
	case *plan.Values:
		if len(n.Rows) == 0 {
			return newStep("Result", property{label: "One-Time Filter", text: "false"})
		} else if len(n.Rows) == 1 {
			return newStep("Result")
		}
		return newStep("Values Scan").on("Alias", "*VALUES*")
	case *plan.Filter:
		return newStep("Result", w.condition("Filter", n.Conditions))
	case *plan.ProjectSet:
		if n.Alias != "" {
			return newStep("Function Scan").on("Alias", n.Alias)
		}
	case *plan.Join:
		return w.join(n)
	case *plan.Aggregate:
		return w.aggregate(n)
	case *plan.Sort:
		return newStep("Sort", w.sortKeys(n.Keys), property{label: "Sort Bound", text: w.printer().List(n.Bound, " + ")}, groupBound(n)).parallel(n.Parallel)
	case *plan.Window:
		return newStep("WindowAgg")
	case *plan.Append:
		if n.Policy != "" {
			return newStep("Append", property{label: "Policy", text: n.Policy})
		} else if n.Budgeted {
			return newStep("Append", property{label: "Mode", text: "a worker for each shard"})
		}
		return newStep("Append").parallel(n.Parallel)
	case *plan.MergeAppend:
		return newStep("Merge Append", w.sortKeys(n.Keys))
	case *plan.Gather:
		return newStep([...]string{"Gather", "Gather Merge"}[min(len(n.Keys), 1)], count("Workers Planned", int64(n.Workers)))
	case *plan.With:
		s := newStep("CTE").with("CTE Name", n.CTE.Name)
		s.title += " " + quote.QuoteIdent(n.CTE.Name)
		return s
	case *plan.CTEScan:
		if n.CTE.Working {
			return newStep("WorkTable Scan").on("CTE Name", n.CTE.Name)
		}
		return newStep("CTE Scan").parallel(n.Parallel).on("CTE Name", n.CTE.Name)
	case *plan.RecursiveUnion:
		return newStep("Recursive Union")
	case *plan.Custom:
		s := newStep("Custom Scan").with("Custom Plan Provider", n.Name)
		s.title += " (" + n.Name + ")"
		return s
	case *plan.Modify:
		s := newStep("ModifyTable").with("Operation", operation(n.Command))
		s.title = operation(n.Command)
		return w.onTable(s, n.Target.Relation, n.Alias)
	}
	return newStep(strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan."))
}

func operation(c plan.Command) string { return c.String()[:1] + strings.ToLower(c.String()[1:]) }

func (w *writer) onTable(s *step, r *plan.Relation, alias string) *step {
	s.title += " on " + w.table(r, alias)
	s.with("Relation Name", r.Name)
	if w.Verbose {
		s.with("Schema", r.SchemaName)
	}
	return s.with("Alias", alias)
}

func (w *writer) table(r *plan.Relation, alias string) string {
	name := quote.QuoteIdent(r.Name)
	if w.Verbose {
		name = quote.QuoteIdent(r.SchemaName) + "." + name
	}
	// A partition is read under its parent's name, which says nothing new.
	for ancestor := r.ParentRelation; ancestor != nil && !w.qualify; ancestor = ancestor.ParentRelation {
		if alias == ancestor.Name {
			return name
		}
	}
	if alias != r.Name {
		name += " " + quote.QuoteIdent(alias)
	}
	return name
}

func groupBound(n *plan.Sort) property {
	if n.GroupBound == nil {
		return property{}
	}
	return count("Bound per Group", int64(n.GroupBound.Rows))
}

func (w *writer) scan(n *plan.Scan) *step {
	if n.Index == nil {
		var filtered []string
		for _, use := range n.RuntimeFilters {
			filtered = append(filtered, w.column(use.Column))
		}
		cutoff := w.sortKeys(n.CutoffKeys)
		cutoff.label = "Sort Cutoff"
		return w.onTable(newStep("Seq Scan", w.condition("Filter", n.Filter), list("Join Key Filters", filtered), cutoff).parallel(n.Parallel),
			n.Relation, n.Alias)
	}
	rest := slices.DeleteFunc(slices.Clone(n.Filter), func(e *expr.Expr) bool { return slices.ContainsFunc(n.Index.Conditions, e.Equal) })
	s := newStep("Index Scan", w.condition("Index Cond", n.Index.Conditions), w.condition("Filter", rest))
	s.with("Scan Direction", map[bool]string{false: "Forward", true: "Backward"}[n.Index.Backward]).with("Index Name", n.Index.Name)
	s.title += " " + prefixed("Backward", n.Index.Backward, "using ") + quote.QuoteIdent(n.Index.Name)
	return w.onTable(s, n.Relation, n.Alias)
}

func (w *writer) foreignScan(n *plan.ForeignScan) *step {
	var tables, names []string
	for _, node := range plan.SentNodes(n.Pushed) {
		if write, ok := node.(*plan.Modify); ok && write.Command == plan.Insert {
			node = &plan.Scan{Relation: write.Target.Relation, Alias: write.Alias}
		}
		// A join of shards is there once for each.
		if scan, ok := node.(*plan.Scan); ok && (n.Server.Cluster == 0 || !slices.Contains(tables, w.table(scan.Relation, scan.Alias))) {
			tables = append(tables, w.table(scan.Relation, scan.Alias))
			names = append(names, scan.Relation.Name)
		}
	}
	s := newStep("Foreign Scan")
	if write, ok := n.Pushed.(*plan.Modify); ok {
		s.with("Operation", operation(write.Command)).title = "Foreign " + operation(write.Command)
	}
	s.title += " on " + strings.Join(tables, ", ")
	if n.Server.Cluster != 0 {
		s.details = w.shards(n)
	}
	if w.Verbose {
		s.details = append(s.details, property{label: "Remote SQL", text: n.Remote.Query()})
	}
	return s.flagged("Async Capable", "Async", w.async[n]).with("Relation Name", strings.Join(names, ", "))
}

func (w *writer) aggregate(n *plan.Aggregate) *step {
	s := newStep("Aggregate", w.exprs("Group Key", n.Keys))
	mode := [...]string{plan.Complete: "Simple", plan.Partial: "Partial", plan.Final: "Finalize", plan.Combine: "Combine"}[n.Phase]
	s.with("Strategy", [...]string{"Plain", "Hashed"}[min(len(n.Keys), 1)])
	if len(n.Keys) > 0 {
		s.title = "HashAggregate"
	}
	s.title = prefixed(mode, n.Phase != plan.Complete, s.title)
	return s.with("Partial Mode", mode).parallel(n.Parallel)
}

func (w *writer) join(n *plan.Join) *step {
	method, suffix := "Nested Loop", ""
	switch n.Method {
	case plan.MergeJoin:
		method, suffix = "Merge", " Join"
	case plan.Hash, plan.HashAlternatives:
		method, suffix = "Hash", " Join"
	}
	if n.Band != nil {
		method, suffix = "Band", " Join"
	}
	keyed := n.Keyed
	if n.Method == plan.HashAlternatives {
		var branches []*expr.Expr
		for _, keys := range n.Alternatives {
			branches = append(branches, expr.Join(expr.And, keys.Keyed...))
		}
		keyed = []*expr.Expr{expr.Join(expr.Or, branches...)}
	}
	s := newStep(method+suffix, property{label: "Method", text: n.ProviderName}, w.condition(method+" Cond", keyed), w.condition("Join Filter", n.On))
	if n.Kind != plan.Inner {
		s.title = method + " " + n.Kind.String() + " Join"
	}
	return s.parallel(n.Parallel).with("Join Type", n.Kind.String())
}

func (w *writer) sortKeys(keys []plan.SortKey) property {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = w.printer().SQL(key.Expr)
		if key.Descending {
			texts[i] += " DESC"
		}
		if key.NullsFirst && !key.Descending {
			texts[i] += " NULLS FIRST"
		} else if !key.NullsFirst && key.Descending {
			texts[i] += " NULLS LAST"
		}
	}
	return list("Sort Key", texts)
}
