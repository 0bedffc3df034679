package catalog

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// PolicyCommand is the command that a policy is for.
type PolicyCommand byte

// The commands, under PostgreSQL's letters.
const (
	ForAll    PolicyCommand = '*'
	ForSelect PolicyCommand = 'r'
	ForInsert PolicyCommand = 'a'
	ForUpdate PolicyCommand = 'w'
	ForDelete PolicyCommand = 'd'
)

// Policy is a row-level security policy of the table that is its scope.
type Policy struct {
	Header
	Command     PolicyCommand
	Restrictive bool `json:",omitempty"`
	// Roles are those that it binds, with their members. It may be Public alone.
	Roles []types.OID
	// Using is for the rows that exist, and Check for new ones. Either may be nil. The SQL of each is
	// the CREATE POLICY or ALTER POLICY that gave it, and its first source is the table.
	Using, Check *ViewQuery `json:",omitempty"`
}

// Class implements Object.
func (*Policy) Class() Class { return ClassPolicy }

// Conditions lists those of Using and Check that it has.
func (p *Policy) Conditions() []*ViewQuery {
	return slices.DeleteFunc([]*ViewQuery{p.Using, p.Check}, func(q *ViewQuery) bool { return q == nil })
}

// References implements Object.
func (p *Policy) References() (oids []types.OID) {
	for _, q := range p.Conditions() {
		oids = append(oids, q.References()...)
	}
	return oids
}

func (m typeMap) policy(p Policy) *Policy {
	for _, q := range []**ViewQuery{&p.Using, &p.Check} {
		if *q != nil {
			*q = new(**q)
			m.query(*q)
		}
	}
	return &p
}

// SubjectToPolicies reports whether row-level security limits what the role may do with a table.
func (r Resolver) SubjectToPolicies(table *Table) bool {
	return table.RowSecurity && !r.IsSuperuser() && !r.Attributes().BypassRLS && (table.ForceRowSecurity || !r.Owns(table))
}

// Policies lists those of a table that bind the role in a command, in the order of their names.
func (r Resolver) Policies(table types.OID, command PolicyCommand) []*Policy {
	roles := append(r.Inherited(), Public)
	found := slices.DeleteFunc(Referrers[*Policy](r.Catalog, table), func(p *Policy) bool {
		return p.Scope != table || p.Command != command && p.Command != ForAll ||
			!slices.ContainsFunc(p.Roles, func(role types.OID) bool { return slices.Contains(roles, role) })
	})
	slices.SortFunc(found, func(a, b *Policy) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
