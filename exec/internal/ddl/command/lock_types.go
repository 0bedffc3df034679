package command

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// PinTypes keeps types that are coming into use from being dropped or changed.
func (c *Command) PinTypes(used ...types.Type) error {
	return Each(used, func(t types.Type) error {
		if t.Collation != nil && !(&catalog.Header{OID: t.Collation.OID}).BuiltIn() {
			if err := c.Pin(t.Collation.OID); err != nil {
				return err
			}
		}
		if t.Extension != "" && !t.UserDefined() {
			return c.Pin(extension.Named(t.Extension).OID)
		} else if !t.UserDefined() {
			return nil
		}
		if owner := c.Catalog().TypeOwner(t.ID()); owner != nil {
			if kind, _ := catalog.Guard(owner); kind == catalog.OnType && c.Names().Check(owner, catalog.Usage) != nil {
				return catalog.ErrDenied(owner)
			}
			if err := c.Lock(owner.Head().OID, txn.AccessShare); err != nil {
				return err
			}
		}
		switch now, found := c.Catalog().Type(t.ID()); {
		case !found:
			return pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, t)
		case now.Domain != nil:
			return c.PinTypes(now.Domain.Base)
		}
		return nil
	})
}

// PinColumnTypes is PinTypes for the columns of a table.
func (c *Command) PinColumnTypes(table *catalog.Table) error {
	return Each(table.Columns, func(column catalog.Column) error { return c.PinTypes(column.Type) })
}

// LockType finds and locks the *Type or the *Table that defines a type.
func (c *Command) LockType(name *pg.TypeName, mode txn.Mode) (catalog.Object, error) {
	return c.LockFound(mode, func() (catalog.Object, error) {
		t, err := c.Binder().Type(name)
		if err != nil {
			return nil, err
		}
		switch owner := c.Catalog().TypeOwner(t.ID()); {
		case owner == nil && t.Extension != "":
			return nil, c.ErrMember("type "+strings.TrimPrefix(c.Names().MemberSchema(t.Extension)+"."+t.String(), "."), t.Extension)
		case owner == nil:
			return nil, pgerr.New(pgerr.DependentObjectsStillExist,
				"cannot change type %s because it is required by the database system", t)
		case catalog.TypeOIDs(owner)[0] != t.ID():
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot change type %s because type %s requires it", t, t.Element())
		default:
			return owner, nil
		}
	})
}

// LockTypeOfKind is LockType for an enum or a domain.
func (c *Command) LockTypeOfKind(path []*pg.Node, kind catalog.TypeKind, mode txn.Mode) (*catalog.Type, error) {
	name := &pg.TypeName{Names: path, Location: -1}
	object, err := c.LockType(name, mode)
	if t, ok := object.(*catalog.Type); ok && t.Kind == kind {
		return t, nil
	} else if err != nil && !pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, err
	}
	t, _ := c.Binder().Type(name) // it has just been found
	return nil, ErrWrongType("%s is not %s", t, map[catalog.TypeKind]string{catalog.Enum: "an enum", catalog.Domain: "a domain"}[kind])
}
