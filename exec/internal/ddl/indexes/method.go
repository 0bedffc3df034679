package indexes

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// CheckMethod refuses what an index's access method cannot do.
func CheckMethod(stmt *pg.IndexStmt, excludes bool) error {
	method := index.MethodNamed(stmt.AccessMethod)
	if method == nil {
		return command.ErrNoMethod(stmt.AccessMethod)
	}
	some := func(has func(*pg.IndexElem) bool) bool {
		return slices.ContainsFunc(stmt.IndexParams, func(node *pg.Node) bool { return has(node.GetIndexElem()) })
	}
	var lacks string
	switch {
	case stmt.Unique && !method.Unique:
		lacks = "unique indexes"
	case len(stmt.IndexIncludingParams) > 0 && !method.Includes:
		lacks = "included columns"
	case len(stmt.IndexParams) > 1 && !method.Multicolumn:
		lacks = "multicolumn indexes"
	case excludes && !method.Excludes:
		lacks = "exclusion constraints"
	case !method.Sorts && some(func(key *pg.IndexElem) bool { return key.Ordering != pg.SortByDir_SORTBY_DEFAULT }):
		lacks = "ASC/DESC options"
	case !method.Sorts && some(func(key *pg.IndexElem) bool { return key.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT }):
		lacks = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return command.ErrFeature(`access method "%s" does not support %s`, method.Name, lacks)
}

func errNoDefaultClass(t types.Type, method string) error {
	return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Plain(), method).
		WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
}

// chooseClass gives a key of a type the class that is named, or else the default one.
func chooseClass(c *command.Command, key *catalog.IndexKey, t types.Type, named []*pg.Node, method string) error {
	if index.MethodNamed(method).Ordered {
		key.Class = unusualClass(named)
		return CheckOperatorClass(t, named, method)
	}
	var name catalog.QualifiedName
	if len(named) > 0 {
		var err error
		if name, err = syntax.DottedName(syntax.Strings(named)); err != nil {
			return err
		}
	}
	class := index.Find(method, name.Name, t)
	switch member := class != nil && class.Extension != ""; {
	case name.Name == "" && (class == nil || member && c.Names().Installed(class.Extension) == nil):
		return errNoDefaultClass(t, method)
	case class == nil || member && name.Name != "" && !c.Names().Reaches(name.Schema, class.Extension):
		return pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, strings.Join(syntax.Strings(named), "."), method)
	case !class.Accepts(t):
		return pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class.Name, t.Plain())
	case member:
		key.ClassOf = extension.Named(class.Extension).OID
	}
	if key.Class = ""; class != index.Find(method, "", t) {
		key.Class = class.Name
	}
	return nil
}

// Reclassify follows a change of the types of an index's keys.
func Reclassify(c *command.Command, ix *catalog.Index) error {
	for i := range ix.Keys {
		key := &ix.Keys[i]
		e, err := binder.Load(&key.Expression, c.Table(ix.Table))
		switch {
		case err != nil:
		case ix.AccessMethod == "":
			err = CheckOperatorClass(e.Type, nil, ix.Method())
		case key.Class == "":
			key.ClassOf = 0
			err = chooseClass(c, key, e.Type, nil, ix.AccessMethod)
		case !index.Find(ix.AccessMethod, key.Class, e.Type).Accepts(e.Type):
			err = pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, key.Class, e.Type.Plain())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckOperatorClass accepts the classes that order a type as its default does. With the C collation the pattern classes do.
func CheckOperatorClass(t types.Type, class []*pg.Node, method string) error {
	if len(class) == 0 {
		if t.Order() == nil || t.Is(types.Unknown) {
			return errNoDefaultClass(t, method)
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
