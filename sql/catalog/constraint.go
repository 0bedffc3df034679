package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// ConstraintKind is the kind of a constraint.
type ConstraintKind byte

// The kinds, under PostgreSQL's letters.
const (
	Check      ConstraintKind = 'c'
	PrimaryKey ConstraintKind = 'p'
	Unique     ConstraintKind = 'u'
	ForeignKey ConstraintKind = 'f'
	Exclusion  ConstraintKind = 'x'
)

// Action is what a foreign key does when the row that it refers to changes.
type Action byte

// The actions, under the letters of PostgreSQL and of its parser.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// Constraint is a constraint of the table that is its Scope. Each partition has its own
// copy of its parent's checks and keys. A foreign key has no copies: it binds all partitions
// below its table, and refers to all below its target.
type Constraint struct {
	Header
	Kind   ConstraintKind
	Parent types.OID `json:",omitempty"` // the constraint that this is a partition's copy of
	// NotValid says that the rows older than the constraint were not checked.
	NotValid                      bool `json:",omitempty"`
	Deferrable, InitiallyDeferred bool `json:",omitempty"`

	Check *Expression `json:",omitempty"`
	// NoInherit keeps a check from the table's children. Inherited says that a child has it only from its parents.
	NoInherit, Inherited bool `json:",omitempty"`

	Columns []ColumnID `json:",omitempty"`
	// Index enforces a key or an exclusion constraint. For a foreign key, it is the target's.
	Index types.OID `json:",omitempty"`

	Target             types.OID  `json:",omitempty"`
	TargetColumns      []ColumnID `json:",omitempty"`
	MatchFull          bool       `json:",omitempty"`
	OnUpdate, OnDelete Action     `json:",omitempty"`
	// DeleteSets limits ON DELETE SET NULL or SET DEFAULT to some of Columns.
	DeleteSets []ColumnID `json:",omitempty"`
}

// Class implements Object.
func (*Constraint) Class() Class { return ClassConstraint }

// References implements Object.
func (c *Constraint) References() []types.OID {
	oids := []types.OID{c.Parent, c.Index, c.Target}
	if c.Check != nil {
		oids = append(oids, c.Check.Objects...)
	}
	return oids
}

// Constraints lists a table's own constraints, oldest first.
func (c *Catalog) Constraints(table types.OID) []*Constraint {
	return slices.DeleteFunc(Referrers[*Constraint](c, table), func(k *Constraint) bool { return k.Scope != table })
}

// ForeignKeysTo lists the foreign keys whose target is the given table, oldest first.
func (c *Catalog) ForeignKeysTo(table types.OID) []*Constraint {
	return slices.DeleteFunc(Referrers[*Constraint](c, table), func(k *Constraint) bool { return k.Target != table })
}

// ForeignKeysReaching lists the foreign keys that may refer to a table's rows: those to it, and to the tables above it.
func (c *Catalog) ForeignKeysReaching(table types.OID) (keys []*Constraint) {
	for _, t := range c.Lineage(table) {
		keys = append(keys, c.ForeignKeysTo(t.OID)...)
	}
	return keys
}

// HasConstraintNamed reports whether any table of a schema has a constraint of a name.
func (c *Catalog) HasConstraintNamed(schema types.OID, name string) bool {
	it := c.constraintNames.Iterator()
	for it.Seek(Name{Name: name}); !it.Done(); {
		entry, _, _ := it.Next()
		if entry.Name != name {
			break
		}
		if table := c.Object(c.Object(entry.Scope).Head().Scope); table != nil && table.Head().Scope == schema {
			return true
		}
	}
	return false
}
