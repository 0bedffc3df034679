package resolve

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// StoredNames fixes what the names in a view's query, or in a statement of a standard body, mean, whatever is
// renamed or added later. It records them while that is defined, and plays them back when it is used.
type StoredNames struct {
	OID        types.OID // of the view, or 0 for a routine or while recording
	owner      types.OID // whose rights count within it, or 0 for the current user's
	sources    []catalog.ViewSource
	Keys       []types.OID // the primary keys that GROUP BY relies on
	literals   []catalog.ViewLiteral
	types      []catalog.ViewType
	rows       []catalog.ViewSource
	Routines   []catalog.ViewRoutine
	extensions []catalog.ViewExtension
	// constraints are those that ON CONFLICT names.
	constraints []catalog.ViewConstraint
	// Last has the columns of the relation that was named last.
	Last []catalog.ViewColumn
	// Variables are those of the routine, and nil in a view.
	Variables param.Variables
	Recording bool
	outer     *StoredNames
}

func playBack(q *catalog.ViewQuery) *StoredNames {
	return &StoredNames{
		sources: q.Sources, literals: q.Literals, types: q.Types, rows: q.Rows, Routines: q.Routines, constraints: q.Constraints,
		extensions: q.Extensions,
	}
}

// Query returns what has been recorded.
func (v *StoredNames) Query(sql string) *catalog.ViewQuery {
	return &catalog.ViewQuery{
		SQL: sql, Sources: v.sources, Literals: v.literals, Keys: v.Keys, Types: v.types, Rows: v.rows, Routines: v.Routines, Constraints: v.constraints,
		Extensions: v.extensions,
	}
}

// NoteUse records that the definition reads a column, and so depends on it. v may be nil.
func (v *StoredNames) NoteUse(c *scope.Column) {
	if v == nil || !v.Recording {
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

// Literal reads a literal within a view as it was read when the view was defined, whatever the settings are now.
func (v *StoredNames) Literal(text []byte, t types.Type, f *types.Format) (vector.Value, error) {
	for _, known := range v.literals {
		if known.Text == string(text) && known.Type.Is(t) && known.Type.Mod == t.Mod {
			return known.Value, nil
		}
	}
	value, err := t.ParseText(text, f)
	if v.Recording {
		v.literals = append(v.literals, catalog.ViewLiteral{Text: string(text), Type: t, Value: value})
	}
	return value, err
}

// KnownField is a field of a row type, under the name that a query knows it by.
type KnownField struct {
	Name  string
	Index int
}

// Fields lists those fields of a row type that have a name, or all if that is empty. Within a view, they are as the view knew them.
func (v *StoredNames) Fields(t types.Type, name string) (found []KnownField) {
	known := v.RowOf(t.Base())
	for i, field := range t.Fields {
		k := slices.IndexFunc(known, func(c catalog.ViewColumn) bool { return uint16(c.ID) == field.ID })
		if k >= 0 {
			field.Name = known[k].Name
		}
		if (known == nil || k >= 0) && (name == "" || name == field.Name) {
			found = append(found, KnownField{field.Name, i})
			if k >= 0 && v.Recording {
				known[k].Used = true
			}
		}
	}
	return found
}

// FieldIndex returns the position of the first of Fields, or -1.
func (v *StoredNames) FieldIndex(t types.Type, name string) int {
	if found := v.Fields(t, name); len(found) > 0 {
		return found[0].Index
	}
	return -1
}

// RowOf returns what a view knows of the fields of a named row type, or nil.
func (v *StoredNames) RowOf(t types.Type) []catalog.ViewColumn {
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
	if v.Recording {
		v.rows = append(v.rows, row)
		v.types = append(v.types, catalog.ViewType{Type: t})
	}
	return row.Columns
}

// EnterBody gives a statement of a standard body the names that it was created with.
func (ns *Names) EnterBody() {
	if args, ok := ns.Params.Variables.(param.Arguments); ok && args.Routine.Standard && ns.Stored == nil {
		ns.Stored = playBack(&args.Routine.Bound[args.Statement])
		ns.Stored.Variables = args
	}
}
