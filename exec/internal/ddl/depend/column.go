package depend

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// column finds what reads a column, and its copies in partitions and children.
func (s *search) column(table *catalog.Table, id catalog.ColumnID) {
	name, field := table.ColumnOf(id).Name, catalog.FieldRef{Type: table.RowType, ID: id}
	s.fieldUsers(table, field)
	s.columnHeirs(table, name)
	for _, column := range table.Columns {
		if column.Default.Reads(id) {
			s.addUser(Target{OID: table.OID, Column: column.ID})
		}
	}
	for _, referrer := range catalog.Referrers[catalog.Object](s.catalog, table.OID) {
		s.columnReferrer(referrer, table, id)
	}
}

// columnReferrer adds something that refers to a table, if it needs one column of it.
func (s *search) columnReferrer(referrer catalog.Object, table *catalog.Table, id catalog.ColumnID) {
	switch r := referrer.(type) {
	case *catalog.Trigger:
		if r.Scope == table.OID && (slices.Contains(r.Columns, id) || readsField(r.When, catalog.FieldRef{Type: table.RowType, ID: id})) {
			s.addUser(Whole(r))
		}
	case *catalog.Index:
		if indexReads(r, id) {
			s.addPart(Whole(r))
		}
	case *catalog.Routine:
		if slices.ContainsFunc(r.Bound, func(q catalog.ViewQuery) bool { return usesColumn(q.Sources, table.OID, id) }) {
			s.addUser(Whole(r))
		}
	case *catalog.Policy:
		if slices.ContainsFunc(r.Conditions(), func(q *catalog.ViewQuery) bool { return usesColumn(q.Sources, table.OID, id) }) {
			s.addUser(Whole(r))
		}
	case *catalog.Published:
		if slices.Contains(r.Columns, id) || r.Where.Reads(id) {
			s.addUser(Whole(r))
		}
	case *catalog.Statistics:
		if r.Table == table.OID && slices.ContainsFunc(r.Keys, func(key catalog.Expression) bool { return key.Reads(id) }) {
			s.addPart(Whole(r))
		}
	case *catalog.Sequence:
		if r.OwnerColumn == id {
			s.addPart(Whole(r))
		}
	case *catalog.Constraint:
		if r.Scope == table.OID && (r.Check.Reads(id) || slices.Contains(r.Columns, id)) {
			s.addPart(Whole(r))
		} else if r.Target == table.OID && slices.Contains(r.TargetColumns, id) {
			s.addUser(Whole(r))
		}
	case *catalog.Table:
		if r.Parent == table.OID {
			s.addPart(Target{OID: r.OID, Column: r.ColumnNamed(table.ColumnOf(id).Name).ID})
		} else if r.View != nil && usesColumn(r.View.Sources, table.OID, id) {
			s.addUser(Whole(r))
		}
	}
}

// fieldUsers finds what reads a column as a field of its table's row type.
func (s *search) fieldUsers(table *catalog.Table, field catalog.FieldRef) {
	inKey := func(key catalog.IndexKey) bool { return readsField(&key.Expression, field) }
	for _, user := range s.catalog.TypeUsers(table) {
		reads := false
		switch u := user.(type) {
		case *catalog.Table:
			reads = u.View != nil && usesColumn(u.View.Rows, field.Type, field.ID)
		case *catalog.Routine:
			reads = slices.ContainsFunc(u.Bound, func(q catalog.ViewQuery) bool { return usesColumn(q.Rows, field.Type, field.ID) })
		case *catalog.Policy:
			reads = slices.ContainsFunc(u.Conditions(), func(q *catalog.ViewQuery) bool { return usesColumn(q.Rows, field.Type, field.ID) })
		case *catalog.Constraint:
			reads = readsField(u.Check, field)
		case *catalog.Index:
			reads = readsField(u.Predicate, field) || slices.ContainsFunc(u.Keys, inKey)
		}
		if reads {
			s.addUser(Whole(user))
		}
	}
}

func readsField(e *catalog.Expression, field catalog.FieldRef) bool {
	return e != nil && slices.Contains(e.Fields, field)
}

func indexReads(index *catalog.Index, id catalog.ColumnID) bool {
	return index.Predicate.Reads(id) || slices.Contains(index.Include, id) ||
		slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool { return key.Reads(id) })
}

// usesColumn reports whether a view uses a column of one of its sources.
func usesColumn(sources []catalog.ViewSource, oid types.OID, id catalog.ColumnID) bool {
	used := func(c catalog.ViewColumn) bool { return c.ID == id && c.Used }
	return slices.ContainsFunc(sources, func(source catalog.ViewSource) bool {
		return source.OID == oid && slices.ContainsFunc(source.Columns, used)
	})
}
