package publications

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// lockMembers finds a schema, or a table and those that inherit from it.
func lockMembers(c *command.Command, spec *pg.PublicationObjSpec) (members []catalog.Object, err error) {
	if spec.Pubtable == nil {
		if !c.Names().IsSuperuser() {
			return nil, command.ErrDenied("must be superuser to add or set schemas")
		}
		var schema *catalog.Schema
		if spec.Name == "" {
			schema, err = c.CreationSchema(&pg.RangeVar{Location: -1})
		} else {
			schema, err = c.LockSchema(spec.Name, txn.AccessShare)
		}
		if err == nil && (schema.BuiltIn() || schema.Temporary) {
			err = command.ErrParameter(`cannot add schema "%s" to publication`, schema.Name)
		}
		return []catalog.Object{schema}, err
	}
	object, err := c.LockRelation(spec.Pubtable.Relation, txn.ShareUpdateExclusive, true)
	if err != nil {
		return nil, err
	} else if err := c.Names().CheckOwner(object); err != nil {
		return nil, err
	}
	members = []catalog.Object{object}
	if table, ok := object.(*catalog.Table); ok && table.Kind == catalog.Heap && spec.Pubtable.Relation.Inh {
		if err := c.LockFamily(table.OID, txn.ShareUpdateExclusive); err != nil {
			return nil, err
		}
		for _, child := range c.Descendants(table.OID)[1:] {
			members = append(members, child)
		}
	}
	return members, command.Each(members, func(o catalog.Object) error {
		if command.KindOf(o) != command.KindTable || o.Head().Temporary || o.(*catalog.Table).Unlogged {
			return command.ErrParameter(`cannot add relation "%s" to publication`, o.Head().Name)
		}
		return nil
	})
}

// eachMember also passes on a member's place in the publication, if it has one.
func eachMember(c *command.Command, p *catalog.Publication, specs []*pg.Node, visit func(catalog.Object, *pg.PublicationTable, *catalog.Published) error) error {
	var seen []types.OID
	return command.Each(specs, func(node *pg.Node) error {
		members, err := lockMembers(c, node.GetPublicationObjSpec())
		if err != nil {
			return err
		}
		return command.Each(members, func(o catalog.Object) error {
			limits, oid := node.GetPublicationObjSpec().Pubtable, o.Head().OID
			if slices.Contains(seen, oid) && limits.GetWhereClause() == nil && limits.GetColumns() == nil {
				return nil
			}
			seen = append(seen, oid)
			return visit(o, limits, catalog.Find[*catalog.Published](c.Catalog(), p.OID, fmt.Sprint(oid)))
		})
	})
}

func addMembers(c *command.Command, p *catalog.Publication, specs []*pg.Node) error {
	return eachMember(c, p, specs, func(o catalog.Object, limits *pg.PublicationTable, known *catalog.Published) error {
		if known != nil {
			return pgerr.New(pgerr.DuplicateObject, `%s "%s" is already member of publication "%s"`, kindOf(o), o.Head().Name, p.Name)
		}
		member := &catalog.Published{Header: c.NewHeader(p, fmt.Sprint(o.Head().OID)), Member: o.Head().OID}
		if table, ok := o.(*catalog.Table); ok {
			if err := readLimits(c, member, table, limits); err != nil {
				return err
			}
		}
		c.Put(member)
		return nil
	})
}

func dropMembers(c *command.Command, p *catalog.Publication, specs []*pg.Node) error {
	return eachMember(c, p, specs, func(o catalog.Object, limits *pg.PublicationTable, known *catalog.Published) error {
		if limits.GetWhereClause() != nil || limits.GetColumns() != nil {
			return command.ErrSyntax("cannot use a WHERE clause or a column list when removing a table from a publication")
		} else if known == nil {
			return pgerr.New(pgerr.UndefinedObject, `%s "%s" is not part of the publication`, kindOf(o), o.Head().Name)
		}
		c.Delete(known.OID)
		return nil
	})
}

func kindOf(member catalog.Object) string {
	if member.Class() == catalog.ClassSchema {
		return "schema"
	}
	return "relation"
}

// readLimits binds a table's list of columns and its WHERE.
func readLimits(c *command.Command, member *catalog.Published, table *catalog.Table, limits *pg.PublicationTable) error {
	for _, name := range syntax.Strings(limits.Columns) {
		switch column := table.ColumnNamed(name); {
		case column == nil:
			return command.ErrNoColumn(table, name)
		case column.Generated:
			return pgerr.New(pgerr.InvalidColumnReference, `cannot use generated column "%s" in publication column list`, name)
		case slices.Contains(member.Columns, column.ID):
			return pgerr.New(pgerr.DuplicateObject, `duplicate column "%s" in publication column list`, name)
		default:
			member.Columns = append(member.Columns, column.ID)
		}
	}
	if slices.Sort(member.Columns); limits.WhereClause == nil {
		return nil
	}
	e, err := c.Binder().Condition(limits.WhereClause, table, "publication WHERE expressions", "PUBLICATION WHERE")
	if err != nil {
		return err
	}
	member.Where = binder.Store(e)
	if e.Volatility() != builtin.Immutable || member.Where.Objects != nil || e.Has(func(n *expr.Expr) bool { return n.Type.Created() }) {
		return command.ErrFeature("invalid publication WHERE expression").WithDetail("Only built-in types and immutable built-in functions are allowed.")
	}
	return nil
}
