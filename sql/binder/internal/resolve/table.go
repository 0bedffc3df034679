package resolve

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Table finds the table, or the view, that a statement names.
func (ns *Names) Table(n *pg.RangeVar) (*catalog.Table, error) {
	object, err := ns.Resolver.Relation(syntax.TableName(n))
	if err != nil {
		return nil, pgerr.At(err, n.Location)
	}
	kinds := "indexes"
	switch o := object.(type) {
	case *catalog.Table:
		if o.Kind != catalog.Composite {
			return o, nil
		}
		kinds = "composite types"
	case *catalog.Sequence:
		return o.AsTable(), nil
	}
	return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, n.Relname).
		WithDetail("This operation is not supported for %s.", kinds).At(n.Location)
}

// ResolveTable resolves a name in FROM. Within a view it also returns the columns as the view knows them.
func (ns *Names) ResolveTable(n *pg.RangeVar) (*catalog.Table, []catalog.ViewColumn, error) {
	v := ns.Stored
	if v != nil && !v.Recording {
		source := v.sources[0]
		v.sources, v.Last = v.sources[1:], source.Columns
		return TableOf(ns.Resolver.Object(source.OID)), append([]catalog.ViewColumn{}, source.Columns...), nil
	}
	table, err := ns.Table(n)
	if v != nil && err == nil {
		source := catalog.ViewSource{OID: table.OID}
		for _, c := range table.Columns {
			source.Columns = append(source.Columns, catalog.ViewColumn{ID: c.ID, Name: c.Name})
		}
		v.sources, v.Last = append(v.sources, source), source.Columns
	}
	return table, nil, err
}

// TableNamed finds the table, the view or the composite type of a dotted name.
func (ns *Names) TableNamed(parts []string) (*catalog.Table, error) {
	name, err := syntax.DottedName(parts)
	if err != nil {
		return nil, err
	}
	object, err := ns.Resolver.Relation(name)
	if table := TableOf(object); err != nil || table != nil {
		return table, err
	}
	return nil, pgerr.New(pgerr.WrongObjectType, `relation "%s" does not have a composite type`, name)
}

// ColumnType resolves table.column%TYPE.
func (ns *Names) ColumnType(parts []string) (types.Type, *catalog.Table, error) {
	last := len(parts) - 1
	if last == 0 {
		return types.Type{}, nil, pgerr.Syntax("improper %%TYPE reference (too few dotted names): %s", parts[0])
	}
	table, err := ns.TableNamed(parts[:last])
	if err != nil {
		return types.Type{}, nil, err
	}
	if i := table.Position(parts[last]); i >= 0 {
		return table.Columns[i].Type, table, nil
	}
	return types.Type{}, nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, parts[last], table.Name)
}

// TableOf returns an object as something to select from, or nil.
func TableOf(object catalog.Object) *catalog.Table {
	if sequence, ok := object.(*catalog.Sequence); ok {
		return sequence.AsTable()
	}
	table, _ := object.(*catalog.Table)
	return table
}

// IsLocal reports whether all the rows of a table, and of those below it, are stored on this server.
func (ns *Names) IsLocal(table *plan.Relation) bool {
	return !slices.ContainsFunc(ns.Resolver.Descendants(table.Table), func(t *catalog.Table) bool {
		return t.IsDistributed() || t.Kind != catalog.Heap && t.Kind != catalog.Partitioned
	})
}

// ConstraintName returns the name that a constraint of a table has now.
func (ns *Names) ConstraintName(table types.OID, written string) string {
	v := ns.Stored
	if v == nil {
		return written
	} else if k := catalog.Find[*catalog.Constraint](ns.Resolver.Catalog, table, written); v.Recording && k != nil {
		v.constraints = append(v.constraints, catalog.ViewConstraint{Name: written, OID: k.OID})
	}
	for _, known := range v.constraints {
		if k := catalog.Get[*catalog.Constraint](ns.Resolver.Catalog, known.OID); known.Name == written && k.Scope == table {
			return k.Name
		}
	}
	return written
}
