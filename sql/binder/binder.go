// Package binder turns parse trees into plans: it resolves names, picks functions and operators,
// and adds the coercions, all by PostgreSQL's rules. It takes no locks, but lists those that the
// statement needs; the caller takes them, and binds again if the catalog has changed meanwhile.
// It is not offered as API.
package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Binder binds one statement.
type Binder struct {
	Resolver  catalog.Resolver
	Relations *Relations
	Format    *types.Format
	Params    Params
	// Added has the functions that the program has added to the built-in ones.
	Added map[string][]*builtin.Function

	// Uses lists the tables that the statement touches, even if binding fails.
	Uses []Use
	// unpopulated is a materialized view that the statement reads, and that has no rows to give.
	unpopulated *catalog.Table
	// Called lists the users' routines that it calls.
	Called []types.OID
	// Fleeting is set if the plan holds the current time, and so must not be used again.
	Fleeting bool

	names plan.Names
	// writes names the first command that a read-only transaction would refuse.
	writes string
	// needs are the privileges that the statement takes.
	needs []*need
	// nodes counts the expressions bound. depth counts those around the one in hand, and betweens the BETWEENs among them.
	nodes, depth, betweens int
	// rechecks counts the conditions bound a second time, for locked rows.
	rechecks int
	// inlines is set where a function's body may stand for its call. inlining lists those being inlined, and inlined counts all so far.
	inlines  bool
	inlining []types.OID
	inlined  int
	view     *viewNames
	trace    *Trace
	// stored is the table whose column n is meant by $n, in a stored expression.
	stored *source
	// cursor is the query of the cursor that is being declared.
	cursor       *pg.SelectStmt
	cursorTables []types.OID
	// storedTypes are the user-defined types that a stored expression names.
	storedTypes []types.Type
	// settledFields has what the fields of ROW(...) that were made text had been before.
	settledFields map[*expr.Expr]*expr.Expr
}

// Access is what a statement does to a table.
type Access uint8

// The accesses.
const (
	Reads Access = iota
	LocksRows
	Writes
)

// Use is a table that a statement needs to lock, with all its partitions.
type Use struct {
	Table  *catalog.Table
	Access Access
}

// Statement binds a SELECT, an INSERT, an UPDATE, a DELETE or a MERGE.
func (b *Binder) Statement(node *pg.Node) (*plan.Statement, error) {
	if stmt := node.GetCallStmt(); stmt != nil { // it is only described, and never run as a plan
		call, err := b.Procedure(stmt.Funccall)
		if err != nil {
			return nil, err
		}
		return &plan.Statement{Output: OutputsOf(call)}, b.Params.checkResolved()
	}
	b.inlines = true
	b.enterBody()
	r, err := b.query(node, &scope{top: true})
	if err != nil {
		return nil, err
	}
	return b.finish(r), b.Params.checkResolved()
}

func (b *Binder) finish(r *relation) *plan.Statement {
	s := &plan.Statement{Root: r.node, Command: "SELECT", Write: r.write, Writes: b.writes, Names: &b.names}
	s.Modifies = slices.ContainsFunc(b.Uses, func(use Use) bool { return use.Access == Writes })
	if r.write != nil {
		s.Command = r.write.Command.String()
	}
	if s.Modifies && s.Writes != "" { // a write within WITH goes by its statement's name
		s.Writes = s.Command
	}
	if r.write == nil || len(r.columns) > 0 {
		s.Output = make([]plan.Output, len(r.columns))
		for i, column := range r.columns {
			s.Output[i] = column.Output
		}
	}
	return s
}

func (b *Binder) query(node *pg.Node, s *scope) (*relation, error) {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.selectStatement(n.SelectStmt, s)
	case *pg.Node_InsertStmt:
		return b.with(n.InsertStmt.WithClause, s, func(s *scope) (*relation, error) { return b.insert(n.InsertStmt, s) })
	case *pg.Node_UpdateStmt:
		return b.with(n.UpdateStmt.WithClause, s, func(s *scope) (*relation, error) { return b.update(n.UpdateStmt, s) })
	case *pg.Node_DeleteStmt:
		return b.with(n.DeleteStmt.WithClause, s, func(s *scope) (*relation, error) { return b.delete(n.DeleteStmt, s) })
	case *pg.Node_MergeStmt:
		if !s.top {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "MERGE not supported in WITH query")
		}
		if n.MergeStmt.WithClause.GetRecursive() {
			return nil, errSyntax("WITH RECURSIVE is not supported for MERGE statement")
		}
		return b.with(n.MergeStmt.WithClause, s, func(s *scope) (*relation, error) { return b.merge(n.MergeStmt, s) })
	}
	return nil, pgerr.Unsupported("%s", syntax.Describe(node))
}

func (b *Binder) use(table *catalog.Table, access Access) (*plan.Relation, error) {
	b.Uses = append(b.Uses, Use{table, access})
	return b.Relations.Relation(table.OID)
}

func (b *Binder) noteWrite(table *catalog.Table, what string) {
	if b.writes == "" && !table.Temporary {
		b.writes = what
	}
}

func errSyntax(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}

// at points err at a location, unless it has one.
func at(err error, location int32) error {
	if err == nil {
		return nil
	}
	return pgerr.From(err).At(location)
}
