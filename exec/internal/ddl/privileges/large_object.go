package privileges

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Large objects are rows and not part of the catalog, so each command has its own step for them.

func lockLargeObject(c *command.Command, number *pg.Node, permit func(catalog.Object) error) (*catalog.LargeObject, error) {
	text := number.GetFloat().GetFval()
	if text == "" {
		text = strconv.Itoa(int(number.GetInteger().GetIval()))
	}
	loid, err := types.OIDType.ParseText(vector.ViewString(text), nil)
	if err != nil {
		return nil, err
	}
	return c.LargeObjects().Lock(types.OID(loid.Word), permit)
}

func grantOnLargeObject(c *command.Command, number *pg.Node, g *granting) error {
	o, err := lockLargeObject(c, number, func(o catalog.Object) error { return mayGrantOn(c, o) })
	if err != nil {
		return err
	}
	if o.ACL, err = changeGrants(c, o, nil, g.whole, g); err != nil {
		return err
	}
	return c.LargeObjects().Save(o)
}

func changeLargeObjectOwner(c *command.Command, stmt *pg.AlterOwnerStmt) error {
	o, err := lockLargeObject(c, stmt.Object, c.LargeObjects().MustOwn)
	if err != nil {
		return err
	}
	role, err := roles.NewOwner(c, stmt.Newowner)
	if err != nil {
		return err
	}
	return handOverLargeObject(c, o, role.OID)
}

func handOverLargeObject(c *command.Command, o *catalog.LargeObject, owner types.OID) error {
	o.ACL, o.Owner = o.ACL.Reassigned(o.Owner, owner), owner
	return c.LargeObjects().Save(o)
}

// eachLargeObject locks and visits those of this database that involve a role.
func eachLargeObject(c *command.Command, role types.OID, visit func(*catalog.LargeObject) error) error {
	var loids []types.OID
	if err := c.LargeObjects().Involving(role, func(database, loid types.OID) {
		if database == c.Names().Database {
			loids = append(loids, loid)
		}
	}); err != nil {
		return err
	}
	return command.Each(loids, func(loid types.OID) error {
		o, err := c.LargeObjects().Lock(loid, func(catalog.Object) error { return nil })
		if err != nil {
			return err
		}
		return visit(o)
	})
}

func reassignLargeObjects(c *command.Command, role, heir types.OID) error {
	return eachLargeObject(c, role, func(o *catalog.LargeObject) error {
		if o.Owner != role {
			return nil
		}
		return handOverLargeObject(c, o, heir)
	})
}

func dropLargeObjects(c *command.Command, role types.OID) error {
	return eachLargeObject(c, role, func(o *catalog.LargeObject) error {
		if o.Owner == role {
			return c.LargeObjects().Unlink(o.Number)
		}
		o.ACL = withoutRole(o.ACL, role)
		return c.LargeObjects().Save(o)
	})
}
