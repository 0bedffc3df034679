package plancache

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Statement is a parsed statement that may run many times.
type Statement struct {
	parser.Statement // with no Node if it is empty
	// Source is the text that its locations count from.
	Source     string
	ParamTypes []types.Type
	// PreparedBy is the PREPARE that made it, if any.
	PreparedBy string
	// Variables is set within a routine.
	Variables binder.Variables
	// literals are those of source, if some of them have been made the parameters.
	literals    []parser.Literal
	liftsLimits bool
	// Promised is set if a client has been told the columns, and so they may not change.
	Promised bool
	Columns  []plan.Output

	// Counted is where its last run was counted, or nil.
	Counted *counters.Statement

	// generic is its plan for any parameters, if one has been made and is good enough.
	generic *Plan
	// variants holds its plans instead, if they depend on the partitions that the parameters reach.
	variants planVariants
	// custom is set if it is planned for the values of its parameters.
	custom bool
	last   customPlan
	// unchecked is set for the server's own statements, which need no privileges.
	unchecked bool
}

// customPlan is a plan that has the values of its parameters built in.
type customPlan struct {
	plan   *Plan
	values []vector.Value
}

// ownCopy returns values that outlast the client's message, unless they are too large to keep.
func ownCopy(values []vector.Value) (_ []vector.Value, copied bool) {
	own, size := slices.Clone(values), 0
	for i, v := range values {
		if size += len(v.Bytes); size > maxCachedText {
			return values, false
		}
		own[i] = v.Clone()
	}
	return own, true
}

// HasPlan reports whether a statement is one that the binder turns into a plan.
func HasPlan(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_SelectStmt:
		return syntax.IntoClause(n.SelectStmt) == nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return true
	}
	return false
}

// RefreshTypes gives a prepared statement the current definitions of the user-defined types of its parameters and columns.
func (pl *Planner) RefreshTypes(st *Statement) {
	current := func(t types.Type) (types.Type, bool) {
		if !t.UserDefined() {
			return t, false
		}
		now, found := pl.session.Version().Relations.Catalog.Type(t.ID())
		return now.WithMod(t.Mod), found && now.Def != t.Def
	}
	for i := range st.ParamTypes { // open portals keep the old lists
		if t, changed := current(st.ParamTypes[i]); changed {
			st.ParamTypes = slices.Clone(st.ParamTypes)
			st.ParamTypes[i] = t
		}
	}
	for i := range st.Columns {
		if t, changed := current(st.Columns[i].Type); changed {
			st.Columns = slices.Clone(st.Columns)
			st.Columns[i].Type = t
		}
	}
}

// Uncached returns a copy that has no plans, and is planned for the values of its parameters.
func (st *Statement) Uncached() *Statement {
	once := *st
	once.generic, once.variants, once.last, once.custom = nil, planVariants{}, customPlan{}, true
	return &once
}
