package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// viewNames fixes what the names in a view's query mean, whatever is renamed or added later.
// It records them while the view is defined, and plays them back when it is read.
type viewNames struct {
	view      types.OID
	owner     types.OID // whose rights count within it, or 0 for the current user's
	sources   []catalog.ViewSource
	keys      []types.OID
	literals  []catalog.ViewLiteral
	types     []catalog.ViewType
	rows      []catalog.ViewSource
	routines  []catalog.ViewRoutine
	recording bool
	outer     *viewNames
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
		v.sources = v.sources[1:]
		return tableOf(b.Resolver.Object(source.OID)), append([]catalog.ViewColumn{}, source.Columns...), nil
	}
	table, err := b.Table(n)
	if v != nil && err == nil {
		source := catalog.ViewSource{OID: table.OID}
		for _, c := range table.Columns {
			source.Columns = append(source.Columns, catalog.ViewColumn{ID: c.ID, Name: c.Name})
		}
		v.sources = append(v.sources, source)
	}
	return table, nil, err
}

// asSeen returns a table's columns as a view knows them, or as they are if visible is nil.
func asSeen(columns []column, visible []catalog.ViewColumn) (seen []column) {
	if visible == nil {
		return columns
	}
	for _, known := range visible {
		if i := slices.IndexFunc(columns, func(c column) bool { return c.Column == known.ID }); i >= 0 {
			seen = append(seen, columns[i])
			seen[len(seen)-1].Name = known.Name
		}
	}
	return seen
}

// viewSelect returns the query of a CREATE VIEW or a CREATE MATERIALIZED VIEW.
func viewSelect(statement parser.Statement) *pg.SelectStmt {
	return cmp.Or(statement.Node.GetViewStmt().GetQuery(), statement.Node.GetCreateTableAsStmt().GetQuery()).GetSelectStmt()
}

// Populate binds the storing of the rows of a materialized view's query.
func (b *Binder) Populate(view *catalog.Table) (*plan.Statement, error) {
	r, err := b.withinView(view, Writes, func(stmt *pg.SelectStmt) (*relation, error) { return b.selectStatement(stmt, &scope{}) })
	if err != nil {
		return nil, err
	}
	return b.Fill(view, b.finish(r))
}

// DefineView binds the query of a CREATE [MATERIALIZED] VIEW statement, and returns what to store and its columns.
func (b *Binder) DefineView(statement parser.Statement) (*catalog.ViewQuery, []plan.Output, error) {
	b.view = &viewNames{recording: true}
	defer func() { b.view = nil }()
	r, err := b.selectStatement(viewSelect(statement), &scope{})
	if err != nil {
		return nil, nil, err
	}
	return &catalog.ViewQuery{
		SQL:      statement.Text,
		Sources:  b.view.sources,
		Literals: b.view.literals,
		Keys:     b.view.keys,
		Types:    b.view.types,
		Rows:     b.view.rows,
		Routines: b.view.routines,
	}, b.finish(r).Output, nil
}

// withinView has bind work on a view's query, with the names as they were when the view was defined.
func (b *Binder) withinView(view *catalog.Table, access Access, bind func(*pg.SelectStmt) (*relation, error)) (*relation, error) {
	for v := b.view; v != nil; v = v.outer {
		if v.view == view.OID {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name)
		}
	}
	const maxUses = 10_000
	if b.Uses = append(b.Uses, Use{view, access}); len(b.Uses) > maxUses {
		return nil, pgerr.New(pgerr.StatementTooComplex, "statement reads more than %d tables and views", maxUses)
	}
	statements, err := parser.Parse(view.View.SQL)
	if err != nil {
		return nil, err
	}
	b.view = &viewNames{
		view:     view.OID,
		owner:    b.viewOwner(view),
		sources:  view.View.Sources,
		literals: view.View.Literals,
		types:    view.View.Types,
		rows:     view.View.Rows,
		routines: view.View.Routines,
		outer:    b.view,
	}
	defer func() { b.view = b.view.outer }()
	r, err := bind(viewSelect(statements[0]))
	if err != nil {
		return nil, err
	}
	for i, c := range view.Columns {
		r.columns[i].Name, r.columns[i].Table, r.columns[i].Column = c.Name, view.OID, c.ID
	}
	return r, nil
}
