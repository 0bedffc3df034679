package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// Trace ties the parts of a view's parse tree to what they were bound to, so that the view can be printed.
type Trace struct {
	Query *pg.SelectStmt
	// Output has the view's columns.
	Output []plan.Output
	Exprs  map[*pg.Node]*expr.Expr
	// Syntax has the innermost node that an expression was bound from.
	Syntax  map[*expr.Expr]*pg.Node
	Columns map[*expr.Expr]SourceColumn
	Calls   map[*pg.FuncCall]*expr.Expr
	Tables  map[*pg.RangeVar]*catalog.Table
	Targets map[*pg.SelectStmt][]Target
	// Using has the columns that a join merges, those of a NATURAL one included.
	Using map[*pg.JoinExpr][]string
}

// SourceColumn is what a reference to a column is called now. Source is empty if it cannot be qualified.
type SourceColumn struct{ Source, Name string }

// Target is an entry of a select list, with stars expanded.
type Target struct {
	Name  string
	Value *expr.Expr
}

// TraceView binds a view's query.
func (b *Binder) TraceView(view *catalog.Table) (*Trace, error) {
	b.trace = &Trace{
		Exprs: map[*pg.Node]*expr.Expr{}, Syntax: map[*expr.Expr]*pg.Node{}, Columns: map[*expr.Expr]SourceColumn{},
		Calls: map[*pg.FuncCall]*expr.Expr{}, Tables: map[*pg.RangeVar]*catalog.Table{}, Targets: map[*pg.SelectStmt][]Target{},
		Using: map[*pg.JoinExpr][]string{},
	}
	r, err := b.withinView(view, Reads, func(stmt *pg.SelectStmt) (*relation, error) {
		b.trace.Query = stmt
		return b.selectStatement(stmt, &scope{})
	})
	if err != nil {
		return nil, err
	}
	b.trace.Output = b.finish(r).Output
	return b.trace, nil
}

func (b *Binder) traceExpr(node *pg.Node, e *expr.Expr, s *scope) {
	t := b.trace
	t.Exprs[node] = e
	if t.Syntax[e] == nil {
		t.Syntax[e] = node
	}
	if ref := node.GetColumnRef(); ref != nil && !syntax.IsStar(ref) {
		parts := syntax.Strings(ref.Fields)
		if c, owner, _ := b.lookup(parts, s); c != nil {
			found := b.sourceColumn(c.ID, owner.sources, len(parts) > 1)
			if found.Name == "" { // a system column
				found = SourceColumn{strings.Join(parts[max(len(parts)-2, 0):len(parts)-1], ""), c.Name}
			}
			t.Columns[e] = found
		}
	}
}

// sourceColumn prefers a table's name for a column to a join's, unless only the join's is visible.
func (b *Binder) sourceColumn(id expr.ColumnID, sources []*source, qualified bool) (found SourceColumn) {
	for _, src := range sources {
		i := slices.IndexFunc(src.columns, func(c column) bool { return c.ID == id })
		if i < 0 || found.Source != "" || qualified && src.name == "" {
			continue
		}
		c := src.columns[i]
		found = SourceColumn{src.name, c.Name}
		table := catalog.Get[*catalog.Table](b.Resolver.Catalog, c.Table)
		if table == nil || src.rows == nil && src.schema == "" {
			continue
		}
		if src.schema != "" {
			found.Source = table.Name
		}
		if position := table.PositionOf(c.Column); position >= 0 && !b.trace.aliasesColumns(src.name) {
			found.Name = table.Columns[position].Name
		}
	}
	return found
}

func (t *Trace) aliasesColumns(alias string) bool {
	for n := range t.Tables {
		if n.Alias.GetAliasname() == alias && len(n.Alias.GetColnames()) > 0 {
			return true
		}
	}
	return false
}

func (b *Binder) traceTargets(q *selection) {
	targets := make([]Target, len(q.targets))
	for i, t := range q.targets {
		targets[i] = (Target{t.Name, t.value})
		if b.trace.Syntax[t.value] == nil && t.value.Op == expr.Column {
			b.trace.Columns[t.value] = b.sourceColumn(t.value.ID, q.scope.sources, false)
		}
	}
	b.trace.Targets[q.stmt] = targets
}
