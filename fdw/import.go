package fdw

import "github.com/tributarydb/tributary/sql/catalog"

// Import is an IMPORT FOREIGN SCHEMA statement.
type Import struct {
	RemoteSchema string
	// Only is nil without LIMIT TO.
	Only, Except []string
	Options      catalog.Options
}

// ImportedTable is a table as its server describes it. Types and expressions are SQL that the server wrote, with qualified names.
type ImportedTable struct {
	Name    string
	Options catalog.Options
	Columns []ImportedColumn
}

// ImportedColumn is a column of a table, a field of a composite type, or what a domain is based on.
type ImportedColumn struct {
	Name, Type string
	// Definition is set if the type, or that of its elements, is an enum, a domain or a composite type.
	Definition *ImportedType
	// Collation is nil for the type's own.
	Collation          *ImportedCollation
	NotNull            bool
	Default, Generated string
	Options            catalog.Options
}

// ImportedType is a domain if it has a Base, an enum if its Labels are not nil, and otherwise a composite type.
type ImportedType struct {
	Schema, Name string
	Labels       []string
	Fields       []ImportedColumn
	Base         *ImportedColumn
	// Checks has the name and the definition of each of a domain's constraints.
	Checks catalog.Options
}

// ImportedCollation has the options of CREATE COLLATION that would make its like.
type ImportedCollation struct {
	Schema, Name string
	Options      catalog.Options
}
