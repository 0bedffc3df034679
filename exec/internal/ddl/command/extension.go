package command

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Local turns the OID that an extension has in every database into that of its object in this one. It leaves any other.
func (c *Command) Local(oid types.OID) types.OID {
	if e := extension.At(oid); e != nil && c.Names().Installed(e.Name) != nil {
		return c.Names().Installed(e.Name).OID
	}
	return oid
}

// MemberLike finds the function of an extension in a schema, or along the path, that has a name and some argument types, or returns nil.
func (c *Command) MemberLike(name catalog.QualifiedName, args []types.Type) *builtin.Function {
	for _, f := range builtin.Members(name.Name) {
		if c.Names().Reaches(name.Schema, f.Extension) && slices.EqualFunc(f.Args, args, types.Type.Same) {
			return f
		}
	}
	return nil
}

// ErrMember refuses to drop or change what belongs to an extension.
func (c *Command) ErrMember(what, extension string) error {
	if !c.dropping {
		return pgerr.Unsupported("changing %s, a member of extension %s,", what, extension)
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because extension %s requires it", what, extension).
		WithHint("You can drop extension %s instead.", extension)
}

// Dropping returns a copy of the command that looks for objects in order to drop them.
func (c *Command) Dropping() *Command {
	copied := *c
	copied.dropping = true
	return &copied
}
