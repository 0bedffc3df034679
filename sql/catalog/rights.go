package catalog

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Guard returns the kind of an object's privileges, or 0 if it has none, and what messages about rights call it.
func Guard(o Object) (kind ACLKind, word string) {
	switch o := o.(type) {
	case *Table:
		if o.Kind == Composite {
			return OnType, "type"
		}
		return OnTable, cmp.Or(map[TableKind]string{View: "view", Materialized: "materialized view", Foreign: "foreign table"}[o.Relkind()], "table")
	case *Sequence:
		return OnSequence, "sequence"
	case *Database:
		return OnDatabase, "database"
	case *Schema:
		return OnSchema, "schema"
	case *Server:
		return OnServer, "foreign server"
	case *Extension:
		return OnWrapper, "foreign-data wrapper"
	case *Type:
		return OnType, "type"
	case *Routine:
		return OnRoutine, o.Kind.String()
	case *LargeObject:
		return OnLargeObject, "large object"
	case *OperatorClass:
		return 0, "operator class"
	case *Collation:
		return 0, "collation"
	case *Index:
		return 0, "index"
	case *Statistics:
		return 0, "statistics object"
	case *Operator:
		return 0, "operator"
	}
	return 0, cmp.Or(SearchWords[o.Class()], "object")
}

// OwnerOf returns an object's owner. The parts of a table have the table's.
func (c *Catalog) OwnerOf(o Object) types.OID {
	whole := o.Head().Scope
	if index, ok := o.(*Index); ok {
		whole = index.Table
	}
	if table := Get[*Table](c, whole); table != nil {
		o = table
	}
	return cmp.Or(o.Head().Owner, FirstRole)
}

// ACLOf returns the grants that are in force on an object.
func (c *Catalog) ACLOf(o Object) ACL {
	h := o.Head()
	if h.ACL != nil {
		return h.ACL
	}
	kind, _ := Guard(o)
	acl := kind.Initial(c.OwnerOf(o))
	switch {
	case h.BuiltIn():
		return acl.With(Grant{Grantor: FirstRole, Privileges: kind.All() & (Select | Usage)})
	case h.Temporary && kind == OnSchema: // it serves whatever role its session takes
		return acl.With(Grant{Grantor: FirstRole, Privileges: kind.All()})
	}
	return acl
}

// Owns reports whether the role may alter and drop an object.
func (r Resolver) Owns(o Object) bool { return r.IsSuperuser() || r.Inherits(r.OwnerOf(o)) }

// Held sums up the role's privileges on an object, with those on one of its columns unless that is 0.
func (r Resolver) Held(o Object, column ColumnID) Grant {
	const everything = ^Privileges(0)
	if r.IsSuperuser() {
		return Grant{Privileges: everything, Options: everything}
	}
	var few [8]types.OID
	roles := r.reach(few[:0], inherits)
	held, ofColumn := r.ACLOf(o).HeldBy(roles...), o.Head().ColumnACLs[column].HeldBy(roles...)
	held.Privileges = held.Privileges | ofColumn.Privileges
	held.Options = held.Options | ofColumn.Options
	if slices.Contains(roles, r.OwnerOf(o)) {
		held.Options = everything
	}
	reads, writes := slices.Contains(roles, ReadAllData), slices.Contains(roles, WriteAllData)
	if o.Class() == ClassSchema && (reads || writes) {
		held.Privileges |= Usage
	}
	if reads && !o.Head().BuiltIn() { // the closed catalogs hold passwords
		held.Privileges |= Select
	}
	if writes && !o.Head().BuiltIn() {
		held.Privileges |= Insert | Update | Delete
	}
	return held
}

// HeldOnAnyColumn sums up the role's privileges on a relation and on each of its columns.
func (r Resolver) HeldOnAnyColumn(o Object) Grant {
	held := r.Held(o, 0)
	for column := range o.Head().ColumnACLs {
		if table, ok := o.(*Table); ok && table.PositionOf(column) >= 0 {
			more := r.Held(o, column)
			held.Privileges, held.Options = held.Privileges|more.Privileges, held.Options|more.Options
		}
	}
	return held
}

// Check fails unless the role has one of some privileges on an object.
func (r Resolver) Check(o Object, anyOf Privileges) error {
	if r.Held(o, 0).Privileges&anyOf == 0 {
		return ErrDenied(o)
	}
	return nil
}

// CheckColumns fails unless the role has a privilege on all the listed columns, or on any if none is listed.
func (r Resolver) CheckColumns(o Object, privilege Privileges, columns []ColumnID) error {
	if len(columns) == 0 && r.HeldOnAnyColumn(o).Privileges&privilege == 0 ||
		slices.ContainsFunc(columns, func(column ColumnID) bool { return r.Held(o, column).Privileges&privilege == 0 }) {
		return ErrDenied(o)
	}
	return nil
}

// CheckOwner fails unless the role owns an object.
func (r Resolver) CheckOwner(o Object) error {
	if r.Owns(o) {
		return nil
	}
	_, word := Guard(o)
	if o.Class() == ClassExtension {
		word = "extension"
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", word, o.Head().Name)
}

// CheckSchemaOf fails if a name has a schema that the role may not look into.
func (r Resolver) CheckSchemaOf(name QualifiedName) error {
	if name.Schema == "" {
		return nil
	} else if schema := r.Schema(name.Schema); schema != nil {
		return r.Check(schema, Usage)
	}
	return nil
}

// ErrDenied is the error for a missing privilege.
func ErrDenied(o Object) *pgerr.Error {
	_, word := Guard(o)
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", word, o.Head().Name)
}
