package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Scope is one link in the chain of names that an expression can see.
type Scope struct {
	Parent  *Scope
	Sources []*Source
	// CTEs are in the order written, and Bound has them in an order in which each follows those it reads.
	CTEs, Bound []*CTE
	// Capture is set where a subplan begins: what is found beyond it arrives as an outer value.
	Capture *Capture
	// Level gathers the aggregates and the like of the SELECT that the sources belong to.
	Level *Level
	// Clause names where the expression at hand is, and Allows says what may be there.
	Clause string
	Allows Feature
	// Locking has the locking clauses of the query whose FROM clause is being bound.
	Locking []*pg.Node
	// Top marks the scope of the statement itself.
	Top bool
}

// Feature is something that only some clauses allow.
type Feature uint8

// The features.
const (
	AllowAggregates Feature = 1 << iota
	AllowWindows
	AllowSetFunctions
	AllowSubqueries
	// AllowLifting lets literals become parameters, since their values mean nothing to the binder there.
	AllowLifting
)

// Child returns a scope within s, which also sees some sources.
func (s *Scope) Child(sources ...*Source) *Scope { return &Scope{Parent: s, Sources: sources} }

// In returns the scope for one clause.
func (s *Scope) In(clause string, allows Feature) *Scope {
	c := *s
	c.Clause, c.Allows = clause, allows
	return &c
}

// Subplan returns the scope in which a subplan of s begins.
func (s *Scope) Subplan() *Scope { return &Scope{Parent: s, Capture: &Capture{}} }

// LocksFor returns the locking clauses of the query at hand that reach the FROM item with a name.
func (s *Scope) LocksFor(name string) (clauses []*pg.Node) {
	for _, node := range s.Locking {
		clause := node.GetLockingClause()
		if len(clause.LockedRels) == 0 ||
			slices.ContainsFunc(clause.LockedRels, func(n *pg.Node) bool { return n.GetRangeVar().Relname == name }) {
			all := &pg.LockingClause{Strength: clause.Strength, WaitPolicy: clause.WaitPolicy}
			clauses = append(clauses, &pg.Node{Node: &pg.Node_LockingClause{LockingClause: all}})
		}
	}
	return clauses
}
