package ddl

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// target is something that can be dropped: an object, a table's column, that column's default, or a domain's check.
type target struct {
	oid       types.OID
	column    catalog.ColumnID
	isDefault bool
	check     types.OID
}

// dependent is something that cannot outlive on.
type dependent struct {
	target
	on target
	// silent is set if it is a part of on, and so goes with it even without CASCADE.
	silent bool
}

// dependents lists what directly depends on a target.
func (c *command) dependents(on target) (found []dependent) {
	add := func(t target, silent bool) { found = append(found, dependent{t, on, silent}) }
	switch {
	case on.isDefault, on.check != 0:
	case on.column != 0:
		c.columnDependents(c.table(on.oid), on.column, add)
	default:
		c.objectDependents(on.oid, add)
		c.typeDependents(c.catalog().Object(on.oid), add)
	}
	return found
}

func (c *command) objectDependents(oid types.OID, add func(t target, silent bool)) {
	for _, referrer := range catalog.Referrers[catalog.Object](c.catalog(), oid) {
		whole := target{oid: referrer.Head().OID}
		switch r := referrer.(type) {
		case *catalog.Trigger:
			add(whole, r.Scope == oid || r.Parent == oid || r.From == oid || r.Parent != 0)
		case *catalog.Type:
			if r.Scope == oid || r.Default != nil && slices.Contains(r.Default.Objects, oid) {
				add(whole, false)
			}
			for _, check := range r.Checks {
				if slices.Contains(check.Check.Objects, oid) {
					add(target{oid: r.OID, check: check.OID}, false)
				}
			}
		case *catalog.Index:
			if r.Scope != oid { // in a schema, it is reached through its table
				add(whole, c.catalog().Object(oid).Class() != catalog.ClassRoutine)
			}
		case *catalog.Routine:
			add(whole, r.Extension == oid)
		case *catalog.Sequence:
			add(whole, r.OwnerTable == oid)
		case *catalog.Constraint:
			add(whole, r.Scope == oid || r.Parent == oid || r.Index == oid && r.Kind != catalog.ForeignKey)
		case *catalog.Table:
			if r.Scope == oid || r.Parent == oid || r.Server == oid || r.OfType == oid || r.View != nil || slices.Contains(r.Inherits, oid) || slices.Contains(r.Key.References(), oid) {
				add(whole, r.Parent == oid)
				continue
			}
			for _, column := range r.Columns {
				if column.Default != nil && slices.Contains(column.Default.Objects, oid) {
					add(target{oid: r.OID, column: column.ID, isDefault: !column.Generated}, false)
				}
			}
		default:
			add(whole, false)
		}
	}
	switch o := c.catalog().Object(oid).(type) {
	case *catalog.Constraint:
		if o.Kind == catalog.Check && !o.NoInherit {
			c.checkHeirs(o, add)
		}
		if o.Kind != catalog.ForeignKey && o.Index != 0 {
			add(target{oid: o.Index}, true)
		}
	case *catalog.Table:
		for _, key := range c.foreignKeysTo(o.Parent) {
			add(target{oid: key.OID}, false)
		}
	}
}

func constraintReads(k *catalog.Constraint, id catalog.ColumnID) bool {
	return reads(k.Check, id) || slices.Contains(k.Columns, id)
}

func viewReads(view *catalog.Table, table types.OID, id catalog.ColumnID) bool {
	return view.View != nil && readsColumn(view.View.Sources, table, id)
}

func readsColumn(sources []catalog.ViewSource, table types.OID, id catalog.ColumnID) bool {
	return slices.ContainsFunc(sources, func(source catalog.ViewSource) bool {
		return source.OID == table && slices.ContainsFunc(source.Columns, func(c catalog.ViewColumn) bool { return c.ID == id && c.Used })
	})
}

func (c *command) columnDependents(table *catalog.Table, id catalog.ColumnID, add func(t target, silent bool)) {
	c.fieldDependents(table, id, add)
	c.columnHeirs(table, columnOf(table, id).Name, add)
	for _, column := range table.Columns {
		if reads(column.Default, id) {
			add(target{oid: table.OID, column: column.ID}, false)
		}
	}
	for _, referrer := range catalog.Referrers[catalog.Object](c.catalog(), table.OID) {
		whole := target{oid: referrer.Head().OID}
		switch r := referrer.(type) {
		case *catalog.Trigger:
			if r.Scope == table.OID && (slices.Contains(r.Columns, id) || r.When != nil && slices.Contains(r.When.Fields, catalog.FieldRef{Type: table.RowType, ID: id})) {
				add(whole, false)
			}
		case *catalog.Index:
			if indexReads(r, id) {
				add(whole, true)
			}
		case *catalog.Sequence:
			if r.OwnerColumn == id {
				add(whole, true)
			}
		case *catalog.Constraint:
			if own := r.Scope == table.OID && constraintReads(r, id); own || r.Target == table.OID && slices.Contains(r.TargetColumns, id) {
				add(whole, own)
			}
		case *catalog.Table:
			if r.Parent == table.OID {
				add(target{oid: r.OID, column: mapping{table, r}.column(id).ID}, true)
			} else if viewReads(r, table.OID, id) {
				add(whole, false)
			}
		}
	}
}

// exists reports whether a target is still there.
func (c *command) exists(t target) bool {
	if table := c.table(t.oid); table != nil && t.column != 0 {
		return table.PositionOf(t.column) >= 0
	}
	return c.catalog().Object(t.oid) != nil
}

// describe names a target for a message.
func (c *command) describe(t target) string {
	object := c.catalog().Object(t.oid)
	head := object.Head()
	switch {
	case t.isDefault:
		return "default value for " + c.describe(target{oid: t.oid, column: t.column})
	case t.check != 0:
		return "constraint " + first(object.(*catalog.Type).Checks, func(k catalog.DomainCheck) bool { return k.OID == t.check }).Name
	case t.column != 0 && kindOf(object) == kindType:
		return fmt.Sprintf("column %s of composite %s", columnOf(c.table(t.oid), t.column).Name, c.describe(target{oid: t.oid}))
	case t.column != 0:
		return fmt.Sprintf("column %s of %s", columnOf(c.table(t.oid), t.column).Name, c.describe(target{oid: t.oid}))
	case object.Class() == catalog.ClassRoutine:
		return "function " + c.Names().RoutineSignature(object.(*catalog.Routine))
	case object.Class() == catalog.ClassConstraint, object.Class() == catalog.ClassTrigger:
		return fmt.Sprintf("%s %s on %s", kindOf(object), head.Name, c.describe(target{oid: head.Scope}))
	case object.Class() == catalog.ClassUserMapping:
		return fmt.Sprintf("user mapping for %s on %s", head.Name, c.describe(target{oid: head.Scope}))
	case object.Class().Namespace() == catalog.Relations:
		return kindOf(object) + " " + c.Names().ShortName(object)
	}
	return kindOf(object) + " " + head.Name
}

// lockToDrop locks a target, after the tables whose behaviour it is a part of.
func (c *command) lockToDrop(t target) error {
	var tables []types.OID
	switch o := c.catalog().Object(t.oid).(type) {
	case *catalog.Index:
		tables = []types.OID{o.Table}
	case *catalog.Constraint:
		tables = []types.OID{o.Scope, o.Target}
	case *catalog.Trigger:
		tables = []types.OID{o.Scope}
	case *catalog.Table:
		if o.Parent != 0 && t.column == 0 {
			if err := c.lock(o.Parent, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	for _, table := range tables {
		if table != 0 {
			if err := c.lockFamily(table, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	return c.lock(t.oid, txn.AccessExclusive)
}
