package command

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// SetComment removes the comment if text is empty.
func (c *Command) SetComment(object catalog.Object, part types.OID, text string) {
	comments := map[types.OID]string{}
	maps.Copy(comments, object.Head().Comments)
	comments[part] = text
	if text == "" {
		delete(comments, part)
	}
	changed := catalog.Copy(object)
	changed.Head().Comments = comments
	c.Put(changed)
}

// NewStorage returns an id that no storage has had.
func (c *Command) NewStorage() uint64 { return uint64(c.Store().NewID()) }

// NewOID returns an OID that no object has had.
func (c *Command) NewOID() types.OID { return types.OID(c.Store().NewID()) }

// NewHeader starts an object within scope, which may be nil.
func (c *Command) NewHeader(scope catalog.Object, name string) catalog.Header {
	h := catalog.Header{OID: c.NewOID(), Name: name, Owner: c.Names().Role}
	if scope != nil {
		h.Scope, h.Temporary = scope.Head().OID, scope.Head().Temporary
	}
	return h
}

// Edit replaces an object with a changed copy, which it returns. The copy shares the original's slices.
func Edit[T any, P interface {
	*T
	catalog.Object
}](c *Command, object P, change func(P)) P {
	changed := *object
	change(&changed)
	c.Put(P(&changed))
	return &changed
}

// EditColumn changes a column that a table is known to have.
func (c *Command) EditColumn(oid types.OID, name string, change func(*catalog.Column)) {
	table := c.Table(oid).Clone()
	change(&table.Columns[table.Position(name)])
	c.Put(table)
}

// ForgetRemote has a wrapper drop what it keeps for a server or a user mapping, once the change to that is final.
func (c *Command) ForgetRemote(object catalog.Object) {
	server, ok := object.(*catalog.Server)
	if !ok {
		server = c.Server(object.Head().Scope)
	}
	if wrapper := c.Wrapper(server.Wrapper); wrapper != nil {
		c.Txn().OnCommit(func() { wrapper.Forget(object.Head().OID) })
	}
}

// Put gives a new object the privileges that its owner has arranged for.
func (c *Command) Put(object catalog.Object) {
	h := object.Head()
	if kind, _ := catalog.Guard(object); kind != 0 && h.ACL == nil && c.Catalog().Object(h.OID) == nil {
		owner := c.Names().As(c.Catalog().OwnerOf(object)).Attributes()
		acl := DefaultsIn(owner, c.Names().Database, kind, kind.Initial(owner.OID))
		for _, grant := range DefaultsIn(owner, h.Scope, kind, nil) {
			acl = acl.With(grant)
		}
		if !SameGrants(acl, kind.Initial(owner.OID)) {
			h.ACL = SortedGrants(acl)
		}
	}
	c.Session.Put(object)
}

// DefaultsIn returns the privileges that a role has arranged for its new objects in a database or a schema, if any.
func DefaultsIn(role *catalog.Role, scope types.OID, kind catalog.ACLKind, otherwise catalog.ACL) catalog.ACL {
	for _, d := range role.Defaults {
		if d.Scope == scope && d.Kind == kind {
			return d.ACL
		}
	}
	return otherwise
}

// SortedGrants returns a copy of a list, in the order of its grantees.
func SortedGrants(acl catalog.ACL) catalog.ACL {
	acl = append(catalog.ACL{}, acl...)
	slices.SortFunc(acl, func(a, b catalog.Grant) int { return cmp.Compare(a.Grantee, b.Grantee) })
	return acl
}

// SameGrants reports whether two lists differ at most in order.
func SameGrants(a, b catalog.ACL) bool { return slices.Equal(SortedGrants(a), SortedGrants(b)) }
