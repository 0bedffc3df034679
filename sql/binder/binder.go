package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/dml"
	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/query"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Binder binds one statement. Its fields are set before the first call of a method.
type Binder struct {
	Resolver  catalog.Resolver
	Relations *Relations
	Format    *types.Format
	Params    Params
	// Added has the functions that the program has added to the built-in ones.
	Added map[string][]*builtin.Function
	// Assignments, if set, reads a trigger function in PL/pgSQL that only sets fields of the new row.
	Assignments func(source string) (_ []Assignment, ok bool)
	// Usage is filled in by binding.
	usage.Usage

	connected *parts
	// depth counts the functions that it binds the body of, within each other.
	depth int
}

// parts are the binders of each kind of syntax, for one statement.
type parts struct {
	names      resolve.Names
	scalar     *scalar.Binder
	aggregates aggregate.Binder
	from       fromclause.Binder
	query      query.Binder
	dml        dml.Binder
}

func (b *Binder) parts() *parts {
	if b.connected == nil {
		b.connected = &parts{names: resolve.Names{Resolver: &b.Resolver, Added: b.Added, Params: &b.Params, Usage: &b.Usage}}
		b.connect(nil)
	}
	return b.connected
}

// connect makes the parts afresh, writing to a trace unless t is nil.
func (b *Binder) connect(t *Trace) {
	p, names := b.connected, &b.connected.names
	p.scalar = scalar.New(names, b.Format, t)
	vars, coercer := p.scalar.Vars, p.scalar.Coercer
	p.aggregates = aggregate.Binder{Names: names, Vars: vars, Coercer: coercer, Scalar: p.scalar}
	p.from = fromclause.Binder{Names: names, Vars: vars, Trace: t, Coercer: coercer, Scalar: p.scalar, Relations: b.Relations}
	p.query = query.Binder{Names: names, Vars: vars, Trace: t, Coercer: coercer, Scalar: p.scalar, Aggregates: &p.aggregates, From: &p.from}
	p.dml = dml.Binder{Names: names, Vars: vars, Trace: t, Coercer: coercer, Scalar: p.scalar, From: &p.from, Query: &p.query, Relations: b.Relations}

	// SQL's grammar is recursive: an expression holds queries, and a query holds writes. These calls go back up.
	p.scalar.Aggregates, p.scalar.Subqueries = &p.aggregates, &p.query
	p.from.Queries = &p.query
	p.query.Writes = &p.dml
}

// Denied returns the error for the first privilege that the bound statement needs and lacks,
// or for a materialized view that cannot be read yet.
func (b *Binder) Denied() error { return b.Usage.Denied(&b.Resolver) }

// Type resolves the name of a type, with its modifier.
func (b *Binder) Type(node *pg.TypeName) (types.Type, error) { return b.parts().names.Type(node) }

// TypeSpelled resolves the text of a type's name.
func (b *Binder) TypeSpelled(text string) (types.Type, error) {
	return b.parts().names.TypeSpelled(text)
}

// TableNamed finds the table, the view or the composite type of a dotted name.
func (b *Binder) TableNamed(name []string) (*catalog.Table, error) {
	return b.parts().names.TableNamed(name)
}

// ColumnType resolves table.column%TYPE.
func (b *Binder) ColumnType(name []string) (types.Type, *catalog.Table, error) {
	return b.parts().names.ColumnType(name)
}
