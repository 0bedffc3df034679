package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// detail is a line below a node's title. It is left out if its text is empty.
type detail struct{ label, text string }

func prefixed(prefix string, present bool, title string) string {
	if present {
		return prefix + " " + title
	}
	return title
}

func (w *writer) describe(node plan.Node) (string, []detail) {
	switch n := node.(type) {
	case *plan.Scan:
		return w.scan(n)
	case *plan.ForeignScan:
		return w.foreignScan(n)
	case *plan.Values:
		if len(n.Rows) == 0 {
			return "Result", []detail{{"One-Time Filter", "false"}}
		} else if len(n.Rows) == 1 {
			return "Result", nil
		}
		return `Values Scan on "*VALUES*"`, nil
	case *plan.Filter:
		return "Result", []detail{{"Filter", w.condition(n.Conditions)}}
	case *plan.ProjectSet:
		if n.Alias != "" {
			return "Function Scan on " + quote.QuoteIdent(n.Alias), nil
		}
		return "ProjectSet", nil
	case *plan.Join:
		return w.join(n)
	case *plan.Aggregate:
		title := [...]string{plan.Complete: "", plan.Partial: "Partial ", plan.Final: "Finalize "}[n.Phase]
		if len(n.Keys) > 0 {
			title += "Hash"
		}
		return prefixed("Parallel", n.Parallel, title+"Aggregate"), []detail{{"Group Key", w.list(n.Keys)}}
	case *plan.Sort:
		return "Sort", []detail{{"Sort Key", w.sortKeys(n.Keys)}, {"Sort Bound", w.printer().List(n.Bound, " + ")}}
	case *plan.Window:
		return "WindowAgg", nil
	case *plan.Append:
		return prefixed("Parallel", n.Parallel, "Append"), nil
	case *plan.MergeAppend:
		return "Merge Append", []detail{{"Sort Key", w.sortKeys(n.Keys)}}
	case *plan.Gather:
		details := []detail{{"Workers Planned", fmt.Sprint(n.Workers)}}
		if w.Actual != nil {
			details = append(details, detail{"Workers Launched", fmt.Sprint(w.Actual(n).Workers)})
		}
		if len(n.Keys) > 0 {
			return "Gather Merge", details
		}
		return "Gather", details
	case *plan.With:
		return "CTE " + quote.QuoteIdent(n.CTE.Name), nil
	case *plan.CTEScan:
		if n.CTE.Working {
			return "WorkTable Scan on " + quote.QuoteIdent(n.CTE.Name), nil
		}
		return "CTE Scan on " + quote.QuoteIdent(n.CTE.Name), nil
	case *plan.RecursiveUnion:
		return "Recursive Union", nil
	case *plan.Modify:
		word := n.Command.String()
		return word[:1] + strings.ToLower(word[1:]) + " on " + w.table(n.Target.Relation, n.Alias), nil
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan."), nil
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

func (w *writer) scan(n *plan.Scan) (string, []detail) {
	table := w.table(n.Relation, n.Alias)
	if n.Index == nil {
		var sieved []string
		for _, sieve := range n.Sieves {
			sieved = append(sieved, w.column(sieve.Column))
		}
		return prefixed("Parallel", n.Parallel, "Seq Scan on "+table), []detail{{"Filter", w.condition(n.Filter)}, {"Join Key Filters", strings.Join(sieved, ", ")}}
	}
	rest := slices.DeleteFunc(slices.Clone(n.Filter), func(e *expr.Expr) bool { return slices.ContainsFunc(n.Index.Conditions, e.Equal) })
	title := "Index Scan " + prefixed("Backward", n.Index.Backward, "using ") + quote.QuoteIdent(n.Index.Name) + " on " + table
	return title, []detail{{"Index Cond", w.condition(n.Index.Conditions)}, {"Filter", w.condition(rest)}}
}

func (w *writer) foreignScan(n *plan.ForeignScan) (string, []detail) {
	var tables []string
	plan.Any(n.Pushed, func(node plan.Node) bool {
		if scan, ok := node.(*plan.Scan); ok {
			tables = append(tables, w.table(scan.Relation, scan.Alias))
		}
		return false
	})
	async := plan.Any(w.statement.Root, func(node plan.Node) bool {
		all := plan.AsAppend(node)
		for i := 0; all != nil && i < len(all.Async); i++ {
			if all.Async[i] && plan.Any(all.Inputs[i], func(below plan.Node) bool { return below == n }) {
				return true
			}
		}
		return false
	})
	action := "Scan"
	if write, ok := n.Pushed.(*plan.Modify); ok {
		action = map[plan.Command]string{plan.Update: "Update", plan.Delete: "Delete"}[write.Command]
	}
	title := prefixed("Async", async, "Foreign "+action+" on "+strings.Join(tables, ", "))
	if !w.Verbose {
		return title, nil
	}
	return title, []detail{{"Remote SQL", n.Remote.Query()}}
}

func (w *writer) join(n *plan.Join) (string, []detail) {
	title := "Nested Loop"
	if n.Merge {
		title = "Merge"
	} else if len(n.Keyed) > 0 {
		title = "Hash"
	}
	keyed := detail{title + " Cond", w.condition(n.Keyed)}
	if n.Kind != plan.Inner {
		title += " " + n.Kind.String()
	}
	if n.Kind != plan.Inner || len(n.Keyed) > 0 {
		title += " Join"
	}
	return prefixed("Parallel", n.Parallel, title), []detail{keyed, {"Join Filter", w.condition(n.On)}}
}

func (w *writer) sortKeys(keys []plan.SortKey) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		if texts[i] = w.printer().SQL(key.Expr); key.Descending {
			texts[i] += " DESC"
		}
		if key.NullsFirst && !key.Descending {
			texts[i] += " NULLS FIRST"
		} else if !key.NullsFirst && key.Descending {
			texts[i] += " NULLS LAST"
		}
	}
	return strings.Join(texts, ", ")
}
