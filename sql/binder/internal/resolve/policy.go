package resolve

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// PolicyClause returns the table that a CREATE POLICY or an ALTER POLICY names, and its USING or its WITH CHECK.
func PolicyClause(statement *pg.Node, check bool) (table *pg.RangeVar, condition *pg.Node) {
	var stmt interface {
		GetTable() *pg.RangeVar
		GetQual() *pg.Node
		GetWithCheck() *pg.Node
	} = statement.GetCreatePolicyStmt()
	if altered := statement.GetAlterPolicyStmt(); altered != nil {
		stmt = altered
	}
	if check {
		return stmt.GetTable(), stmt.GetWithCheck()
	}
	return stmt.GetTable(), stmt.GetQual()
}

// Defining reports whether what is being bound is only to be stored or checked.
func (ns *Names) Defining() bool {
	for v := ns.Stored; v != nil; v = v.outer {
		if v.Recording {
			return true
		}
	}
	return ns.WillNotRun
}

// WithinPolicy has bind work on a condition of a policy, with the names as they were when it was defined, and a role's rights.
func (ns *Names) WithinPolicy(policy *catalog.Policy, q *catalog.ViewQuery, role types.OID, bind func(*pg.RangeVar, *pg.Node) error) error {
	for v := ns.Stored; v != nil && len(q.Sources) > 1; v = v.outer {
		if v.OID == policy.Scope {
			return pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in policy for relation "%s"`, ns.Resolver.Object(v.OID).Head().Name)
		}
	}
	statements, err := parser.Parse(q.SQL)
	if err != nil {
		return err
	}
	outer := ns.Stored
	ns.Stored = playBack(q)
	ns.Stored.OID, ns.Stored.owner, ns.Stored.outer = policy.Scope, role, outer
	defer func() { ns.Stored = outer }()
	return bind(PolicyClause(statements[0].Node, q == policy.Check))
}
