package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ViewQuery is a view's query, with what its names meant when it was created. A routine's standard body has one, without SQL, for each statement.
type ViewQuery struct {
	SQL string
	// Sources has the relations that it names, in the order that the binder meets them.
	Sources []ViewSource
	// Literals has the values of those that are not strings.
	Literals []ViewLiteral `json:",omitempty"`
	// Keys has the primary keys that let it read columns which it does not group by.
	Keys []types.OID `json:",omitempty"`
	// Types has the user-defined types that it names.
	Types []ViewType `json:",omitempty"`
	// Rows has the row types whose fields it reads, each under the OID of the type.
	Rows []ViewSource `json:",omitempty"`
	// Routines has the users' functions that it calls, and their operators and casts.
	Routines []ViewRoutine `json:",omitempty"`
	// Extensions has those whose functions and operators it calls.
	Extensions []ViewExtension `json:",omitempty"`
	// Constraints has those that ON CONFLICT names.
	Constraints []ViewConstraint `json:",omitempty"`
	Check       CheckOption      `json:",omitempty"`
}

// CheckOption says which conditions a row that is written through a view must meet.
type CheckOption string

// The options, as information_schema spells them. Without one it is empty.
const (
	LocalCheck    CheckOption = "LOCAL"    // the view's own
	CascadedCheck CheckOption = "CASCADED" // also those of the views below it
)

// ViewType is a type that a view's query names, under the name that it had.
type ViewType struct {
	Name string
	Type types.Type
}

// ViewRoutine is a function that a view's query calls, under the name that it had.
type ViewRoutine struct {
	Name string
	OID  types.OID
}

// ViewExtension is an extension that a query reaches by writing some schema, or none, before a name. OID is the same in every database.
type ViewExtension struct {
	Schema string `json:",omitempty"`
	OID    types.OID
}

// ViewConstraint is a constraint that a statement names, under the name that it had.
type ViewConstraint struct {
	Name string
	OID  types.OID
}

// ViewLiteral is a quoted literal in a view's query.
type ViewLiteral struct {
	Text  string
	Type  types.Type
	Value vector.Value
}

// ViewSource is a relation that a view names.
type ViewSource struct {
	OID     types.OID
	Columns []ViewColumn `json:",omitempty"`
}

// ViewColumn is a column of a ViewSource, under the name that it had.
type ViewColumn struct {
	ID   ColumnID
	Name string
	Used bool `json:",omitempty"`
}

// References lists the objects that the query needs.
func (q *ViewQuery) References() []types.OID {
	oids := slices.Clone(q.Keys)
	for _, constraint := range q.Constraints {
		oids = append(oids, constraint.OID)
	}
	for _, routine := range q.Routines {
		oids = append(oids, routine.OID)
	}
	for _, extension := range q.Extensions {
		oids = append(oids, extension.OID)
	}
	for _, literal := range q.Literals {
		if NamesObject(literal.Type) {
			oids = append(oids, types.OID(literal.Value.Word))
		}
	}
	for _, source := range q.Sources {
		oids = append(oids, source.OID)
	}
	return oids
}
