package command

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// MayLock guards every object that a statement names. A lock that is strong enough to change
// an object is for its owner, so a command is closed to others unless it says otherwise.
func (c *Command) MayLock(object catalog.Object, mode txn.Mode) error {
	class := object.Class()
	if (class == catalog.ClassRoutine || catalog.SearchWords[class] != "") && object.Head().BuiltIn() && mode >= txn.ShareUpdateExclusive {
		return pgerr.Unsupported("changing the built-in %s %s", KindOf(object), object.Head().Name) // all databases share it
	} else if c.permit != nil {
		return c.permit(object)
	} else if mode < txn.ShareUpdateExclusive {
		return nil
	}
	if table := c.Table(object.Head().Scope); table != nil {
		object = table
	}
	return c.Names().CheckOwner(object)
}

// Permitting returns the command with another rule for what it may lock.
func (c *Command) Permitting(permit func(catalog.Object) error) *Command {
	changed := *c
	changed.permit = permit
	return &changed
}

// Needing is permitting for those that hold one of some privileges.
func (c *Command) Needing(anyOf catalog.Privileges) *Command {
	return c.Permitting(func(o catalog.Object) error { return c.Names().Check(o, anyOf) })
}

// Anyone is the rule for Permitting that refuses no one.
func Anyone(catalog.Object) error { return nil }
