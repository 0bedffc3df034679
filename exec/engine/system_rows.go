package engine

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func oidValue(oid types.OID) vector.Value { return vector.IntValue(int64(oid)) }

func charValue(c byte) vector.Value {
	v, _ := types.Char.ParseText([]byte{c}, nil) // every letter is a "char"
	return v
}

func named(o catalog.Object, rest ...vector.Value) []vector.Value {
	return append([]vector.Value{oidValue(o.Head().OID), vector.StringValue(o.Head().Name)}, rest...)
}

func (s *Session) databaseRows() (rows [][]vector.Value) {
	for _, database := range catalog.Referrers[*catalog.Database](s.relations().Catalog, 0) {
		rows = append(rows, named(database))
	}
	return rows
}

func (s *Session) schemas() []*catalog.Schema {
	c := s.relations().Catalog
	return append(catalog.Referrers[*catalog.Schema](c, 0), catalog.Referrers[*catalog.Schema](c, s.database.OID)...)
}

func (s *Session) schemaRows() (rows [][]vector.Value) {
	for _, schema := range s.schemas() {
		rows = append(rows, named(schema))
	}
	return rows
}

// eachRelation visits the tables, indexes and sequences of the database, each with its relkind and the relation that it is a partition of.
func (s *Session) eachRelation(visit func(relation catalog.Object, kind byte, parent types.OID)) {
	for _, schema := range s.schemas() {
		for _, object := range catalog.Referrers[catalog.Object](s.relations().Catalog, schema.OID) {
			switch o := object.(type) {
			case *catalog.Sequence:
				visit(o, 'S', 0)
			case *catalog.Index:
				visit(o, "iI"[vector.BoolWord(o.Storage == 0)], o.Parent)
			case *catalog.Table:
				kind := o.Kind
				if kind == catalog.System {
					kind = catalog.View
				}
				visit(o, byte(kind), o.Parent)
			}
		}
	}
}

func (s *Session) relationRows() (rows [][]vector.Value) {
	s.eachRelation(func(relation catalog.Object, kind byte, parent types.OID) {
		rows = append(rows, named(relation, oidValue(relation.Head().Scope), charValue(kind), vector.BoolValue(parent != 0)))
	})
	return rows
}

func (s *Session) inheritanceRows() (rows [][]vector.Value) {
	s.eachRelation(func(relation catalog.Object, _ byte, parent types.OID) {
		if parent != 0 {
			rows = append(rows, []vector.Value{oidValue(relation.Head().OID), oidValue(parent), vector.IntValue(1)})
		}
	})
	return rows
}

func (s *Session) partitionedRows() (rows [][]vector.Value) {
	s.eachRelation(func(relation catalog.Object, _ byte, _ types.OID) {
		if table, ok := relation.(*catalog.Table); ok && table.Key != nil {
			rows = append(rows, []vector.Value{oidValue(table.OID), charValue(byte(table.Key.Strategy)), vector.IntValue(int64(len(table.Key.Parts)))})
		}
	})
	return rows
}
