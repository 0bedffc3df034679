package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// TraceView binds a view's query, for printing.
func (b *Binder) TraceView(view *catalog.Table) (*Trace, error) {
	return b.traced(view.OID, func(p *parts) (node *pg.Node, r *scope.Relation, err error) {
		r, err = p.names.WithinView(view, usage.Reads, func(stmt *pg.SelectStmt) (*scope.Relation, error) {
			node = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
			return p.query.SelectStatement(stmt, &scope.Scope{})
		})
		return node, r, err
	})
}

// TraceBody binds each statement of a standard body, for printing.
func (b *Binder) TraceBody(r *catalog.Routine) (traces []*Trace, err error) {
	statements, err := routine.Body(r)
	if err != nil {
		return nil, err
	}
	args := param.Arguments{Routine: r}
	for _, p := range r.Arguments() {
		args.Types = append(args.Types, p.Type)
	}
	for i, statement := range statements {
		args.Statement = i
		t, err := b.traced(0, func(p *parts) (*pg.Node, *scope.Relation, error) {
			p.names.Stored, p.names.WillNotRun, b.Params.Variables = nil, true, args
			p.names.EnterBody()
			bound, err := p.query.Statement(statement.Node, &scope.Scope{Top: true})
			return statement.Node, bound, err
		})
		if err != nil {
			return nil, err
		}
		traces = append(traces, t)
	}
	return traces, nil
}

// traced binds a statement for printing: once, or if today's names would not do, again for those that it was written with.
func (b *Binder) traced(within types.OID, bind func(*parts) (*pg.Node, *scope.Relation, error)) (last *Trace, _ error) {
	p := b.parts()
	for t := trace.New(within, &p.names); t != nil; t = t.Retry() {
		b.connect(t)
		node, r, err := bind(p)
		if err != nil {
			return nil, err
		}
		t.Statement, t.Output, last = node, b.finish(r).Output, t
	}
	return last, nil
}
