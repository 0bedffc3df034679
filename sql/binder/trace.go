package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Trace ties the parts of a stored statement's parse tree to what they were bound to, so that it can be printed.
type Trace struct {
	Statement *pg.Node
	// Output has its columns.
	Output []plan.Output
	Exprs  map[*pg.Node]*expr.Expr
	// Syntax has the innermost node that an expression was bound from.
	Syntax map[*expr.Expr]*pg.Node
	// Columns has the references to columns, and with no Name those to whole rows.
	Columns map[*expr.Expr]SourceColumn
	Calls   map[*pg.FuncCall]*expr.Expr
	Tables  map[*pg.RangeVar]*catalog.Table
	Targets map[*pg.SelectStmt][]Target
	// Using has the columns that a join merges, those of a NATURAL one included.
	Using map[*pg.JoinExpr][]string
	// Items has those of FROM, by their own messages, and the targets of writes.
	Items map[proto.Message]*Spelling

	// Written has the column that an entry of SET or of an INSERT's list means. Inserted has those of an INSERT with no list.
	Written  map[*pg.ResTarget]string
	Inserted map[proto.Message][]string
	// Settled has the constants that bare literals became when they were assigned.
	Settled  map[*expr.Expr]*expr.Expr
	Arbiters map[*pg.InferClause]Arbiter
	// Expanded has the values that an entry of VALUES stands for, which for a star are several.
	Expanded map[*pg.Node][]*expr.Expr
	// Returning has each such list, under its first entry.
	Returning map[*pg.Node][]Target

	// within is the view, or 0 for a routine. Views that it reads are bound too, but not printed.
	within types.OID
	naming
}

// SourceColumn is what a reference to a column is called now. Source is empty if it cannot be qualified.
type SourceColumn struct{ Source, Name string }

// Target is an entry of a select list, with stars expanded.
type Target struct {
	Name  string
	Value *expr.Expr
}

// Arbiter is what ON CONFLICT names.
type Arbiter struct {
	Constraint string
	Keys       []*expr.Expr
}

func (b *Binder) tracing() bool {
	return b.trace != nil && b.view != nil && b.view.view == b.trace.within
}

// traced binds a statement for printing: once, or if today's names would not do, again for those that it was written with.
func (b *Binder) traced(within types.OID, bind func() (*pg.Node, *relation, error)) (*Trace, error) {
	for names := (naming{}); ; names = (naming{keepsNames: true, taken: b.trace.taken}) {
		b.trace = &Trace{
			Exprs: map[*pg.Node]*expr.Expr{}, Syntax: map[*expr.Expr]*pg.Node{}, Columns: map[*expr.Expr]SourceColumn{},
			Calls: map[*pg.FuncCall]*expr.Expr{}, Tables: map[*pg.RangeVar]*catalog.Table{}, Targets: map[*pg.SelectStmt][]Target{},
			Using: map[*pg.JoinExpr][]string{}, Items: map[proto.Message]*Spelling{}, Written: map[*pg.ResTarget]string{},
			Inserted: map[proto.Message][]string{}, Settled: map[*expr.Expr]*expr.Expr{}, Arbiters: map[*pg.InferClause]Arbiter{},
			Returning: map[*pg.Node][]Target{}, Expanded: map[*pg.Node][]*expr.Expr{}, within: within, naming: names,
		}
		node, r, err := bind()
		if err != nil {
			return nil, err
		}
		b.trace.Statement, b.trace.Output = node, b.finish(r).Output
		if names.keepsNames || !b.trace.ambiguous(node) {
			return b.trace, nil
		}
	}
}

// TraceView binds a view's query.
func (b *Binder) TraceView(view *catalog.Table) (*Trace, error) {
	return b.traced(view.OID, func() (node *pg.Node, r *relation, err error) {
		r, err = b.withinView(view, Reads, func(stmt *pg.SelectStmt) (*relation, error) {
			node = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
			return b.selectStatement(stmt, &scope{})
		})
		return node, r, err
	})
}

// TraceBody binds each statement of a standard body.
func (b *Binder) TraceBody(routine *catalog.Routine) (traces []*Trace, err error) {
	statements, err := Body(routine)
	if err != nil {
		return nil, err
	}
	args := Arguments{Routine: routine}
	for _, p := range routine.Arguments() {
		args.Types = append(args.Types, p.Type)
	}
	for i, statement := range statements {
		args.Statement = i
		trace, err := b.traced(0, func() (*pg.Node, *relation, error) {
			b.view, b.Params.Variables = nil, args
			b.enterBody()
			r, err := b.query(statement.Node, &scope{top: true})
			return statement.Node, r, err
		})
		if err != nil {
			return nil, err
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

func (b *Binder) traceExpr(node *pg.Node, e *expr.Expr, s *scope) {
	t := b.trace
	t.Exprs[node] = e
	if t.Syntax[e] == nil {
		t.Syntax[e] = node
	}
	ref := node.GetColumnRef()
	if ref == nil {
		return
	}
	parts := syntax.Strings(ref.Fields)
	if syntax.IsStar(ref) {
		parts = parts[:len(parts)-1]
	} else if c, owner, _ := b.lookup(parts, s); c != nil {
		found := b.sourceColumn(c.ID, owner.sources, len(parts) > 1)
		if src, _, _ := b.findSource(parts[:len(parts)-1], s); found.Name == "" && src != nil { // a system column
			found.Source = src.shownName()
		}
		found.Name = cmp.Or(found.Name, c.Name)
		t.Columns[e] = found
		return
	}
	if src, _, _ := b.findSource(parts, s); src != nil && !e.HasOp(expr.Param) {
		t.Columns[e] = SourceColumn{Source: src.shownName()}
	}
}

// sourceColumn prefers a table's name for a column to a join's, unless only the join's is visible.
func (b *Binder) sourceColumn(id expr.ColumnID, sources []*source, qualified bool) (found SourceColumn) {
	for _, src := range sources {
		i := slices.IndexFunc(src.columns, func(c column) bool { return c.ID == id })
		if i < 0 || found.Source != "" || qualified && src.name == "" {
			continue
		}
		found = SourceColumn{src.shownName(), src.columns[i].Name}
		if src.shown != nil {
			found.Name = src.shown.columns[i]
		}
	}
	if found.Source == "" {
		b.trace.bare = append(b.trace.bare, found.Name)
	}
	return found
}

func (b *Binder) tracedTargets(list []target, s *scope) []Target {
	targets := make([]Target, len(list))
	for i, t := range list {
		targets[i] = Target{t.Name, t.value}
		if b.trace.Syntax[t.value] == nil && t.value.Op == expr.Column {
			b.trace.Columns[t.value] = b.sourceColumn(t.value.ID, s.sources, false)
		}
	}
	return targets
}

// settle notes the constant within what a literal has become.
func (t *Trace) settle(literal, assigned *expr.Expr) {
	for assigned.Op != expr.Const && len(assigned.Args) > 0 {
		assigned = assigned.Args[0]
	}
	if literal.Op == expr.Const && assigned.Op == expr.Const {
		t.Settled[literal] = assigned.WithType(assigned.Type.Plain())
	}
}
