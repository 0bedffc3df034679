package indexes

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// checkIndexMethod accepts btree and hash. Both are built as ordered indexes.
func checkIndexMethod(stmt *pg.IndexStmt) error {
	switch stmt.AccessMethod {
	case "btree":
		return nil
	case "gin", "gist", "spgist", "brin":
		return pgerr.Unsupported(`index access method "%s"`, stmt.AccessMethod)
	case "hash":
	default:
		return command.ErrNoMethod(stmt.AccessMethod)
	}
	var lacks string
	switch key := stmt.IndexParams[0].GetIndexElem(); {
	case stmt.Unique:
		lacks = "unique indexes"
	case len(stmt.IndexIncludingParams) > 0:
		lacks = "included columns"
	case len(stmt.IndexParams) > 1:
		lacks = "multicolumn indexes"
	case key.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		lacks = "ASC/DESC options"
	case key.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		lacks = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return command.ErrFeature(`access method "hash" does not support %s`, lacks)
}

// CheckOperatorClass accepts the classes that order a type as its default does. With the C collation the pattern classes do.
func CheckOperatorClass(t types.Type, class []*pg.Node, method string) error {
	if len(class) == 0 {
		if t.Order() == nil || t.Is(types.Unknown) {
			return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Plain(), method).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
		}
		return nil
	}
	name := syntax.Strings(class)[len(class)-1]
	stem, isClass := strings.CutSuffix(name, "_ops")
	stem, isPattern := strings.CutSuffix(stem, "_pattern")
	of, found := types.ByName(stem)
	isText := func(t types.Type) bool { return t.Is(types.Text) || t.Is(types.Varchar) }
	switch {
	case name == "array_ops" && t.Elem != nil:
	case !isClass || !found || isPattern && of.Category != types.CategoryString:
		return pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
	case !of.Is(t) && (!isText(of) || !isText(t)):
		return pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t.Plain())
	}
	return CheckOperatorClass(t, nil, method)
}

// unusualClass returns the name of an accepted operator class, unless that is a type's default one.
func unusualClass(class []*pg.Node) string {
	if len(class) > 0 {
		if name := syntax.Strings(class)[len(class)-1]; name == "varchar_ops" || strings.HasSuffix(name, "_pattern_ops") {
			return name
		}
	}
	return ""
}
