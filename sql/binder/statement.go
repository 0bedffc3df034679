package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/dml"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Statement binds a SELECT, an INSERT, an UPDATE, a DELETE or a MERGE.
func (b *Binder) Statement(node *pg.Node) (*plan.Statement, error) {
	if stmt := node.GetCallStmt(); stmt != nil { // it is only described, and never run as a plan
		call, err := b.Procedure(stmt.Funccall)
		if err != nil {
			return nil, err
		}
		return &plan.Statement{Output: OutputsOf(call)}, b.Params.CheckResolved()
	}
	p := b.parts()
	p.scalar.Inlines = true
	p.names.EnterBody()
	r, err := p.query.Statement(node, &scope.Scope{Top: true})
	if err != nil {
		return nil, err
	}
	return b.finish(r), b.Params.CheckResolved()
}

func (b *Binder) finish(r *scope.Relation) *plan.Statement {
	s := &plan.Statement{Root: r.Node, Command: "SELECT", Write: r.Write, Writes: b.FirstWrite, Names: &b.parts().scalar.Vars.Names}
	s.Modifies = slices.ContainsFunc(b.Uses, func(use usage.Use) bool { return use.Access == usage.Writes })
	if r.Write != nil {
		s.Command = r.Write.Command.String()
	}
	if s.Modifies && s.Writes != "" { // a write within WITH goes by its statement's name
		s.Writes = s.Command
	}
	if r.Write == nil || len(r.Columns) > 0 {
		s.Output = make([]plan.Output, len(r.Columns))
		for i, column := range r.Columns {
			s.Output[i] = column.Output
		}
	}
	return s
}

// Cursor binds a cursor's query. It lists the tables whose rows WHERE CURRENT OF can find: for each, the output
// has two more columns at its end, the OID of the table that holds the row and the row's ID.
func (b *Binder) Cursor(node *pg.Node) (*plan.Statement, []types.OID, error) {
	queries := &b.parts().query
	queries.Cursor = node.GetSelectStmt()
	statement, err := b.Statement(node)
	return statement, queries.CursorTables, err
}

// CopyFrom binds COPY FROM as an insert of the rows of a CopySource, whose columns it also returns.
func (b *Binder) CopyFrom(stmt *pg.CopyStmt) (*plan.Statement, []types.Field, error) {
	r, fields, err := b.parts().dml.CopyFrom(stmt)
	if err != nil {
		return nil, nil, err
	}
	statement := b.finish(r)
	statement.Command = "COPY"
	return statement, fields, nil
}

// CopyTo binds the query whose rows COPY TO sends.
func (b *Binder) CopyTo(stmt *pg.CopyStmt) (*plan.Statement, error) {
	if stmt.Query != nil {
		statement, err := b.Statement(stmt.Query)
		if err == nil && statement.Output == nil {
			err = pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
		}
		return statement, err
	}
	r, err := b.parts().dml.CopyTo(stmt)
	if err != nil {
		return nil, err
	}
	return b.finish(r), nil
}

// Fill binds the insert of a query's rows into the table that was just made to hold them.
func (b *Binder) Fill(table *catalog.Table, rows *plan.Statement) (*plan.Statement, error) {
	return b.parts().dml.Fill(table, rows)
}

// Rewrite binds the copying of a table's rows as they were into the table as it is. values read TableVars(old).
func (b *Binder) Rewrite(old *catalog.Table, values []*expr.Expr) (*plan.Statement, error) {
	r, err := b.parts().dml.Rewrite(b.Relations.Detached(old), values)
	if err != nil {
		return nil, err
	}
	return b.finish(r), nil
}

// ColumnList finds the columns that an INSERT or a COPY lists.
func ColumnList(table *plan.Relation, names []string) (positions []int, err error) {
	return dml.ColumnList(table, names)
}
