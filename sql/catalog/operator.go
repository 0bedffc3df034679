package catalog

import (
	"fmt"

	"github.com/tributarydb/tributary/sql/types"
)

// Operator is a user's operator. Those of one name differ in their Args.
type Operator struct {
	Header
	// Args has one type for a prefix operator, and otherwise two.
	Args     []types.Type
	Result   types.Type
	Function StepFunction
	// These are recorded only. Commutator and Negator are names in the same schema.
	Commutator, Negator string `json:",omitempty"`
	Hashes, Merges      bool   `json:",omitempty"`
}

// Class implements Object.
func (*Operator) Class() Class { return ClassOperator }

// References implements Object.
func (o *Operator) References() []types.OID { return []types.OID{o.Function.OID} }

// Operators lists the users' operators that a name may mean, in the order of the path.
func (r Resolver) Operators(name QualifiedName) (found []*Operator) {
	if r.operators == 0 { // every comparison asks, and few databases have any
		return nil
	}
	for _, s := range r.schemasFor(name) {
		if !s.Temporary || name.Schema != "" {
			found = append(found, overloadsIn[*Operator](r.Catalog, s.OID, name.Name)...)
		}
	}
	return found
}

// OperatorVisible reports whether an operator's bare name leads to it.
func (r Resolver) OperatorVisible(o *Operator) bool {
	for _, other := range r.Operators(QualifiedName{Name: o.Name}) {
		if NameOf(other).Name == NameOf(o).Name {
			return other.OID == o.OID
		}
	}
	return false
}

// Cast is a user's cast. Its scope is a database, and its name is the CastName of its types.
type Cast struct {
	Header
	Source, Target types.Type
	// Function is zero for a cast through text.
	Function StepFunction
	// Context is PostgreSQL's letter: i for implicit, a for assignment and e for explicit.
	Context byte
}

// Class implements Object.
func (*Cast) Class() Class { return ClassCast }

// References implements Object.
func (c *Cast) References() []types.OID { return []types.OID{c.Function.OID} }

// CastName is the name of the cast between two types.
func CastName(source, target types.Type) string { return fmt.Sprint(source.ID(), " AS ", target.ID()) }

// HasCasts reports whether any database has a user's cast.
func (c *Catalog) HasCasts() bool { return c.casts > 0 }
