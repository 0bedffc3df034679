package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// viewNames fixes what the names in a view's query, or in a statement of a standard body, mean, whatever is
// renamed or added later. It records them while that is defined, and plays them back when it is used.
type viewNames struct {
	view     types.OID
	owner    types.OID // whose rights count within it, or 0 for the current user's
	sources  []catalog.ViewSource
	keys     []types.OID
	literals []catalog.ViewLiteral
	types    []catalog.ViewType
	rows     []catalog.ViewSource
	routines []catalog.ViewRoutine
	// constraints are those that ON CONFLICT names.
	constraints []catalog.ViewConstraint
	// last has the columns of the relation that was named last.
	last []catalog.ViewColumn
	// variables are those of the routine, and nil in a view.
	variables Variables
	recording bool
	outer     *viewNames
}

func playBack(q *catalog.ViewQuery) *viewNames {
	return &viewNames{sources: q.Sources, literals: q.Literals, types: q.Types, rows: q.Rows, routines: q.Routines, constraints: q.Constraints}
}

// query returns what has been recorded.
func (v *viewNames) query(sql string) *catalog.ViewQuery {
	return &catalog.ViewQuery{
		SQL: sql, Sources: v.sources, Literals: v.literals, Keys: v.keys, Types: v.types, Rows: v.rows, Routines: v.routines, Constraints: v.constraints,
	}
}

func (v *viewNames) noteUse(c *column) {
	if v == nil || !v.recording {
		return
	}
	for _, source := range v.sources {
		for i := range source.Columns {
			if source.OID == c.Table && source.Columns[i].ID == c.Column {
				source.Columns[i].Used = true
			}
		}
	}
}

// literal reads a literal within a view as it was read when the view was defined, whatever the settings are now.
func (v *viewNames) literal(text []byte, t types.Type, f *types.Format) (vector.Value, error) {
	for _, known := range v.literals {
		if known.Text == string(text) && known.Type.Is(t) && known.Type.Mod == t.Mod {
			return known.Value, nil
		}
	}
	value, err := t.ParseText(text, f)
	if v.recording {
		v.literals = append(v.literals, catalog.ViewLiteral{Text: string(text), Type: t, Value: value})
	}
	return value, err
}

// knownField is a field of a row type, under the name that a query knows it by.
type knownField struct {
	name  string
	index int
}

// fields lists those fields of a row type that have a name, or all if that is empty. Within a view, they are as the view knew them.
func (v *viewNames) fields(t types.Type, name string) (found []knownField) {
	known := v.rowOf(t.Base())
	for i, field := range t.Fields {
		k := slices.IndexFunc(known, func(c catalog.ViewColumn) bool { return uint16(c.ID) == field.ID })
		if k >= 0 {
			field.Name = known[k].Name
		}
		if (known == nil || k >= 0) && (name == "" || name == field.Name) {
			found = append(found, knownField{field.Name, i})
			if k >= 0 && v.recording {
				known[k].Used = true
			}
		}
	}
	return found
}

// rowOf returns what a view knows of the fields of a named row type, or nil.
func (v *viewNames) rowOf(t types.Type) []catalog.ViewColumn {
	if v == nil || t.Category != types.CategoryComposite {
		return nil
	}
	if i := slices.IndexFunc(v.rows, func(row catalog.ViewSource) bool { return row.OID == t.OID }); i >= 0 {
		if v.rows[i].Columns == nil {
			return []catalog.ViewColumn{}
		}
		return v.rows[i].Columns
	}
	row := catalog.ViewSource{OID: t.OID}
	for _, field := range t.Fields {
		row.Columns = append(row.Columns, catalog.ViewColumn{ID: catalog.ColumnID(field.ID), Name: field.Name})
	}
	if v.recording {
		v.rows = append(v.rows, row)
		v.types = append(v.types, catalog.ViewType{Type: t})
	}
	return row.Columns
}

