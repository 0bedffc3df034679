package catalogs

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.Define(2609, "pg_description", func(s *syscat.Snapshot) (rows []descriptionRow) {
		for _, object := range s.Objects() {
			rows = append(rows, descriptionsOf(object)...)
		}
		if text, found := s.Object(s.Database).Head().Comments[catalog.PLpgSQLExtension]; found {
			rows = append(rows, descriptionRow{catalog.PLpgSQLExtension, pgExtension, 0, text})
		}
		return rows
	})
	syscat.Define(2396, "pg_shdescription", func(s *syscat.Snapshot) (rows []sharedDescriptionRow) {
		for _, shared := range catalog.Referrers[catalog.Object](s.Catalog, 0) {
			for _, row := range descriptionsOf(shared) {
				rows = append(rows, sharedDescriptionRow{row.Objoid, row.Classoid, row.Description})
			}
		}
		return rows
	})
	syscat.DefineFunction("obj_description(oid, name?) text", describeObject)
	syscat.DefineFunction("shobj_description(oid, name) text", describeObject)
	syscat.DefineFunction("col_description(oid, int4) text", func(c syscat.Call) (vector.Value, error) {
		return descriptionOf(c, func(row descriptionRow) bool { return row.Classoid == pgClass && row.Objsubid == int32(c.Args[1].Word) }), nil
	})
}

type descriptionRow struct {
	Objoid, Classoid types.OID
	Objsubid         int32
	Description      string
}

type sharedDescriptionRow struct {
	Objoid, Classoid types.OID
	Description      string
}

// descriptionsOf leaves out the comments of parts that have been dropped.
func descriptionsOf(object catalog.Object) (rows []descriptionRow) {
	self, comments := addressOf(object), object.Head().Comments
	table, _ := object.(*catalog.Table)
	domain, _ := object.(*catalog.Type)
	for _, part := range slices.Sorted(maps.Keys(comments)) {
		switch text := comments[part]; {
		case part == 0 && table != nil && table.Kind == catalog.Composite:
			rows = append(rows, descriptionRow{table.RowType, pgType, 0, text})
		case part == 0 || table != nil && table.PositionOf(catalog.ColumnID(part)) >= 0:
			rows = append(rows, descriptionRow{self.id, self.class, int32(part), text})
		case domain != nil && domainCheck(domain, part) != nil:
			rows = append(rows, descriptionRow{part, pgConstraint, 0, text})
		}
	}
	return rows
}

func describeObject(c syscat.Call) (vector.Value, error) {
	return descriptionOf(c, func(row descriptionRow) bool {
		return row.Objsubid == 0 && (len(c.Args) == 1 || syscat.Table(row.Classoid).Name == c.Args[1].Text())
	}), nil
}

// descriptionOf finds a comment on the object that is the first argument.
func descriptionOf(c syscat.Call, matches func(descriptionRow) bool) vector.Value {
	names, id := c.Names(), c.OID(0)
	holder := names.Object(id)
	if holder == nil {
		holder = names.TypeOwner(id)
	}
	if holder == nil {
		if domain := domainWithCheck(names.Catalog, id); domain != nil {
			holder = domain
		}
	}
	if holder != nil {
		for _, row := range descriptionsOf(holder) {
			if row.Objoid == id && matches(row) {
				return vector.StringValue(row.Description)
			}
		}
	}
	return vector.Null
}
