package scope

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/plan"
)

// CTE is a WITH query.
type CTE struct {
	Def *pg.CommonTableExpr
	// It is bound in Scope, and seen by the scopes within Owner.
	Scope, Owner *Scope
	// Result is nil until it is bound. While a recursive query's step is, it describes the working table.
	Result *Relation
	Rows   *plan.CTE
	// Binding is set from the start of its binding, to catch a query that reads itself.
	Binding bool
	// Own counts a recursive query's columns, without those of SEARCH and CYCLE.
	Own int
	// Readers has a node for each reference, which passes on the columns of a CTEScan.
	Readers []*plan.Project
}

// FindCTE returns the innermost WITH query of a name, or nil.
func FindCTE(name string, s *Scope) *CTE {
	for ; s != nil; s = s.Parent {
		for _, c := range s.CTEs {
			if c.Def.Ctename == name {
				return c
			}
		}
	}
	return nil
}
