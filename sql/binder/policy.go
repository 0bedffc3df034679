package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/types"
)

// DefinePolicy binds the USING, or else the WITH CHECK, of a CREATE POLICY or an ALTER POLICY. It returns nil if there is none.
func (b *Binder) DefinePolicy(statement parser.Statement, table *catalog.Table, check bool) (*catalog.ViewQuery, error) {
	name, condition := resolve.PolicyClause(statement.Node, check)
	if condition == nil {
		return nil, nil
	}
	p := b.parts()
	p.names.Stored = &resolve.StoredNames{Recording: true}
	defer func() { p.names.Stored = nil }()
	if err := b.policyCondition(name, condition, table.OID); err != nil {
		return nil, err
	}
	return p.names.Stored.Query(statement.Text), nil
}

func (b *Binder) policyCondition(name *pg.RangeVar, condition *pg.Node, table types.OID) error {
	relation, err := b.Relations.Relation(table)
	if err == nil {
		from := &b.parts().from
		_, err = from.PolicyCondition(name, condition, from.RowSource(relation, relation.Name).Rows)
	}
	return err
}

// TracePolicy binds one of a policy's conditions, for printing.
func (b *Binder) TracePolicy(policy *catalog.Policy, q *catalog.ViewQuery) (*Trace, error) {
	return b.traced(policy.Scope, func(p *parts) (node *pg.Node, r *scope.Relation, err error) {
		err = p.names.WithinPolicy(policy, q, 0, func(name *pg.RangeVar, condition *pg.Node) error {
			node = condition
			return b.policyCondition(name, condition, policy.Scope)
		})
		return node, &scope.Relation{}, err
	})
}