// table resolves a name in FROM. Within a view it also returns the columns as the view knows them.
func (b *Binder) table(n *pg.RangeVar) (*catalog.Table, []catalog.ViewColumn, error) {
	v := b.view
	if v != nil && !v.recording {
		source := v.sources[0]
		v.sources, v.last = v.sources[1:], source.Columns
		return tableOf(b.Resolver.Object(source.OID)), append([]catalog.ViewColumn{}, source.Columns...), nil
	}
	table, err := b.Table(n)
	if v != nil && err == nil {
		source := catalog.ViewSource{OID: table.OID}
		for _, c := range table.Columns {
			source.Columns = append(source.Columns, catalog.ViewColumn{ID: c.ID, Name: c.Name})
		}
		v.sources, v.last = append(v.sources, source), source.Columns
	}
	return table, nil, err
}

// slot says how a place in a table's columns has changed since a view was defined.
type slot uint8

const (
	keptSlot slot = iota
	droppedSlot
	addedSlot
)

// slotsOf returns a table's columns as a view knows them, or as they are if visible is nil.
// Lists of aliases go by position, so there are placeholders for those that have since been dropped or added.
func slotsOf(columns []column, visible []catalog.ViewColumn) (slots []column) {
	if visible == nil {
		return columns
	}
	for _, known := range visible {
		seen := column{slot: droppedSlot}
		if i := slices.IndexFunc(columns, func(c column) bool { return c.Column == known.ID }); i >= 0 {
			seen = columns[i]
		}
		seen.Name = known.Name
		slots = append(slots, seen)
	}
	for _, c := range columns {
		if !c.hidden && !slices.ContainsFunc(visible, func(known catalog.ViewColumn) bool { return known.ID == c.Column }) {
			c.slot = addedSlot
			slots = append(slots, c)
		}
	}
	return slots
}

func isPlaceholder(c column) bool { return c.slot != keptSlot }

// withoutPlaceholders returns the columns that names can refer to.
func withoutPlaceholders(slots []column) []column {
	if !slices.ContainsFunc(slots, isPlaceholder) {
		return slots
	}
	return slices.DeleteFunc(slices.Clone(slots), isPlaceholder)
}

// writeTarget is the relation that a statement writes, with its columns as the statement knows them. They are nil outside a standard body.
type writeTarget struct {
	table *catalog.Table
	known []catalog.ViewColumn
}

// target follows the call of table for a statement's target.
func (v *viewNames) target(table *catalog.Table) writeTarget {
	if v == nil {
		return writeTarget{table: table}
	}
	return writeTarget{table, v.last}
}

// currentNames translates a list of columns to write, from the names that the statement knows to those that they have.
func (b *Binder) currentNames(target writeTarget, list []*pg.Node) []*pg.Node {
	if target.known == nil {
		return list
	}
	list = slices.Clone(list)
	for k, node := range list {
		item := node.GetResTarget()
		i := slices.IndexFunc(target.known, func(c catalog.ViewColumn) bool { return c.Name == item.Name })
		if i < 0 {
			continue
		} else if b.view.recording {
			target.known[i].Used = true
		}
		name := target.table.ColumnOf(target.known[i].ID).Name
		list[k] = &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: name, Indirection: item.Indirection, Val: item.Val, Location: item.Location}}}
		if b.trace != nil {
			b.trace.Written[item] = name
		}
	}
	return list
}

// noteInserted takes the number of values of an INSERT. Without a list, they go to the first columns.
func (b *Binder) noteInserted(target writeTarget, list []*pg.Node, node proto.Message, values int) {
	for i := 0; i < values && len(list) == 0 && target.known != nil; i++ {
		if b.view.recording {
			target.known[i].Used = true
		} else if b.trace != nil {
			b.trace.Inserted[node] = append(b.trace.Inserted[node], target.table.Columns[i].Name)
		}
	}
}

// constraintName returns the name that a constraint of a table has now.
func (b *Binder) constraintName(table types.OID, written string) string {
	v := b.view
	if v == nil {
		return written
	} else if k := catalog.Find[*catalog.Constraint](b.Resolver.Catalog, table, written); v.recording && k != nil {
		v.constraints = append(v.constraints, catalog.ViewConstraint{Name: written, OID: k.OID})
	}
	for _, known := range v.constraints {
		if k := catalog.Get[*catalog.Constraint](b.Resolver.Catalog, known.OID); known.Name == written && k.Scope == table {
			return k.Name
		}
	}
	return written
}
