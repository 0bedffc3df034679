package trace

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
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
	// Tests has the operator that compares something, on its left, with the rows of a subquery.
	Tests   map[*pg.Node]*builtin.Function
	Tables  map[*pg.RangeVar]*catalog.Table
	Targets map[*pg.SelectStmt][]Target
	// Using has the columns that a join merges, those of a NATURAL one included.
	Using map[*pg.JoinExpr][]string
	// Items has those of FROM, by their own messages, and the targets of writes.
	Items map[proto.Message]*Spelling

	// Written has the column that an entry of SET or of an INSERT's list means. Inserted has those of an INSERT with no list.
	Written  map[*pg.ResTarget]string
	Inserted map[proto.Message][]string
	// WrittenFields has the field that a step after such a column means, as in SET address.city = ...
	WrittenFields map[*pg.Node]string
	// Settled has the constants that bare literals became when they were assigned.
	Settled  map[*expr.Expr]*expr.Expr
	Arbiters map[*pg.InferClause]Arbiter
	// Expanded has the values that an entry of VALUES stands for, which for a star are several.
	Expanded map[*pg.Node][]*expr.Expr
	// Returning has each such list, under its first entry.
	Returning map[*pg.Node][]Target

	// within is the view, or 0 for a routine. Views that it reads are bound too, but not printed.
	within types.OID
	names  *resolve.Names
	// shown has the names under which each source and its columns are printed.
	shown map[*scope.Source]*Spelling
	naming
}

// New starts the trace of a view's query, or with 0 that of a statement in a routine's body.
func New(within types.OID, names *resolve.Names) *Trace {
	return &Trace{
		Exprs: map[*pg.Node]*expr.Expr{}, Syntax: map[*expr.Expr]*pg.Node{}, Columns: map[*expr.Expr]SourceColumn{},
		Calls: map[*pg.FuncCall]*expr.Expr{}, Tests: map[*pg.Node]*builtin.Function{}, Tables: map[*pg.RangeVar]*catalog.Table{}, Targets: map[*pg.SelectStmt][]Target{},
		Using: map[*pg.JoinExpr][]string{}, Items: map[proto.Message]*Spelling{}, Written: map[*pg.ResTarget]string{},
		Inserted: map[proto.Message][]string{}, Settled: map[*expr.Expr]*expr.Expr{}, Arbiters: map[*pg.InferClause]Arbiter{},
		Returning: map[*pg.Node][]Target{}, Expanded: map[*pg.Node][]*expr.Expr{}, WrittenFields: map[*pg.Node]string{},
		within: within, names: names, shown: map[*scope.Source]*Spelling{},
	}
}

// Retry returns nil if the finished trace can be printed with today's names. Otherwise it starts another,
// with which the statement is to be bound again, that keeps the names that it was written with.
func (t *Trace) Retry() *Trace {
	if t.keepsNames || !t.ambiguous(t.Statement) {
		return nil
	}
	again := New(t.within, t.names)
	again.naming = naming{keepsNames: true, taken: t.taken}
	return again
}

// Active reports whether what is being bound will be printed. t may be nil.
func (t *Trace) Active() bool {
	return t != nil && t.names.Stored != nil && t.names.Stored.OID == t.within
}

// NoteUsing notes the columns that a join merges.
func (t *Trace) NoteUsing(join *pg.JoinExpr, columns []string) {
	t.Using[join], t.bare = columns, append(t.bare, columns...)
}

// NoteSelect notes a query's select list, and whether it has a locking clause, which may name its tables.
func (t *Trace) NoteSelect(stmt *pg.SelectStmt, list []scope.Target, s *scope.Scope) {
	t.Targets[stmt] = t.NoteTargets(list, s)
	t.locksByName = t.locksByName || len(stmt.LockingClause) > 0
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

// NoteExpr notes what a node was bound to, and if it is a column, the name to print for it.
func (t *Trace) NoteExpr(node *pg.Node, e *expr.Expr, s *scope.Scope) {
	t.Exprs[node] = e
	if t.Syntax[e] == nil {
		t.Syntax[e] = node
	}
	ref := node.GetColumnRef()
	if ref == nil || syntax.IsStar(ref) {
		return
	}
	parts := syntax.Strings(ref.Fields)
	if c, owner, _ := t.names.Lookup(parts, s); c != nil {
		found := t.sourceColumn(c.ID, owner.Sources, len(parts) > 1)
		if src, _, _ := t.names.FindSource(parts[:len(parts)-1], s); found.Name == "" && src != nil { // a system column
			found.Source = t.shownName(src)
		}
		found.Name = cmp.Or(found.Name, c.Name)
		t.Columns[e] = found
	}
}

// NoteWholeRow notes that an expression is the row of an item of FROM.
func (t *Trace) NoteWholeRow(e *expr.Expr, src *scope.Source) {
	t.Columns[e] = SourceColumn{Source: t.shownName(src)}
}

// NoteColumn notes that an expression, which no name was written for, is a column of an item of FROM.
func (t *Trace) NoteColumn(e *expr.Expr, id expr.ColumnID, src *scope.Source) {
	if slices.ContainsFunc(src.Columns, func(c scope.Column) bool { return c.ID == id }) {
		t.Columns[e] = t.sourceColumn(id, []*scope.Source{src}, true)
	}
}

// Knows reports whether an expression has been tied to its syntax or to a column.
func (t *Trace) Knows(e *expr.Expr) bool {
	_, isColumn := t.Columns[e]
	return isColumn || t.Syntax[e] != nil
}

// sourceColumn prefers a table's name for a column to a join's, unless only the join's is visible.
func (t *Trace) sourceColumn(id expr.ColumnID, sources []*scope.Source, qualified bool) (found SourceColumn) {
	for _, src := range sources {
		i := slices.IndexFunc(src.Columns, func(c scope.Column) bool { return c.ID == id })
		if i < 0 || found.Source != "" || qualified && src.Name == "" {
			continue
		}
		found = SourceColumn{t.shownName(src), src.Columns[i].Name}
		if shown := t.shown[src]; shown != nil {
			found.Name = shown.columns[i]
		}
	}
	if found.Source == "" {
		t.bare = append(t.bare, found.Name)
	}
	return found
}

// NoteTargets notes the names of the columns that a star stands for, and returns the list as it is to be printed.
func (t *Trace) NoteTargets(list []scope.Target, s *scope.Scope) []Target {
	targets := make([]Target, len(list))
	for i, entry := range list {
		targets[i] = Target{entry.Name, entry.Value}
		if !t.Knows(entry.Value) && entry.Value.Op == expr.Column {
			t.Columns[entry.Value] = t.sourceColumn(entry.Value.ID, s.Sources, false)
		}
	}
	return targets
}

// NoteSettled notes the constant within what a literal has become.
func (t *Trace) NoteSettled(literal, assigned *expr.Expr) {
	for assigned.Op != expr.Const && len(assigned.Args) > 0 {
		assigned = assigned.Args[0]
	}
	if literal.Op == expr.Const && assigned.Op == expr.Const {
		t.Settled[literal] = assigned.WithType(assigned.Type.Plain())
	}
}
