package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// RoutineKind is the kind of a Routine.
type RoutineKind byte

// The kinds, under PostgreSQL's letters.
const (
	Function  RoutineKind = 'f'
	Procedure RoutineKind = 'p'
	Aggregate RoutineKind = 'a'
)

func (k RoutineKind) String() string {
	return map[RoutineKind]string{Function: "function", Procedure: "procedure", Aggregate: "aggregate"}[k]
}

// The languages that routines are written in.
const (
	LanguageSQL     = "sql"
	LanguagePLpgSQL = "plpgsql"
	// LanguageInternal is that of a few built-in ones.
	LanguageInternal = "internal"
)

// Routine is a user's function, procedure or aggregate. Those of one name differ in their Signature.
type Routine struct {
	Header
	Kind     RoutineKind
	Language string `json:",omitempty"`
	Params   []Parameter
	// Result is the type of the one output parameter, or record if there are several.
	Result     types.Type
	ReturnsSet bool   `json:",omitempty"`
	Body       string `json:",omitempty"`
	// Standard marks a Body that starts with RETURN or BEGIN ATOMIC. Needs has the objects that it names.
	Standard bool        `json:",omitempty"`
	Needs    []types.OID `json:",omitempty"`
	// Bound has what the names in each statement of such a body meant when it was created, and BoundAs its own name then.
	Bound   []ViewQuery `json:",omitempty"`
	BoundAs string      `json:",omitempty"`

	// Volatility and Parallel are PostgreSQL's letters.
	Volatility, Parallel               byte
	Strict, SecurityDefiner, Leakproof bool `json:",omitempty"`
	Cost, Rows                         float32
	// Settings hold while it runs. Each is "name=value".
	Settings []string `json:",omitempty"`

	Steps *AggregateSteps `json:",omitempty"`
	// Extension is the one that it is a member of. Only older data directories have such routines.
	Extension types.OID `json:",omitempty"`
}

// AggregateSteps says how an aggregate is computed.
type AggregateSteps struct {
	State   types.Type
	Initial *string `json:",omitempty"`
	// Transition takes the state and a row to the next state. Final, if it has a name, takes the last to the result.
	Transition, Final StepFunction
}

// StepFunction is a user's function, or else the built-in one of a name.
type StepFunction struct {
	OID  types.OID `json:",omitempty"`
	Name string    `json:",omitempty"`
}

// Mode says which way a parameter passes its value.
type Mode byte

// The modes, under PostgreSQL's letters.
const (
	In          Mode = 'i'
	Out         Mode = 'o'
	InOut       Mode = 'b'
	Variadic    Mode = 'v'
	TableColumn Mode = 't'
)

// Parameter is a parameter of a routine.
type Parameter struct {
	Name    string `json:",omitempty"`
	Type    types.Type
	Mode    Mode
	Default *Expression `json:",omitempty"`
}

// IsInput reports whether the caller gives it a value.
func (p Parameter) IsInput() bool { return p.Mode != Out && p.Mode != TableColumn }

// IsOutput reports whether it is a part of the result.
func (p Parameter) IsOutput() bool { return p.Mode != In && p.Mode != Variadic }

// Class implements Object.
func (*Routine) Class() Class { return ClassRoutine }

// References implements Object.
func (r *Routine) References() []types.OID {
	oids := append(slices.Clone(r.Needs), r.Extension)
	for _, p := range r.Params {
		if p.Default != nil {
			oids = append(oids, p.Default.Objects...)
		}
	}
	if r.Steps != nil {
		oids = append(oids, r.Steps.Transition.OID, r.Steps.Final.OID)
	}
	return oids
}

// Arguments lists the parameters that a call has a place for. A procedure's call has one for its outputs too.
func (r *Routine) Arguments() []Parameter {
	return slices.DeleteFunc(slices.Clone(r.Params), func(p Parameter) bool { return !p.IsInput() && r.Kind != Procedure })
}

// Signature lists the types of the input parameters.
func (r *Routine) Signature() (inputs []types.Type) {
	for _, p := range r.Params {
		if p.IsInput() {
			inputs = append(inputs, p.Type)
		}
	}
	return inputs
}

// Outputs lists the output parameters, as the columns of a result.
func (r *Routine) Outputs() (fields []types.Field) {
	for _, p := range r.Params {
		if p.IsOutput() {
			fields = append(fields, types.Field{Name: cmp.Or(p.Name, fmt.Sprint("column", len(fields)+1)), Type: p.Type})
		}
	}
	return fields
}

// ReturnsOutputRow reports whether the result is a row of the output parameters.
func (r *Routine) ReturnsOutputRow() bool {
	n := len(r.Outputs())
	return n > 1 || n == 1 && r.Kind == Procedure
}

// Polymorphic reports whether the types of its parameters depend on the call.
func (r *Routine) Polymorphic() bool {
	return slices.ContainsFunc(r.Signature(), types.Type.Polymorphic)
}

// overloadName sorts the routines, or the operators, of one name together.
func overloadName(name string, inputs []types.Type) string {
	name += "\x00"
	for _, t := range inputs {
		name += fmt.Sprint(t.ID(), ",")
	}
	return name
}

// overloadsIn lists the routines, or the operators, of a name in one schema.
func overloadsIn[T Object](c *Catalog, schema types.OID, name string) (found []T) {
	var none T
	it := c.names.Iterator()
	for it.Seek(Name{schema, none.Class().Namespace(), name}); !it.Done(); {
		_, oid, _ := it.Next()
		o, ok := c.Object(oid).(T)
		if !ok || o.Head().Scope != schema || o.Head().Name != name {
			break
		}
		found = append(found, o)
	}
	return found
}

// Routines lists the routines that a name may mean, in the order of the path. A temporary one must be named with its schema.
func (r Resolver) Routines(name QualifiedName) (found []*Routine) {
	for _, s := range r.schemasFor(name) {
		if !s.Temporary || name.Schema != "" {
			found = append(found, overloadsIn[*Routine](r.Catalog, s.OID, name.Name)...)
		}
	}
	return found
}

// RoutineName spells a routine's name, with its schema only if the path does not lead to it.
func (r Resolver) RoutineName(routine *Routine) string {
	for _, other := range r.Routines(QualifiedName{Name: routine.Name}) {
		if other.OID == routine.OID {
			return quote.QuoteIdent(routine.Name)
		} else if NameOf(other).Name == NameOf(routine).Name {
			break
		}
	}
	return r.SQLName(routine)
}

// RoutineSignature spells a routine for a message, as in f(integer,text).
func (r Resolver) RoutineSignature(routine *Routine) string {
	var names []string
	for _, t := range routine.Signature() {
		names = append(names, t.String())
	}
	return r.RoutineName(routine) + "(" + strings.Join(names, ",") + ")"
}

func (m typeMap) routine(r Routine) *Routine {
	r.Params = mapEach(r.Params, func(p *Parameter) { p.Type, p.Default = m(p.Type), m.expression(p.Default) })
	r.Result, r.Bound = m(r.Result), mapEach(r.Bound, m.query)
	if r.Steps != nil {
		steps := *r.Steps
		steps.State, r.Steps = m(steps.State), &steps
	}
	return &r
}
